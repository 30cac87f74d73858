#include "cells/table_state.h"

#include "base/coding.h"
#include "cells/pruners.h"

namespace colonnade {

TableStates::TableStates(Store& store, Resources& resources, TableSchema schema) {
  ValidateSchema(schema);
  RequireSpaces(schema);
  auto keeper = std::make_shared<DictionaryKeeper>(store, schema);
  auto state = std::make_shared<TableState>(store, resources, std::move(schema), std::move(keeper));
  current_ = state.get();
  SetPruners(state, 0);
  states_.push_back({0, std::move(state)});
}

TableStates::~TableStates() {
  for (const SpaceId space : SpacesOf(Current().schema)) Current().store.SetPruner(space, nullptr);
}

const TableState& TableStates::At(const Snapshot& snapshot) const {
  const std::lock_guard lock(mutex_);
  const TableState& current = Current();
  if (snapshot.position() >= current_from_) return current;
  const std::optional<std::string> record = current.store.Get(
      current.schema.dictionary_space, DictionaryKeeper::kSchemaStampKey, &snapshot);
  const int64_t stamp = record ? ByteReader(*record).Raw<int64_t>() : 0;
  return *std::ranges::upper_bound(states_, stamp, {}, &Stamped::stamp)[-1].state;
}

int64_t TableStates::Stamp(WriteSink& commit) const {
  const int64_t stamp = Current().store.ReserveTime(1);
  std::string record;
  AppendRaw(record, stamp);
  commit.Put(Current().schema.dictionary_space, DictionaryKeeper::kSchemaStampKey, record);
  return stamp;
}

void TableStates::Replace(std::shared_ptr<const TableState> next, int64_t stamp,
                          const std::function<void()>& commit) {
  const std::lock_guard lock(mutex_);
  commit();
  current_from_ = next->store.TakeSnapshot()->position();
  next->dictionary->Adopt(next->schema);
  current_ = next.get();
  // The second of two reserved times is later than that of any snapshot so far.
  SetPruners(next, next->store.ReserveTime(2) + 1);
  states_.push_back({stamp, std::move(next)});
}

}  // namespace colonnade
