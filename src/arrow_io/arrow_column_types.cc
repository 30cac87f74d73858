// Which SQL type an Arrow field has, and how its arrays are laid out.

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "arrow_io/arrow_column.h"
#include "base/error.h"
#include "sql/parse/names.h"
#include "types/calendar.h"

namespace colonnade {
namespace {

[[noreturn]] void RefuseArrowType(std::string_view name) {
  Fail(ErrorCode::kUnsupported, "SQL has no type for Arrow's {:.100}. Cast it to another first",
       name);
}

[[noreturn]] void RefuseArrowFormat(std::string_view format) {
  RefuseArrowType(format.starts_with("tt")   ? "time of day"
                  : format.starts_with("+u") ? "union"
                  : format == "+r"           ? "run-end encoding"
                  : format == "tiD"          ? "day-time interval"
                                             : fmt::format("format '{}'", format));
}

// Most extension types mean something that their stored values alone do not say.
void RefuseExtension(const char* metadata) {
  const auto next_number = [&] {
    int32_t number = 0;
    std::memcpy(&number, std::exchange(metadata, metadata + sizeof(number)), sizeof(number));
    return number;
  };
  const auto next_text = [&] {
    const int32_t length = next_number();
    return std::string_view(std::exchange(metadata, metadata + length), length);
  };
  for (int32_t left = metadata != nullptr ? next_number() : 0; left > 0; --left) {
    const std::string_view key = next_text();
    const std::string_view value = next_text();
    if (key == "ARROW:extension:name" && value != "arrow.json" && value != "arrow.uuid") {
      RefuseArrowType(fmt::format("extension type {}", value));
    }
  }
}

}  // namespace

struct ArrowColumn::Form {
  std::string_view format;
  Layout layout;
  int width;
  TypeId type;
};

ArrowColumn::ArrowColumn(const ArrowSchema& schema, int depth) {
  Type::CheckDepth(depth);
  RefuseExtension(schema.metadata);
  ParseFormat(schema);
  if (schema.dictionary != nullptr) {
    ArrowColumn indexes = *this;
    indexes.type_ = TypeId::kBigInt;
    if (width_ == sizeof(int64_t)) indexes.layout_ = Layout::kSigned;
    children_ = {indexes, ArrowColumn(*schema.dictionary, depth + 1)};
    layout_ = Layout::kDictionary;
    type_ = children_.back().type_;
  } else if (type_.is_nested()) {
    AddChildren(schema, depth);
  }
}

void ArrowColumn::ParseFormat(const ArrowSchema& schema) {
  using enum Layout;
  static constexpr auto kForms = std::to_array<Form>({
      {"n", kNull, 0, TypeId::kVoid},
      {"b", kBits, 0, TypeId::kBoolean},
      {"c", kSigned, 1, TypeId::kTinyInt},
      {"s", kSigned, 2, TypeId::kSmallInt},
      {"i", kSigned, 4, TypeId::kInt},
      {"l", kSigned, 8, TypeId::kBigInt},
      {"C", kUnsigned, 1, TypeId::kSmallInt},
      {"S", kUnsigned, 2, TypeId::kInt},
      {"I", kUnsigned, 4, TypeId::kBigInt},
      {"L", kUnsigned, 8, TypeId::kDecimal},
      {"e", kFloating, 2, TypeId::kFloat},
      {"f", kFloating, 4, TypeId::kFloat},
      {"g", kFloating, 8, TypeId::kDouble},
      {"u", kBytes, 4, TypeId::kString},
      {"U", kBytes, 8, TypeId::kString},
      {"vu", kByteViews, 16, TypeId::kString},
      {"z", kBytes, 4, TypeId::kBinary},
      {"Z", kBytes, 8, TypeId::kBinary},
      {"vz", kByteViews, 16, TypeId::kBinary},
      {"w", kFixedBytes, 0, TypeId::kBinary},
      {"d", kSigned, 16, TypeId::kDecimal},
      {"tdD", kSigned, 4, TypeId::kDate},
      {"tdm", kDateMillis, 8, TypeId::kDate},
      {"tiM", kSigned, 4, TypeId::kIntervalYearMonth},
      {"tin", kMonthsDaysNanos, 16, TypeId::kIntervalYearMonth},
      {"+l", kList, 4, TypeId::kArray},
      {"+L", kList, 8, TypeId::kArray},
      {"+vl", kListViews, 4, TypeId::kArray},
      {"+vL", kListViews, 8, TypeId::kArray},
      {"+w", kFixedList, 0, TypeId::kArray},
      {"+m", kList, 4, TypeId::kMap},
      {"+s", kStruct, 0, TypeId::kStruct},
  });
  const std::string_view format = schema.format;
  if (format.starts_with("ts") || format.starts_with("tD")) return ParseTime(format);
  const std::pair<std::string_view, std::string_view> parts =
      absl::StrSplit(format, absl::MaxSplits(':', 1));
  const auto* form = std::ranges::find(kForms, parts.first, &Form::format);
  if (form == kForms.end()) RefuseArrowFormat(format);
  layout_ = form->layout;
  width_ = form->width;
  type_ = form->type;
  if (format == "L") type_ = Type::Decimal(20, 0);
  if (parts.first == "d") ParseDecimal(parts.second);
  if ((layout_ == kFixedBytes || layout_ == kFixedList) &&
      !absl::SimpleAtoi(parts.second, &width_)) {
    RefuseArrowFormat(format);
  }
}

void ArrowColumn::ParseDecimal(std::string_view sizes) {
  const std::vector<std::string_view> numbers = absl::StrSplit(sizes, ',');
  int precision = 0;
  int scale = 0;
  int bits = 128;
  if (numbers.size() < 2 || !absl::SimpleAtoi(numbers[0], &precision) ||
      !absl::SimpleAtoi(numbers[1], &scale) ||
      (numbers.size() > 2 && !absl::SimpleAtoi(numbers[2], &bits)) || scale < 0 ||
      std::max(precision, scale) > Type::kMaxPrecision) {
    RefuseArrowType(fmt::format("decimal({})", sizes));
  }
  type_ = Type::Decimal(std::max(precision, scale), scale);
  width_ = bits / 8;
}

void ArrowColumn::ParseTime(std::string_view format) {
  constexpr std::array<int64_t, 4> kNanosPerUnit = {kNanosPerSecond, kNanosPerMilli, 1000, 1};
  const size_t unit = format.size() > 2 ? std::string_view("smun").find(format[2]) : format.npos;
  if (unit == format.npos) RefuseArrowFormat(format);
  layout_ = Layout::kTicks;
  width_ = sizeof(int64_t);
  nanos_per_tick_ = kNanosPerUnit[unit];
  const bool has_zone = format.size() > std::string_view("tsn:").size();
  type_ = format[1] == 'D' ? TypeId::kIntervalDayTime
          : has_zone       ? TypeId::kTimestampLocal
                           : TypeId::kTimestamp;
}

void ArrowColumn::AddChildren(const ArrowSchema& schema, int depth) {
  // A map's one child is a struct of its keys and values.
  const ArrowSchema& parent = type_.id == TypeId::kMap ? *schema.children[0] : schema;
  std::vector<Field> fields;
  for (const ArrowSchema* child : std::span(parent.children, parent.n_children)) {
    const std::string name = LowerName(child->name != nullptr ? child->name : "");
    if (type_.id == TypeId::kStruct &&
        (name.empty() || std::ranges::count(fields, name, &Field::name) > 0)) {
      RefuseArrowType(fmt::format("struct with an empty or repeated name, '{}'", name));
    }
    fields.push_back({name, children_.emplace_back(*child, depth + 1).type_});
  }
  if (fields.empty()) RefuseArrowType("struct without fields");
  type_ = Type::Nested(type_.id, std::move(fields));
}

}  // namespace colonnade
