#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "scan/table_data.h"
#include "tables/sql_table.h"

namespace colonnade {

// Each table as one session first read it, for repeatable reads. Thread-safe.
class PinnedTables {
 public:
  // Returns what is kept of `table`, which is `whole` unless it has been read before.
  std::shared_ptr<const TableData> Keep(const SqlTable& table,
                                        const std::shared_ptr<const TableData>& whole) {
    const std::scoped_lock lock(mutex_);
    return kept_.try_emplace({table.name, table.id, table.revision}, whole).first->second;
  }

 private:
  std::mutex mutex_;
  std::map<std::tuple<TableName, uint64_t, uint64_t>, std::shared_ptr<const TableData>> kept_;
};

}  // namespace colonnade
