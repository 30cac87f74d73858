#include "store/own_records.h"

#include <limits>

#include "base/coding.h"

namespace colonnade::own_records {
namespace {

constexpr uint64_t kStoreFormat = 1;
constexpr std::string_view kFormatKey = "format";
constexpr std::string_view kSpacePrefix = "space";
constexpr std::string_view kAfterSpaces = "spacf";

std::string RegistryKey(SpaceId space) { return std::string(kSpacePrefix) + EncodeNumber(space); }

}  // namespace

std::string EncodeNumber(uint64_t number) {
  std::string bytes;
  AppendBigEndian(bytes, number);
  return bytes;
}

std::optional<uint64_t> ReadNumber(const Store& store, std::string_view key) {
  const std::optional<std::string> bytes = store.Get(kSpace, key);
  return bytes ? std::optional(ByteReader(*bytes).BigEndian()) : std::nullopt;
}

void PutFormat(WriteBatch& batch) { batch.Put(kSpace, kFormatKey, EncodeNumber(kStoreFormat)); }

void RequireKnownFormat(const Store& store, std::string_view store_name) {
  const std::optional<uint64_t> version = ReadNumber(store, kFormatKey);
  if (!version) Fail(ErrorCode::kInvalid, "{} is not a Colonnade store", store_name);
  if (*version > kStoreFormat) {
    Fail(ErrorCode::kUnsupported,
         "{} has format {}, and this program reads up to format {}. Use a newer Colonnade",
         store_name, *version, kStoreFormat);
  }
}

SpaceId PutSpaceAfter(SpaceId last, WriteBatch& batch) {
  const SpaceId space = last + 1;
  // The greatest id stays unused, to bound the keys of the one before.
  if (space == std::numeric_limits<SpaceId>::max()) {
    Fail(ErrorCode::kLimit, "This database has used all its key spaces. Copy it to a new one");
  }
  batch.Put(kSpace, kLastSpaceKey, EncodeNumber(space));
  batch.Put(kSpace, RegistryKey(space), {});
  return space;
}

void DeleteSpace(SpaceId space, WriteBatch& batch) {
  if (space <= Store::kRootSpace)
    Fail(ErrorCode::kInvalid, "Key space {} cannot be dropped", space);
  batch.Delete(kSpace, RegistryKey(space));
}

std::vector<SpaceId> ListSpaces(const Store& store) {
  std::vector<SpaceId> spaces;
  const auto records = store.Scan(kSpace, {std::string(kSpacePrefix), std::string(kAfterSpaces)});
  while (const KeyValue* record = records->Next()) {
    ByteReader id(record->key.substr(kSpacePrefix.size()));
    spaces.push_back(static_cast<SpaceId>(id.BigEndian()));
  }
  return spaces;
}

}  // namespace colonnade::own_records
