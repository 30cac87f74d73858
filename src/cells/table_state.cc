#include "cells/table_state.h"

#include "base/coding.h"
#include "cells/pruners.h"

namespace colonnade {

TableStates::TableStates(Store& store, Resources& resources, TableSchema schema,
                         ReadSchema read_schema)
    : read_schema_(std::move(read_schema)),
      copy_(store, schema.dictionary_space, std::string(DictionaryKeeper::kSchemaStampKey),
            std::bind_front(&TableStates::Follow, this)) {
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

std::shared_ptr<const TableState> TableStates::StateFor(TableSchema schema) const {
  const TableState& current = Current();
  return std::make_shared<const TableState>(current.store, current.resources, std::move(schema),
                                            current.dictionary);
}

const TableState& TableStates::At(const Snapshot& snapshot) const {
  Refresh();
  const std::lock_guard lock(mutex_);
  if (snapshot.position() >= current_from_) return Current();
  const int64_t stamp = copy_.StampAt(&snapshot);
  if (copy_.is_shared()) return PeersStateAt(snapshot, stamp);
  return *std::ranges::upper_bound(states_, stamp, {}, &Stamped::stamp)[-1].state;
}

const TableState& TableStates::PeersStateAt(const Snapshot& snapshot, int64_t stamp) const {
  // The first state may be from after a change, though its stamp is 0.
  const auto known = std::ranges::find(states_, stamp, &Stamped::stamp);
  if (known != states_.end() && (stamp != 0 || states_.size() == 1)) return *known->state;
  std::shared_ptr<const TableState>& state = read_states_[stamp];
  if (state) return *state;
  std::optional<TableSchema> schema = read_schema_ ? read_schema_(snapshot) : std::nullopt;
  state = states_.front().state;
  if (schema) state = StateFor(*std::move(schema));
  return *state;
}

int64_t TableStates::Stamp(WriteBatch& commit) {
  if (copy_.is_shared()) return copy_.Stamp(commit);
  const int64_t stamp = Current().store.ReserveTime(1);
  std::string record;
  AppendRaw(record, stamp);
  commit.Put(Current().schema.dictionary_space, DictionaryKeeper::kSchemaStampKey, record);
  return stamp;
}

void TableStates::Replace(std::shared_ptr<const TableState> next, int64_t stamp,
                          const std::function<void()>& commit) {
  // With peers that may take long, and readers wait in Refresh for just its end.
  std::unique_lock lock(mutex_, std::defer_lock);
  if (!copy_.is_shared()) lock.lock();
  commit();
  const Position from = next->store.TakeSnapshot()->position();
  if (!lock) lock.lock();
  MakeCurrent(std::move(next), stamp, from);
  copy_.Committed();
}

void TableStates::Follow(const Snapshot* at) {
  const int64_t stamp = copy_.StampAt(at);
  if (stamp == 0) return;
  // A table that is not in the catalog yet stays as it is.
  std::optional<TableSchema> schema = read_schema_ ? read_schema_(*at) : std::nullopt;
  const std::lock_guard lock(mutex_);
  MakeCurrent(StateFor(schema ? *std::move(schema) : Current().schema), stamp, at->position());
}

void TableStates::MakeCurrent(std::shared_ptr<const TableState> next, int64_t stamp,
                              Position from) {
  current_from_ = from;
  next->dictionary->Adopt(next->schema);
  current_ = next.get();
  // The second of two reserved times is later than that of any snapshot so far.
  SetPruners(next, next->store.ReserveTime(2) + 1);
  states_.push_back({stamp, std::move(next)});
}

}  // namespace colonnade
