#pragma once

// Between the second Thrift gateway's reads and writes and ours.

#include <vector>

#include "hbase_gateway/core/client_table.h"
#include "hbase_gateway/core/scan.h"
#include "thrift2_wire/hbase2_types.h"

namespace colonnade::hbase {

FilteredRead ReadOf(const ClientTable& table, const thrift2::Get& get);
ScanRequest RequestOf(const ClientTable& table, const thrift2::Scan& scan);

// These add to `results` or `result`, which must outlive them, as must `get`.
Reply::Visit IntoResults(std::vector<thrift2::Result>& results);
Reply::Visit IntoResult(thrift2::Result& result);
// Takes only the part of each family that `get` asks for.
Reply::Visit IntoResult(thrift2::Result& result, const thrift2::Get& get);

// Changes to one row, and whether they must be synced.
struct RowWrite {
  RowMutation row;
  Durability durability;
};

// `usual` is the durability of a write that asks for none.
RowWrite WriteOf(const ClientTable& table, const thrift2::Put& put, Durability usual);
RowWrite WriteOf(const ClientTable& table, const thrift2::Delete& deletion, Durability usual);
RowWrite WriteOf(const ClientTable& table, const thrift2::RowMutations& all, Durability usual);
RowWrite WriteOf(const thrift2::Increment& increment, Durability usual);
RowWrite WriteOf(const thrift2::Append& append, Durability usual);

}  // namespace colonnade::hbase
