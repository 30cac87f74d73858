#include "tablespace/rest/json_input.h"

#include <fmt/ranges.h>
#include <simdjson.h>

#include <algorithm>

#include "base/error.h"

namespace colonnade::tablespace {

namespace dom = simdjson::dom;

struct JsonInput::Document {
  dom::parser parser;
};

struct JsonPlace::Element {
  static JsonPlace Place(dom::element value, std::string_view name) {
    JsonPlace place;
    if (!value.is_null()) place.element_ = std::make_shared<const Element>(value);
    place.name_ = name;
    return place;
  }

  dom::element value;
};

JsonInput::JsonInput(std::string_view name, const std::string& text)
    : document_(std::make_unique<Document>()) {
  dom::element root;
  if (const auto error = document_->parser.parse(text).get(root)) {
    Fail(ErrorCode::kInvalid, "`{}` is not JSON: {}", name, simdjson::error_message(error));
  }
  root_ = JsonPlace::Element::Place(root, name);
}

JsonInput::~JsonInput() = default;

template <typename T>
T JsonPlace::As(std::string_view kind) const {
  T value{};
  if (!element_ || element_->value.get(value) != simdjson::SUCCESS) {
    Fail(ErrorCode::kInvalid, "Expected {} in `{}`", kind, name_);
  }
  return value;
}

JsonPlace::operator bool() const { return element_ != nullptr; }

bool JsonPlace::is_list() const { return element_ && element_->value.is_array(); }

JsonPlace JsonPlace::operator[](std::string_view member) const {
  dom::element value;
  if (element_ && As<dom::object>("an object")[member].get(value) == simdjson::SUCCESS) {
    return Element::Place(value, member);
  }
  JsonPlace nothing;
  nothing.name_ = member;
  return nothing;
}

std::vector<std::pair<std::string_view, JsonPlace>> JsonPlace::Members() const {
  std::vector<std::pair<std::string_view, JsonPlace>> members;
  if (!element_) return members;
  for (const auto [name, value] : As<dom::object>("an object")) {
    members.emplace_back(name, Element::Place(value, name));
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
  for (const dom::element item : As<dom::array>("a list")) {
    items.push_back(Element::Place(item, name_));
  }
  return items;
}

std::string_view JsonPlace::Text() const { return As<std::string_view>("a text"); }

std::vector<std::string> JsonPlace::Texts() const {
  std::vector<std::string> texts;
  for (const JsonPlace& item : Items()) texts.emplace_back(item.Text());
  return texts;
}

std::string JsonPlace::Word() const {
  return element_ && element_->value.is_int64() ? Json() : std::string(Text());
}

uint64_t JsonPlace::Number() const { return As<uint64_t>("a whole number"); }

bool JsonPlace::Flag() const { return element_ && As<bool>("true or false"); }

Value JsonPlace::Scalar() const {
  if (!element_) return {};
  switch (element_->value.type()) {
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
  return element_ ? simdjson::minify(element_->value) : "null";
}

}  // namespace colonnade::tablespace
