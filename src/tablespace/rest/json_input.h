#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "types/vector.h"

namespace colonnade::tablespace {

// A place in a JSON text, which may hold nothing. A value of the wrong type throws kInvalid, naming
// the place. It lasts as long as its JsonInput.
class JsonPlace {
 public:
  // Whether it holds something other than null.
  explicit operator bool() const;
  bool is_list() const;

  // Of an object. Nothing has no members, and no items.
  JsonPlace operator[](std::string_view member) const;
  std::vector<std::pair<std::string_view, JsonPlace>> Members() const;
  // Throws if the object has any other.
  void AllowMembers(std::initializer_list<std::string_view> members) const;
  std::vector<JsonPlace> Items() const;

  std::string_view Text() const;
  std::vector<std::string> Texts() const;
  // A text as it is, or an integer spelt out.
  std::string Word() const;
  uint64_t Number() const;
  bool Flag() const;
  // Null, a number, a text, or a boolean as 0 or 1.
  Value Scalar() const;
  std::string Json() const;

 private:
  friend class JsonInput;
  struct Element;

  template <typename T>
  T As(std::string_view kind) const;

  std::shared_ptr<const Element> element_;
  std::string_view name_;
};

// A parsed JSON text. For one thread.
class JsonInput {
 public:
  // Throws kInvalid. Errors call the text `name`, which must outlive this.
  JsonInput(std::string_view name, const std::string& text);
  ~JsonInput();

  const JsonPlace& root() const { return root_; }

 private:
  struct Document;

  std::unique_ptr<Document> document_;
  JsonPlace root_;
};

}  // namespace colonnade::tablespace
