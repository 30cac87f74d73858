#include "tablespace/format/directory.h"

#include <tuple>

#include "base/coding.h"

namespace colonnade::tablespace {
namespace {

template <typename T, typename Plain>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Plain>;

// The stored fields of each struct, in their order.
auto FieldsOf(MaybeConst<ColumnSchema> auto& s) {
  return std::tie(s.name, s.affinity, s.collation);
}
auto FieldsOf(MaybeConst<KeyColumn> auto& s) {
  return std::tie(s.column, s.collation, s.descending);
}
auto FieldsOf(MaybeConst<IndexSchema> auto& s) { return std::tie(s.name, s.key); }
auto FieldsOf(MaybeConst<TableSchema> auto& s) {
  return std::tie(s.name, s.columns, s.indexes, s.replicated);
}
auto FieldsOf(MaybeConst<Definition> auto& s) { return std::tie(s.type, s.sql); }
auto FieldsOf(MaybeConst<SegmentPlace> auto& s) { return std::tie(s.offset, s.size, s.rows); }
auto FieldsOf(MaybeConst<RunLayout> auto& s) { return std::tie(s.segments, s.mixed); }
auto FieldsOf(MaybeConst<IndexLayout> auto& s) { return std::tie(s.run, s.distinct, s.first_keys); }
auto FieldsOf(MaybeConst<TableLayout> auto& s) { return std::tie(s.staged, s.run, s.indexes); }
auto FieldsOf(MaybeConst<Directory> auto& s) {
  return std::tie(s.schema.tables, s.schema.definitions, s.tables);
}

template <typename T>
void EncodeField(std::string& out, const T& value) {
  if constexpr (std::is_scalar_v<T>) {
    AppendVarint(out, static_cast<uint64_t>(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    AppendSized(out, value);
  } else if constexpr (requires { value.begin(); }) {
    AppendVarint(out, value.size());
    for (const auto& item : value) EncodeField(out, item);
  } else {
    std::apply([&](const auto&... fields) { (EncodeField(out, fields), ...); }, FieldsOf(value));
  }
}

template <typename T>
void DecodeField(ByteReader& in, T& value) {
  if constexpr (std::is_scalar_v<T>) {
    value = static_cast<T>(in.Varint());
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = in.Sized();
  } else if constexpr (requires { value.begin(); }) {
    for (uint64_t count = in.Varint(); count > 0; --count) DecodeField(in, value.emplace_back());
  } else {
    std::apply([&](auto&... fields) { (DecodeField(in, fields), ...); }, FieldsOf(value));
  }
}

}  // namespace

std::vector<std::vector<KeyColumn>> KeysOf(const TableSchema& table, bool staged) {
  std::vector<std::vector<KeyColumn>> keys;
  for (const IndexSchema& index : table.indexes) keys.push_back(index.key);
  if (staged) keys.push_back({{.column = table.rowid_column()}});
  return keys;
}

std::string EncodeDirectory(const Directory& directory) {
  std::string bytes;
  EncodeField(bytes, directory);
  return bytes;
}

Directory DecodeDirectory(std::string_view bytes) {
  ByteReader in(bytes);
  Directory directory;
  DecodeField(in, directory);
  return directory;
}

}  // namespace colonnade::tablespace
