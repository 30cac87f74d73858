#pragma once

// Between the first Thrift gateway's structures and ours.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "hbase_gateway/core/client_table.h"
#include "hbase_gateway/core/scan.h"
#include "thrift1_wire/hbase1_types.h"

namespace colonnade::hbase {

// The newest cells of `columns` that are older than `before`.
FilteredRead ReadOf(const ClientTable& table, std::span<const std::string> columns, int64_t before);
ScanRequest RequestOf(const ClientTable& table, const thrift1::Scan& scan);

// These add to their argument, which must outlive them.
Reply::Visit IntoCells(std::vector<thrift1::Cell>& cells);
Reply::Visit IntoRows(std::vector<thrift1::RowResult>& rows, bool sorted = false);

RowMutation MutationOf(const ClientTable& table, const std::string& key,
                       std::span<const thrift1::Mutation> mutations, int64_t timestamp,
                       const Attributes& attributes);

// Throws BadArgument.
void AddFamily(const thrift1::Family& family, TableSchema& schema);
thrift1::Family DescriptorOf(const FamilySchema& family);
thrift1::Region RegionOf(const TableName& table);

}  // namespace colonnade::hbase
