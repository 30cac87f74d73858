#include "service/json_input.h"

#include <fmt/ranges.h>
#include <simdjson.h>

#include <algorithm>
#include <bit>

#include "base/error.h"

namespace colonnade {
namespace {

namespace dom = simdjson::dom;

dom::element ElementOf(const auto& words) { return std::bit_cast<dom::element>(words); }

}  // namespace

struct JsonInput::Document {
  dom::parser parser;
};

template <typename Parsed>
JsonPlace JsonPlace::Of(Parsed value, std::string_view name) {
  JsonPlace place;
  if (!value.is_null()) place.element_ = std::bit_cast<Element>(value);
  place.name_ = name;
  return place;
}

JsonInput::JsonInput(std::string_view name, std::string_view text)
    : document_(std::make_unique<Document>()) {
  dom::element root;
  if (const auto error = document_->parser.parse(text.data(), text.size()).get(root)) {
    Fail(ErrorCode::kInvalid, "`{}` is not JSON: {}", name, simdjson::error_message(error));
  }
  root_ = JsonPlace::Of(root, name);
}

JsonInput::~JsonInput() = default;

template <typename T>
T JsonPlace::As(std::string_view kind) const {
  T value{};
  if (!element_ || ElementOf(*element_).get(value) != simdjson::SUCCESS) {
    Fail(ErrorCode::kInvalid, "Expected {} in `{}`", kind, name_);
  }
  return value;
}

bool JsonPlace::is_list() const { return element_ && ElementOf(*element_).is_array(); }

JsonPlace JsonPlace::Member(std::string_view member, std::optional<char> mark) const {
  if (element_) {
    for (const auto [name, value] : As<dom::object>("an object")) {
      if (name.substr(mark && name.starts_with(*mark) ? 1 : 0) == member) return Of(value, name);
    }
  }
  JsonPlace nothing;
  nothing.name_ = member;
  return nothing;
}

std::vector<std::pair<std::string_view, JsonPlace>> JsonPlace::Members() const {
  std::vector<std::pair<std::string_view, JsonPlace>> members;
  if (!element_) return members;
  for (const auto [name, value] : As<dom::object>("an object")) {
    members.emplace_back(name, Of(value, name));
  }
  return members;
}

void JsonPlace::AllowMembers(std::initializer_list<std::string_view> members) const {
  for (const auto& [name, value] : Members()) {
    if (std::ranges::count(members, name) > 0) continue;
    Fail(ErrorCode::kInvalid, "`{}` has an unknown field `{}`. The fields are {}", name_, name,
         fmt::join(members.begin(), members.end(), ", "));
  }
}

std::vector<JsonPlace> JsonPlace::Items() const {
  std::vector<JsonPlace> items;
  if (!element_) return items;
  const auto list = As<dom::array>("a list");
  items.reserve(list.size());
  for (const dom::element item : list) items.push_back(Of(item, name_));
  return items;
}

std::string_view JsonPlace::Text() const { return As<std::string_view>("a text"); }

std::vector<std::string> JsonPlace::Texts() const {
  std::vector<std::string> texts;
  for (const JsonPlace& item : Items()) texts.emplace_back(item.Text());
  return texts;
}

std::string JsonPlace::Word() const {
  return element_ && ElementOf(*element_).is_int64() ? Json() : std::string(Text());
}

std::string JsonPlace::Spelling() const {
  const bool is_bare =
      !element_ || ElementOf(*element_).is_number() || ElementOf(*element_).is_bool();
  return is_bare ? Json() : std::string(As<std::string_view>("a text or a number"));
}

uint64_t JsonPlace::Number() const { return As<uint64_t>("a whole number"); }

bool JsonPlace::Flag() const { return element_ && As<bool>("true or false"); }

Value JsonPlace::Scalar() const {
  if (!element_) return {};
  switch (ElementOf(*element_).type()) {
    case dom::element_type::STRING:
      return std::string(Text());
    case dom::element_type::BOOL:
      return int64_t{Flag() ? 1 : 0};
    case dom::element_type::DOUBLE:
      return As<double>("a number");
    default:
      return As<int64_t>("a text, a boolean, null or a number of 64 bits");
  }
}

std::string JsonPlace::Json() const {
  return element_ ? simdjson::minify(ElementOf(*element_)) : "null";
}

}  // namespace colonnade
