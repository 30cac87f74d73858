#include "cells/dictionary.h"

#include <algorithm>
#include <utility>

#include "base/cancel.h"
#include "base/coding.h"

namespace colonnade {
namespace {

// Some tables use qualifiers as data, and would fill any dictionary.
constexpr size_t kMaxColumns = 1024;
constexpr size_t kMaxListedQualifierBytes = 256;
constexpr size_t kMaxLaterIds = size_t{1} << 20;
constexpr char kColumnRecord = 'c';
constexpr char kIrregularRecord = 'i';

using Name = std::pair<uint32_t, std::string_view>;

Name NameOf(const Dictionary& dictionary, uint32_t id) {
  return {dictionary.columns[id].family, dictionary.columns[id].qualifier};
}

auto PlaceOf(const Dictionary& dictionary, const Name& name) {
  return std::ranges::lower_bound(dictionary.by_name, name, {},
                                  [&](uint32_t id) { return NameOf(dictionary, id); });
}

bool CanList(const Dictionary& dictionary, const Edit& edit) {
  return edit.writes_cell() && dictionary.columns.size() < kMaxColumns &&
         edit.qualifier.size() <= kMaxListedQualifierBytes;
}

std::string RecordKey(char kind, size_t number) {
  std::string key(1, kind);
  AppendBigEndian(key, number, sizeof(uint32_t));
  return key;
}

}  // namespace

uint32_t Dictionary::Find(uint32_t family, std::string_view qualifier) const {
  const Name name(family, qualifier);
  const auto place = PlaceOf(*this, name);
  return place != by_name.end() && NameOf(*this, *place) == name ? *place : kUnlisted;
}

DictionaryKeeper::DictionaryKeeper(Store& store, TableSchema schema)
    : store_(store),
      schema_(std::move(schema)),
      copy_(store, schema_.dictionary_space, "t", std::bind_front(&DictionaryKeeper::Read, this)) {
  if (!copy_.is_shared()) copy_.Load();
}

void DictionaryKeeper::Read(const Snapshot* at) {
  const std::lock_guard lock(growth_mutex_);
  // A peer may have added families and groups since this node read the schema.
  const size_t families = copy_.is_shared() ? kMaxLaterIds : schema_.families.size();
  const size_t groups = copy_.is_shared() ? kMaxLaterIds : schema_.groups.size();
  Dictionary dictionary;
  dictionary.groups.resize(schema_.groups.size());
  const auto records =
      store_.Scan(schema_.dictionary_space, {{}, std::string(kSchemaStampKey)}, at);
  while (const KeyValue* record = records->Next()) {
    ByteReader key(record->key);
    ByteReader value(record->value);
    const bool is_column = key.Byte() == kColumnRecord;
    const uint64_t number = key.BigEndian(sizeof(uint32_t));
    const uint64_t family = is_column ? value.Varint() : 0;
    if (is_column && number == dictionary.columns.size() && family - 1 < families) {
      Add(dictionary, static_cast<uint32_t>(family), value.rest());
    } else if (!is_column && number < groups) {
      dictionary.groups.resize(std::max<size_t>(dictionary.groups.size(), number + 1));
      dictionary.groups[number].irregular = true;
    } else {
      Fail(ErrorCode::kDamaged, "A table's list of columns does not match its schema");
    }
  }
  Publish(std::move(dictionary));
}

std::shared_ptr<const Dictionary> DictionaryKeeper::Current() {
  copy_.Refresh();
  return Kept();
}

std::shared_ptr<const Dictionary> DictionaryKeeper::Kept() const {
  const std::lock_guard lock(mutex_);
  return current_;
}

void DictionaryKeeper::Resolve(std::span<Edit> edits) {
  std::shared_ptr<const Dictionary> dictionary = Current();
  uint32_t id = kUnlisted;
  for (size_t i = 0; i < edits.size(); ++i) {
    Edit& edit = edits[i];
    if (edit.op < Op::kDeleteColumn) continue;
    // Rows tend to name their columns in the order in which they were first listed.
    if (++id >= dictionary->columns.size() ||
        NameOf(*dictionary, id) != Name(edit.family, edit.qualifier)) {
      id = dictionary->Find(edit.family, edit.qualifier);
    }
    if (id == kUnlisted && CanList(*dictionary, edit)) {
      ListColumns(edits.subspan(i));
      dictionary = Current();
      id = dictionary->Find(edit.family, edit.qualifier);
    }
    edit.column = id;
  }
}

void DictionaryKeeper::ListColumns(std::span<const Edit> edits) {
  const KeptCopy::Turn turn(copy_, CancelToken());
  const std::lock_guard lock(growth_mutex_);
  Dictionary grown = *Kept();
  WriteBatch batch;
  for (const Edit& edit : edits) {
    if (!CanList(grown, edit) || grown.Find(edit.family, edit.qualifier) != kUnlisted) continue;
    std::string record;
    AppendVarint(record, edit.family);
    record += edit.qualifier;
    batch.Put(schema_.dictionary_space, RecordKey(kColumnRecord, grown.columns.size()), record);
    Add(grown, edit.family, edit.qualifier);
  }
  Grow(batch, std::move(grown));
}

void DictionaryKeeper::MarkIrregular(uint32_t group) {
  if (Kept()->groups[group].irregular) return;
  const KeptCopy::Turn turn(copy_, CancelToken());
  const std::lock_guard lock(growth_mutex_);
  WriteBatch batch;
  batch.Put(schema_.dictionary_space, RecordKey(kIrregularRecord, group), {});
  Dictionary marked = *Kept();
  marked.groups[group].irregular = true;
  // The rows that need the mark must be later than any write that did not know of it.
  if (copy_.is_shared()) store_.ReserveTime(1);
  Grow(batch, std::move(marked));
}

void DictionaryKeeper::Grow(WriteBatch& batch, Dictionary grown) {
  if (batch.write_bytes() == 0) return;
  copy_.Stamp(batch);
  store_.Commit(batch, Durability::kRelaxed);
  Publish(std::move(grown));
  copy_.Committed();
}

void DictionaryKeeper::Adopt(const TableSchema& schema) {
  const std::lock_guard lock(growth_mutex_);
  schema_ = schema;
  const std::shared_ptr<const Dictionary> old = Kept();
  if (!old) return;
  Dictionary recounted = {.groups = old->groups};
  recounted.groups.resize(std::max(recounted.groups.size(), schema.groups.size()));
  for (Dictionary::Group& group : recounted.groups) group.columns = 0;
  for (const auto& [family, qualifier] : old->columns) Add(recounted, family, qualifier);
  Publish(std::move(recounted));
}

void DictionaryKeeper::Add(Dictionary& dictionary, uint32_t family,
                           std::string_view qualifier) const {
  dictionary.by_name.insert(PlaceOf(dictionary, {family, qualifier}),
                            static_cast<uint32_t>(dictionary.columns.size()));
  dictionary.columns.push_back({family, std::string(qualifier)});
  if (family > schema_.families.size()) return;
  const FamilySchema& schema = schema_.families[family - 1];
  if (!schema.dropped) ++dictionary.groups[schema.group].columns;
}

void DictionaryKeeper::Publish(Dictionary dictionary) {
  dictionary.family_names.clear();
  for (const FamilySchema& family : schema_.families)
    dictionary.family_names.push_back(family.name);
  auto published = std::make_shared<const Dictionary>(std::move(dictionary));
  const std::lock_guard lock(mutex_);
  current_ = std::move(published);
}

}  // namespace colonnade
