#pragma once

#include <iterator>
#include <string>
#include <utility>

#include "absl/strings/escaping.h"
#include "hbase_gateway/core/reply.h"
#include "hbase_rules/names.h"

namespace colonnade::hbase::rest {

// Writes cells as the JSON of a CellSet. It holds only numbers and base64, which need no escapes.
class CellSetWriter {
 public:
  // This must outlive the result.
  Reply::Visit visit() {
    return [this](const Cell& cell) { Add(cell); };
  }

  bool empty() const { return empty_; }
  // These give what was written since the last call, and the second also the end.
  std::string Take() { return std::exchange(text_, {}); }
  std::string Finish() { return Take() + (empty_ ? "]}" : "]}]}"); }

 private:
  void Add(const Cell& cell) {
    const auto out = std::back_inserter(text_);
    if (cell.starts_row) {
      fmt::format_to(out, R"({}{{"key":"{}","Cell":[)", empty_ ? "" : "]},",
                     absl::Base64Escape(cell.row));
    }
    fmt::format_to(out, R"({}{{"column":"{}","timestamp":{},"$":"{}"}})",
                   cell.starts_row ? "" : ",", absl::Base64Escape(ColumnText(cell)), cell.timestamp,
                   absl::Base64Escape(cell.value));
    empty_ = false;
  }

  std::string text_ = R"({"Row":[)";
  bool empty_ = true;
};

}  // namespace colonnade::hbase::rest
