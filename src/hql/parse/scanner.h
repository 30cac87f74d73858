#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "hql/parse/times.h"
#include "sql/parse/position.h"

namespace colonnade::hql {

using Billionths = int64_t;

// Reads one statement as the parser asks. There is no list of tokens, because HQL reserves no
// words and what a `/` or a digit means depends on its place. Failures throw Fault::kParse, and
// `what` tells the user what was expected.
class Scanner {
 public:
  // `text` must outlive the scanner. `origin` is its place in the script.
  Scanner(std::string_view text, TextPosition origin, Zone zone = {});

  // `phrase` is keywords and symbols with spaces between. All of it matches, or none is taken.
  bool Accept(std::string_view phrase);
  bool Peek(std::string_view phrase) const { return Scanner(*this).Accept(phrase); }
  void Expect(std::string_view phrase);

  bool AtEnd() const { return rest_.empty(); }
  bool AtString() const { return rest_.starts_with('\'') || rest_.starts_with('"'); }
  bool AtName() const;

  // Without its quotes. Nothing inside is decoded.
  std::string String(std::string_view what);
  // Bare or quoted.
  std::string Name(std::string_view what);
  // Quoted, or a bare run of letters, digits and `_-.`.
  std::string Qualifier();
  // Quoted, or between slashes.
  std::string Regexp();
  // A quoted time, in nanoseconds.
  int64_t Time();
  // From 0 to `most`, after an optional `=`.
  int64_t Number(std::string_view what, int64_t most);
  // Digits with an optional fraction, below `most` + 1.
  Billionths Decimal(std::string_view what, int64_t most);
  // An optional `[=] true|false`. Its absence means true.
  bool Switch();

  // Reads `(item, ...)`, which may be empty or end in a comma.
  template <typename ReadItem>
  void List(const ReadItem& read_item) {
    Expect("(");
    while (!Accept(")")) {
      read_item();
      if (!Accept(",") && !Peek(")")) Expected("`,` or `)`");
    }
  }

  [[noreturn]] void Expected(std::string_view what) const;
  [[noreturn]] void Reject(std::string_view cause) const;

 private:
  std::string_view Take(size_t bytes);
  std::string_view TakeDelimited();

  std::string_view text_;
  std::string_view rest_;  // Never begins with a blank.
  TextPosition origin_;
  Zone zone_;
};

// `name` as SHOW CREATE TABLE writes it.
std::string QuoteName(std::string_view name);

}  // namespace colonnade::hql
