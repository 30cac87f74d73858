#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "types/vector.h"

namespace colonnade {

// A place in a JSON text, which may hold nothing. A value of the wrong type throws kInvalid, naming
// the place. It lasts as long as its JsonInput.
class JsonPlace {
 public:
  // Whether it holds something other than null.
  explicit operator bool() const { return element_.has_value(); }
  bool is_list() const;

  // Of an object. Nothing has no members, and no items.
  JsonPlace operator[](std::string_view member) const { return Member(member, std::nullopt); }
  // The same, but the name may also have `mark` before it.
  JsonPlace Member(std::string_view member, std::optional<char> mark) const;
  std::vector<std::pair<std::string_view, JsonPlace>> Members() const;
  // Throws if the object has any other.
  void AllowMembers(std::initializer_list<std::string_view> members) const;
  std::vector<JsonPlace> Items() const;

  std::string_view Text() const;
  std::vector<std::string> Texts() const;
  // A text as it is, or an integer spelt out.
  std::string Word() const;
  // Likewise, for any number, a boolean or null.
  std::string Spelling() const;
  uint64_t Number() const;
  bool Flag() const;
  // Null, a number, a text, or a boolean as 0 or 1.
  Value Scalar() const;
  std::string Json() const;

 private:
  friend class JsonInput;
  // A simdjson element, whose header is too slow to compile for every user of this one.
  using Element = std::array<uintptr_t, 2>;

  template <typename Parsed>
  static JsonPlace Of(Parsed value, std::string_view name);
  template <typename T>
  T As(std::string_view kind) const;

  std::optional<Element> element_;
  std::string_view name_;
};

// A parsed JSON text. For one thread.
class JsonInput {
 public:
  // Throws kInvalid. Errors call the text `name`, which must outlive this.
  JsonInput(std::string_view name, std::string_view text);
  ~JsonInput();

  const JsonPlace& root() const { return root_; }

 private:
  struct Document;

  std::unique_ptr<Document> document_;
  JsonPlace root_;
};

}  // namespace colonnade
