#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/cancel.h"
#include "colonnade/database.h"
#include "hbase_gateway/import/scheme.h"

namespace colonnade {

struct HbaseImportState {
  std::string table;
  // These count from the start of the copy, through any earlier runs.
  uint64_t rows = 0;
  uint64_t cells = 0;
  bool resumed = false;
};

// Copies a table from HBase's first Thrift gateway, with its families, timestamps and versions, in
// bounded memory. `url` is `hbase://host[:port]/[namespace:]table`, and may end in `?framed`,
// `?compact` or `?framed&compact`. An empty `table` means the same name.
//
// The table must be new. Until it is whole, a table called `NAME.importing` lies beside it, and a
// call with the same source goes on from where the last one stopped. `progress` is called after
// each batch of rows.
HbaseImportState ImportFromHbase(Database& database, std::string_view url, const std::string& table,
                                 const CancelToken& cancel,
                                 const std::function<void(const HbaseImportState&)>& progress);

}  // namespace colonnade
