#include "cells/table_copy.h"

#include <string>
#include <utility>

namespace colonnade {

std::vector<KeyRange> SplitSpace(const Store& store, SpaceId space, size_t parts) {
  std::vector<KeyRange> ranges(1);
  for (std::string& cut : store.SplitKeys(space, parts)) {
    ranges.back().end = cut;
    ranges.push_back({std::move(cut), {}});
  }
  return ranges;
}

TableSchema CopyTable(Store& store, Resources& resources, const TableSchema& schema,
                      const Snapshot& snapshot, const CancelToken& cancel) {
  // After a failure, the new spaces are empty and unnamed, and the next start drops them.
  TableSchema copy = WithoutSpaces(schema);
  CreateSpaces(store, copy);

  struct Share {
    SpaceId from;
    SpaceId to;
    KeyRange range;
  };
  std::vector<Share> shares;
  const auto add = [&](SpaceId from, SpaceId to) {
    for (KeyRange& range : SplitSpace(store, from, resources.pool.threads())) {
      shares.push_back({from, to, std::move(range)});
    }
  };
  add(schema.dictionary_space, copy.dictionary_space);
  if (copy.index_space != 0) add(schema.index_space, copy.index_space);
  for (size_t i = 0; i < schema.groups.size(); ++i) {
    add(schema.groups[i].head_space, copy.groups[i].head_space);
    add(schema.groups[i].chunk_space, copy.groups[i].chunk_space);
  }

  const std::unique_ptr<StagedCommit> staged = store.Stage();
  resources.pool.ForEach(shares.size(), [&](size_t i, size_t /*worker*/) {
    const Share& share = shares[i];
    staged->AddPart([&](WriteSink& part) {
      const auto entries = store.Scan(share.from, share.range, &snapshot, {.one_pass = true});
      while (const KeyValue* entry = entries->Next()) {
        cancel.ThrowIfCancelled();
        part.Put(share.to, entry->key, entry->value);
      }
    });
  });
  staged->Commit();
  return copy;
}

}  // namespace colonnade
