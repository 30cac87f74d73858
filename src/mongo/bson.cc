#include "mongo/bson.h"

#include "base/error.h"

namespace colonnade::mongo {
namespace {

uint8_t* AsData(const void* bytes) { return static_cast<uint8_t*>(const_cast<void*>(bytes)); }

bool StartOn(const bson_value_t& value, bson_iter_t& members) {
  return (value.value_type == BSON_TYPE_DOCUMENT || value.value_type == BSON_TYPE_ARRAY) &&
         bson_iter_init_from_data(&members, value.value.v_doc.data, value.value.v_doc.data_len);
}

}  // namespace

Value::Value(const bson_t& document) : value_{.value_type = BSON_TYPE_DOCUMENT} {
  value_.value.v_doc = {AsData(bson_get_data(&document)), document.len};
}

Value::Value(bool flag) : value_{.value_type = BSON_TYPE_BOOL} { value_.value.v_bool = flag; }

Value::Value(int64_t number) : value_{.value_type = BSON_TYPE_INT64} {
  value_.value.v_int64 = number;
}

Value::Value(std::string_view text) : value_{.value_type = BSON_TYPE_UTF8} {
  value_.value.v_utf8 = {const_cast<char*>(text.empty() ? "" : text.data()),
                         static_cast<uint32_t>(text.size())};
}

Value Value::Binary(std::string_view bytes) {
  bson_value_t value{.value_type = BSON_TYPE_BINARY};
  value.value.v_binary = {AsData(bytes.empty() ? "" : bytes.data()),
                          static_cast<uint32_t>(bytes.size()), BSON_SUBTYPE_BINARY};
  return value;
}

Value Value::Timestamp(uint64_t time) {
  bson_value_t value{.value_type = BSON_TYPE_TIMESTAMP};
  value.value.v_timestamp = {static_cast<uint32_t>(time >> 32), static_cast<uint32_t>(time)};
  return value;
}

int64_t Value::Number() const {
  const auto& held = value_.value;
  switch (value_.value_type) {
    case BSON_TYPE_INT32:
      return held.v_int32;
    case BSON_TYPE_INT64:
      return held.v_int64;
    case BSON_TYPE_DOUBLE:
      return static_cast<int64_t>(held.v_double);
    case BSON_TYPE_DATE_TIME:
      return held.v_datetime;
    case BSON_TYPE_TIMESTAMP:
      return static_cast<int64_t>(uint64_t{held.v_timestamp.timestamp} << 32 |
                                  held.v_timestamp.increment);
    default:
      return 0;
  }
}

std::string_view Value::Bytes() const {
  const auto& held = value_.value;
  switch (value_.value_type) {
    case BSON_TYPE_UTF8:
      return {held.v_utf8.str, held.v_utf8.len};
    case BSON_TYPE_BINARY:
      return {reinterpret_cast<const char*>(held.v_binary.data), held.v_binary.data_len};
    case BSON_TYPE_DOCUMENT:
    case BSON_TYPE_ARRAY:
      return {reinterpret_cast<const char*>(held.v_doc.data), held.v_doc.data_len};
    default:
      return {};
  }
}

Value Value::operator[](const char* name) const {
  bson_iter_t member;
  if (!StartOn(value_, member) || !bson_iter_find(&member, name)) return {};
  return *bson_iter_value(&member);
}

std::vector<Value> Value::Items() const {
  std::vector<Value> items;
  bson_iter_t item;
  if (!StartOn(value_, item)) return items;
  while (bson_iter_next(&item)) items.emplace_back(*bson_iter_value(&item));
  return items;
}

Bson::Bson(std::initializer_list<Member> members) : Bson() {
  for (const auto& [name, value] : members) Add(name, value);
}

Bson Bson::List(std::initializer_list<Value> items) {
  Bson list;
  list.is_list_ = true;
  for (const Value& item : items) list.Push(item);
  return list;
}

Bson Bson::CopyOf(Value document) {
  Bson copy;
  const std::string_view bytes = document.Bytes();
  if (!bytes.empty()) copy.bytes_.reset(bson_new_from_data(AsData(bytes.data()), bytes.size()));
  return copy;
}

Bson& Bson::Add(const char* name, Value value) {
  if (!bson_append_value(get(), name, -1, &value.raw())) {
    Fail(ErrorCode::kLimit, "A request to MongoDB is too large");
  }
  return *this;
}

Bson& Bson::Push(Value item) { return Add(fmt::format_int(pushed_++).c_str(), item); }

Bson::operator Value() const {
  Value value(*get());
  if (is_list_) value.value_.value_type = BSON_TYPE_ARRAY;
  return value;
}

}  // namespace colonnade::mongo
