#pragma once

// The catalog lies in the store's root space, as one entry for each thing that has a name:
//
//   'D' database                  empty
//   'W' database NUL name         a wide table's schema
//   'T' database NUL name         a SQL table
//   'S' name                      a snapshot: its table's name, its time and its schema
//
// Definitions are CBOR objects with a "version", now 1. CBOR, because names and comments need not
// be UTF-8. A field that a reader misses takes its default, so one can be added within a version.

#include <string>
#include <string_view>

#include "cells/schema.h"
#include "tables/catalog.h"
#include "tables/sql_table.h"

namespace colonnade {

enum class EntryKind : char { kDatabase = 'D', kWideTable = 'W', kSqlTable = 'T', kSnapshot = 'S' };

// A name of one part is given as the database.
std::string EntryKey(EntryKind kind, const TableName& name);
TableName NameInEntryKey(std::string_view key);

std::string EncodeEntry(const TableSchema& schema);
std::string EncodeEntry(const SqlTable& table);
std::string EncodeEntry(const TableSnapshot& snapshot);
// These throw kUnsupported for a newer version.
TableSchema DecodeWideTable(std::string_view entry);
SqlTable DecodeSqlTable(const TableName& name, std::string_view entry);
TableSnapshot DecodeSnapshot(std::string_view entry);

}  // namespace colonnade
