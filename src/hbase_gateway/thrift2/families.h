#pragma once

// Between the second Thrift gateway's descriptions of tables and ours.

#include "cells/schema.h"
#include "tables/sql_table.h"
#include "thrift2_wire/hbase2_types.h"

namespace colonnade::hbase {

TableName NameOf(const thrift2::TableName& name);
thrift2::TableName WireNameOf(const TableName& name);

// Adds the family, or replaces its options. Those that it does not give take their defaults.
void SetFamily(const thrift2::Family& family, TableSchema& schema);
// Leaves `schema` with exactly the families of `table`.
void SetFamilies(const thrift2::Table& table, TableSchema& schema);

thrift2::Table DescriptorOf(const TableName& name, const TableSchema& schema);

}  // namespace colonnade::hbase
