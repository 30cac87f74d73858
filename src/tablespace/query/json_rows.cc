#include "tablespace/query/json_rows.h"

#include <absl/strings/escaping.h>

#include <algorithm>
#include <cmath>

#include "types/json_string.h"
#include "types/text.h"

namespace colonnade::tablespace {
namespace {

void AppendText(std::string& out, std::string_view text) {
  const auto is_plain = [](uint8_t byte) {
    return byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\';
  };
  if (!std::ranges::all_of(text, is_plain)) return AppendUtf8JsonString(out, text);
  out += '"';
  out += text;
  out += '"';
}

void AppendJsonValue(std::string& out, const Datum& value) {
  if (value.is_null()) {
    out += "null";
  } else if (value.is_text()) {
    AppendText(out, value.bytes());
  } else if (value.has_bytes()) {
    AppendJsonString(out, absl::Base64Escape(value.bytes()));
  } else if (value.kind() == StorageClass::kReal && std::isinf(value.real())) {
    out += value.real() > 0 ? R"("Infinity")" : R"("-Infinity")";
  } else {
    AppendNumber(out, value);
  }
}

}  // namespace

void JsonRows::Begin(std::span<const std::string_view> labels) {
  members_.reserve(labels.size());
  for (size_t i = 0; i < labels.size(); ++i) {
    if (std::find(labels.begin() + i + 1, labels.end(), labels[i]) != labels.end()) continue;
    std::string start(1, members_.empty() ? '{' : ',');
    AppendText(start, labels[i]);
    start += ':';
    members_.push_back({std::move(start), i});
  }
  out_ += '[';
}

void JsonRows::Row(std::span<const Datum> values) {
  if (has_rows_) out_ += ',';
  has_rows_ = true;
  for (const Member& member : members_) {
    out_ += member.start;
    AppendJsonValue(out_, values[member.column]);
  }
  out_ += '}';
}

void JsonRows::Finish() { out_ += ']'; }

std::string JsonRows::Labels() const {
  std::string list = "[";
  for (const Member& member : members_) {
    if (list.size() > 1) list += ',';
    list.append(member.start, 1, member.start.size() - 2);
  }
  return list + ']';
}

}  // namespace colonnade::tablespace
