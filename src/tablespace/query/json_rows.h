#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tablespace/query/query.h"

namespace colonnade::tablespace {

// Appends a result to a text as Splout's `result`: a JSON list of objects. Of columns with one
// label, the last wins. Blobs are Base64, infinities are strings, and bytes that are not UTF-8
// become U+FFFD. If the query fails, discard the text.
class JsonRows final : public RowSink {
 public:
  explicit JsonRows(std::string& out) : out_(out) {}

  void Begin(std::span<const std::string_view> labels) override;
  void Row(std::span<const Datum> values) override;
  // Closes the list.
  void Finish();

  // The labels of the objects, in order, as a JSON list.
  std::string Labels() const;

 private:
  struct Member {
    std::string start;  // `,"label":`, or with `{` for the first.
    size_t column = 0;
  };

  std::string& out_;
  std::vector<Member> members_;
  bool has_rows_ = false;
};

}  // namespace colonnade::tablespace
