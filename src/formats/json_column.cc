#include "formats/json_column.h"

#include <fmt/format.h>

#include <cmath>

#include "types/json_string.h"
#include "types/text.h"

namespace colonnade {

JsonColumn::JsonColumn(const Vector& values)
    : values_(values.type().id == TypeId::kBinary ? FormatFields(values) : values) {
  if (!values.type().is_nested()) return;
  parts_ = Unnest(values);
  for (const Vector& child : parts_.children) children_.emplace_back(child);
}

void JsonColumn::Append(std::string& out, size_t row) {
  const Type& type = values_.type();
  if (values_.IsNull(row)) {
    out += "null";
  } else if (type.id == TypeId::kArray || type.id == TypeId::kMap) {
    AppendEntries(out, row);
  } else if (type.id == TypeId::kStruct) {
    AppendFields(out, row);
  } else if (type.id == TypeId::kUnion) {
    out += fmt::format("{{\"{}\":", parts_.tags[row]);
    children_[parts_.tags[row]].Append(out, row);
    out += '}';
  } else if (type.physical() == Physical::kDouble
                 ? std::isfinite(values_.values<double>()[row])
                 : type.is_numeric() || type.id == TypeId::kBoolean) {
    AppendDisplayText(out, values_, row);
  } else {
    AppendText(out, row);
  }
}

void JsonColumn::AppendText(std::string& out, size_t row) {
  text_.clear();
  if (!values_.IsNull(row)) AppendDisplayText(text_, values_, row);
  AppendUtf8JsonString(out, values_.IsNull(row) ? "null" : std::string_view(text_));
}

void JsonColumn::AppendEntries(std::string& out, size_t row) {
  const bool is_map = values_.type().id == TypeId::kMap;
  out += is_map ? '{' : '[';
  for (size_t entry = parts_.offsets[row]; entry < parts_.offsets[row + 1]; ++entry) {
    if (entry > parts_.offsets[row]) out += ',';
    if (is_map) {
      children_.front().AppendText(out, entry);
      out += ':';
    }
    children_.back().Append(out, entry);
  }
  out += is_map ? '}' : ']';
}

void JsonColumn::AppendFields(std::string& out, size_t row) {
  out += '{';
  for (size_t i = 0; i < children_.size(); ++i) {
    if (i > 0) out += ',';
    AppendUtf8JsonString(out, (*values_.type().fields)[i].name);
    out += ':';
    children_[i].Append(out, row);
  }
  out += '}';
}

}  // namespace colonnade
