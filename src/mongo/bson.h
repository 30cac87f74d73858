#pragma once

#include <bson/bson.h>

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace colonnade::mongo {

// A view of one value, to add to a document or read from one. Reading it as the wrong type gives
// 0 or nothing, as a missing one does.
class Value {
 public:
  Value() = default;
  Value(const bson_value_t& value) : value_(value) {}
  Value(const bson_t& document);
  Value(bool flag);
  Value(int number) : Value(int64_t{number}) {}
  Value(int64_t number);
  Value(std::string_view text);
  Value(const char* text) : Value(std::string_view(text)) {}
  Value(const std::string& text) : Value(std::string_view(text)) {}
  static Value Binary(std::string_view bytes);
  // Seconds in the high half, and a count within them in the low.
  static Value Timestamp(uint64_t time);

  bool exists() const { return value_.value_type != BSON_TYPE_EOD; }
  bool is_document() const { return value_.value_type == BSON_TYPE_DOCUMENT; }
  bool Flag() const { return value_.value_type == BSON_TYPE_BOOL && value_.value.v_bool; }
  // Of a number, a date or a timestamp.
  int64_t Number() const;
  // Of a text, a binary value, or an encoded document.
  std::string_view Bytes() const;
  Value operator[](const char* name) const;
  std::vector<Value> Items() const;

  const bson_value_t& raw() const { return value_; }

 private:
  friend class Bson;

  bson_value_t value_{};
};

// A document or a list, which owns its bytes.
class Bson {
 public:
  using Member = std::pair<const char*, Value>;

  Bson() : bytes_(bson_new()) {}
  Bson(std::initializer_list<Member> members);
  static Bson List(std::initializer_list<Value> items = {});
  static Bson CopyOf(Value document);

  Bson& Add(const char* name, Value value);
  Bson& Push(Value item);

  operator Value() const;
  Value operator[](const char* name) const { return Value(*this)[name]; }
  bson_t* get() const { return bytes_.get(); }
  size_t bytes() const { return bytes_->len; }
  size_t pushed() const { return pushed_; }

 private:
  struct Destroy {
    using pointer = bson_t*;  // A template's argument would lose its alignment.
    void operator()(bson_t* bytes) const { bson_destroy(bytes); }
  };

  std::unique_ptr<void, Destroy> bytes_;
  bool is_list_ = false;
  size_t pushed_ = 0;
};

// The document `{name: value}`.
inline Bson One(const char* name, Value value) { return std::move(Bson().Add(name, value)); }

}  // namespace colonnade::mongo
