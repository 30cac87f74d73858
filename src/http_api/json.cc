#include "http_api/json.h"

#include <absl/strings/escaping.h>

#include "load/utf8.h"
#include "types/json_string.h"
#include "types/text.h"

namespace colonnade::http_api {
namespace {

void AppendBytes(std::string& out, std::string_view bytes, bool is_binary) {
  if (!is_binary && IsUtf8(bytes)) return AppendJsonString(out, bytes);
  out.append(R"({"base64":")").append(absl::Base64Escape(bytes)).append("\"}");
}

void AppendValue(std::string& out, const Vector& values, size_t row, std::string& scratch) {
  if (values.IsNull(row)) {
    out += "null";
  } else if (values.type().physical() != Physical::kBytes) {
    out += '"';
    AppendDisplayText(out, values, row);
    out += '"';
  } else {
    scratch.clear();
    AppendDisplayText(scratch, values, row);
    AppendBytes(out, scratch, values.type().id == TypeId::kBinary);
  }
}

}  // namespace

Json::Json(std::string_view text) { AppendUtf8JsonString(text_, text); }

Json Json::Verbatim(std::string text) {
  Json json;
  json.text_ = std::move(text);
  return json;
}

Json Json::Object(Members members) {
  std::string out = "{";
  for (const auto& [name, value] : members) {
    if (value.text_.empty()) continue;
    if (out.size() > 1) out += ',';
    AppendJsonString(out, name);
    out.append(":").append(value.text_);
  }
  return Verbatim(std::move(out) + '}');
}

Json Json::Bytes(std::string_view bytes) {
  Json json;
  AppendBytes(json.text_, bytes, /*is_binary=*/false);
  return json;
}

Json Json::Rows(const Batch& batch) {
  std::string out = "[";
  std::string scratch;
  for (size_t row = 0; row < batch.rows; ++row) {
    out += row == 0 ? "[" : ",[";
    for (const Vector& column : batch.columns) {
      if (&column != batch.columns.data()) out += ',';
      AppendValue(out, column, row, scratch);
    }
    out += ']';
  }
  return Verbatim(std::move(out) + ']');
}

Json Json::Columns(std::span<const Field> columns) {
  std::vector<Json> objects;
  for (const Field& column : columns) {
    objects.push_back(Object({{"name", column.name}, {"type", column.type.ToString()}}));
  }
  return objects;
}

}  // namespace colonnade::http_api
