#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cells/edit.h"
#include "cells/schema.h"
#include "store/kept_copy.h"
#include "store/store.h"

namespace colonnade {

// Numbers the first columns that a table was given, so that rows need not spell out their names.
// Immutable. It can read any row that was written before it was fetched.
struct Dictionary {
  struct Column {
    uint32_t family;
    std::string qualifier;
  };

  // What is known of every row of an access group, without reading any.
  struct Group {
    // How many listed columns its live families have.
    uint32_t columns = 0;
    // Whether a row may be in chunks, or hold an unlisted column or a timestamp from the future.
    bool irregular = false;
  };

  // Returns the column's id, or kUnlisted.
  uint32_t Find(uint32_t family, std::string_view qualifier) const;

  std::vector<Column> columns;    // By id.
  std::vector<uint32_t> by_name;  // Ids, by family and qualifier.
  std::vector<Group> groups;
  std::vector<std::string> family_names;  // By id less one, for views that outlast the table.
};

// Keeps a table's dictionary, which only grows. Thread-safe. Its space holds:
//
//   'c', id: 4 bytes       varint family id, then the qualifier
//   'i', group: 4 bytes    empty: that group is irregular
//   kSchemaStampKey        not the dictionary's: see TableStates
//   't'                    with peers, the stamp of its KeptCopy
//
// Additions are written before the rows that need them, so no crash keeps one without the other.
class DictionaryKeeper {
 public:
  static constexpr std::string_view kSchemaStampKey = "s";

  DictionaryKeeper(Store& store, TableSchema schema);

  std::shared_ptr<const Dictionary> Current();
  // Whether it can grow only after this node has been told, and at a later time than this node's.
  bool IsHeld() const { return !copy_.is_shared() || copy_.IsHeld(); }

  // Fills in each edit's column id, first listing the new columns that are written, if they fit.
  void Resolve(std::span<Edit> edits);
  void MarkIrregular(uint32_t group);
  // Follows a change of the schema. The caller must keep writers out.
  void Adopt(const TableSchema& schema);

 private:
  std::shared_ptr<const Dictionary> Kept() const;
  void Read(const Snapshot* at);
  void Grow(WriteBatch& batch, Dictionary grown);
  void Add(Dictionary& dictionary, uint32_t family, std::string_view qualifier) const;
  void ListColumns(std::span<const Edit> edits);
  void Publish(Dictionary dictionary);

  Store& store_;
  std::mutex growth_mutex_;  // Held while a new dictionary is made and stored.
  TableSchema schema_;       // Guarded by growth_mutex_.
  mutable std::mutex mutex_;
  std::shared_ptr<const Dictionary> current_;  // Guarded by mutex_.
  KeptCopy copy_;                              // Its turn is taken before growth_mutex_.
};

}  // namespace colonnade
