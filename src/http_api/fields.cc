#include "http_api/fields.h"

#include <absl/strings/escaping.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "load/exact_values.h"
#include "load/input_file.h"
#include "net/json_bounds.h"
#include "types/text.h"
#include "types/type_parser.h"

namespace colonnade::http_api {
namespace {

[[noreturn]] void RejectMember(std::string_view name, std::string_view wanted) {
  Fail(ErrorCode::kInvalid, "`{}` must be {}", name, wanted);
}

std::string Required(std::optional<std::string> value, std::string_view name) {
  if (!value) Fail(ErrorCode::kInvalid, "The request lacks `{}`", name);
  return *std::move(value);
}

std::string DecodeBase64(std::string_view text, std::string_view name) {
  std::string bytes;
  if (!absl::Base64Unescape(text, &bytes)) RejectMember(name, "valid Base64");
  return bytes;
}

Parameter TimestampParameter(Int128 nanos, const std::string& text) {
  if (const auto narrow = static_cast<int64_t>(nanos); narrow == nanos) {
    return Timestamp(std::chrono::nanoseconds(narrow));
  }
  if (nanos % 1000 != 0) {
    Fail(ErrorCode::kInvalid, "Only parameters of the years 1678 to 2261 have nanoseconds, not {}",
         QuoteExcerpt(text));
  }
  const std::chrono::microseconds micros(static_cast<int64_t>(nanos / 1000));
  return MicroTimestamp{decltype(MicroTimestamp::time)(micros)};
}

Parameter TypedParameter(const Type& type, const std::string& text) {
  if (type.is_text()) return text;
  if (type.id == TypeId::kDecimal) return DecimalText{text};
  if (!type.is_numeric() && type.id != TypeId::kBoolean && type.id != TypeId::kDate &&
      type.id != TypeId::kTimestamp) {
    Fail(ErrorCode::kUnsupported, "A parameter cannot be of type {}", type.ToString());
  }
  const Vector field = Vector::Repeat(TypeId::kString, text, 1);
  const Vector parsed = ParseFields(field, type);
  if (parsed.IsNull(0) || FindInexact(field, parsed)) {
    Fail(ErrorCode::kInvalid, "The parameter {} is no {}", QuoteExcerpt(text), type.ToString());
  }
  if (type.id == TypeId::kTimestamp) return TimestampParameter(*parsed.values<Int128>(), text);
  if (type.physical() == Physical::kDouble) return *parsed.values<double>();
  const int64_t number = *parsed.values<int64_t>();
  if (type.id == TypeId::kDate) return std::chrono::sys_days(std::chrono::days(number));
  return type.id == TypeId::kBoolean ? Parameter(number != 0) : Parameter(number);
}

}  // namespace

Fields::Fields(std::string_view text, Names names) {
  constexpr size_t kMaxValues = 2'000'000;
  net::CheckJsonBounds(text, kMaxValues);
  try {
    object_ = std::make_shared<Node>(Node::parse(text.empty() ? "{}" : text));
  } catch (const Node::exception& error) {
    constexpr size_t kMaxCauseBytes = 200;
    const std::string_view cause = error.what();
    Fail(ErrorCode::kInvalid, "This is not JSON:{}",
         cause.substr(cause.find(']') + 1, kMaxCauseBytes));
  }
  CheckNames("The body", names);
}

Fields::Fields(const Fields& parent, const Node& object, std::string_view name, Names names)
    : object_(parent.object_, &object) {
  CheckNames(fmt::format("`{}`", name), names);
}

void Fields::CheckNames(std::string_view name, Names names) const {
  if (!object_->is_object()) Fail(ErrorCode::kInvalid, "{} must be a JSON object", name);
  for (const auto& [key, value] : object_->get_ref<const Node::object_t&>()) {
    if (std::ranges::find(names, key) != names.end()) continue;
    Fail(ErrorCode::kInvalid, "{} has the unknown member {}. It may have {}", name,
         QuoteExcerpt(key), fmt::join(std::span(names), ", "));
  }
}

const Fields::Node* Fields::Find(std::string_view name) const {
  const auto found = object_->find(name);
  return found == object_->end() || found->is_null() ? nullptr : &*found;
}

std::span<const Fields::Node> Fields::Items(std::string_view name) const {
  const Node* const node = Find(name);
  if (node == nullptr) return {};
  if (!node->is_array()) RejectMember(name, "an array");
  return node->get_ref<const Node::array_t&>();
}

std::optional<std::string> Fields::Text(std::string_view name) const {
  const Node* const node = Find(name);
  if (node == nullptr) return std::nullopt;
  if (!node->is_string()) RejectMember(name, "a string");
  return node->get<std::string>();
}

std::string Fields::RequiredText(std::string_view name) const { return Required(Text(name), name); }

std::optional<std::string> Fields::Bytes(std::string_view name) const {
  const Node* const node = Find(name);
  if (node == nullptr || !node->is_object()) return Text(name);
  return DecodeBase64(Object(name, {"base64"}).RequiredText("base64"), name);
}

std::string Fields::RequiredBytes(std::string_view name) const {
  return Required(Bytes(name), name);
}

std::optional<bool> Fields::Flag(std::string_view name) const {
  const Node* const node = Find(name);
  if (node == nullptr) return std::nullopt;
  if (!node->is_boolean()) RejectMember(name, "true or false");
  return node->get<bool>();
}

std::optional<uint64_t> Fields::Count(std::string_view name, uint64_t least, uint64_t most) const {
  const Node* const node = Find(name);
  if (node == nullptr) return std::nullopt;
  if (!node->is_number_unsigned() || node->get<uint64_t>() < least ||
      node->get<uint64_t>() > most) {
    RejectMember(name, fmt::format("an integer from {} to {}", least, most));
  }
  return node->get<uint64_t>();
}

Fields Fields::Object(std::string_view name, Names names) const {
  const Node* const node = Find(name);
  return node == nullptr ? Fields("", names) : Fields(*this, *node, name, names);
}

std::vector<Fields> Fields::Objects(std::string_view name, Names names) const {
  std::vector<Fields> objects;
  for (const Node& item : Items(name)) objects.push_back(Fields(*this, item, name, names));
  return objects;
}

std::vector<std::string> Fields::Texts(std::string_view name) const {
  std::vector<std::string> texts;
  for (const Node& item : Items(name)) {
    if (!item.is_string()) RejectMember(name, "an array of strings");
    texts.push_back(item.get<std::string>());
  }
  return texts;
}

std::vector<Parameter> Fields::Parameters(std::string_view name) const {
  std::vector<Parameter> parameters;
  for (const Node& item : Items(name)) parameters.push_back(ParameterOf(item, name));
  return parameters;
}

Parameter Fields::ParameterOf(const Node& node, std::string_view name) const {
  if (node.is_null()) return nullptr;
  if (node.is_boolean()) return node.get<bool>();
  if (node.is_string()) return node.get<std::string>();
  if (node.is_number_float()) return node.get<double>();
  if (node.is_number_unsigned() && !std::in_range<int64_t>(node.get<uint64_t>())) {
    return DecimalText{fmt::to_string(node.get<uint64_t>())};
  }
  if (node.is_number()) return node.get<int64_t>();
  if (!node.is_object()) RejectMember(name, "an array of single values");
  const Fields typed(*this, node, name, {"base64", "type", "value"});
  if (const std::optional<std::string> text = typed.Text("base64")) {
    return Binary{DecodeBase64(*text, name)};
  }
  return TypedParameter(ParseTypeName(typed.RequiredText("type")), typed.RequiredText("value"));
}

size_t Choose(std::string_view name, std::string_view text,
              std::span<const std::string_view> choices) {
  const auto found = std::ranges::find(choices, text);
  if (found == choices.end())
    RejectMember(name, fmt::format("one of {}", fmt::join(choices, ", ")));
  return found - choices.begin();
}

std::string MergeDocuments(std::span<const std::string_view> documents) {
  nlohmann::json merged = nlohmann::json::object();
  for (const std::string_view document : std::views::reverse(documents)) {
    merged.update(nlohmann::json::parse(document), /*merge_objects=*/true);
  }
  return merged.dump(2);
}

}  // namespace colonnade::http_api
