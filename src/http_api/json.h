#pragma once

#include <fmt/format.h>

#include <concepts>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "types/vector.h"

namespace colonnade::http_api {

// The text of one JSON value. The schemas that comments name are in openapi.json.
class Json {
 public:
  using Members = std::initializer_list<std::pair<std::string_view, Json>>;

  // A member that was made from an empty optional is left out.
  static Json Object(Members members);
  static Json Verbatim(std::string text);
  // A Bytes.
  static Json Bytes(std::string_view bytes);
  // An array, with an array of Value for each row.
  static Json Rows(const Batch& batch);
  // An array of Column.
  static Json Columns(std::span<const Field> columns);

  // Bytes that are not UTF-8 become U+FFFD.
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  template <typename Number>
    requires std::is_arithmetic_v<Number>
  Json(Number number) : text_(fmt::to_string(number)) {}
  template <typename T>
  Json(const std::optional<T>& value) : text_(value ? Json(*value).text_ : "") {}
  template <typename T>
  Json(const std::vector<T>& items) : text_("[") {
    for (const T& item : items) {
      if (text_.size() > 1) text_ += ',';
      text_ += Json(item).text_;
    }
    text_ += ']';
  }

  const std::string& text() const { return text_; }

 private:
  Json() = default;

  std::string text_;
};

}  // namespace colonnade::http_api
