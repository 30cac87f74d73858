#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "sql/parse/position.h"
#include "sql/statements/settings.h"

namespace colonnade {

// A statement with its `${hivevar:x}`, `${hiveconf:x}` and `${x}` replaced. As in Hive, that is
// done on the text, inside strings too, and a name that is not set is left as it is.
class StatementText {
 public:
  // `written` must outlive this. Throws kLimit if the result is too long.
  StatementText(std::string_view written, const Settings& settings);

  std::string_view text() const { return replacements_.empty() ? written_ : replaced_; }

  // Where a byte of text() was written, in a statement that starts at `origin`.
  TextPosition PositionOf(size_t offset, TextPosition origin) const;

 private:
  struct Replacement {
    size_t written_begin;
    size_t written_end;
    size_t begin;
    size_t end;
  };

  std::string_view written_;
  std::string replaced_;
  std::vector<Replacement> replacements_;
};

}  // namespace colonnade
