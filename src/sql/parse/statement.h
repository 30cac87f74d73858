#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sql/parse/ast.h"

// Statements as they were written.
namespace colonnade::ast {

inline constexpr std::string_view kHBaseHandler =
    "org.apache.hadoop.hive.hbase.HBaseStorageHandler";

using Properties = std::map<std::string, std::string>;

// PARTITION (a = 1, b)
struct PartitionValue {
  Name column;
  std::optional<Expr> value;
};
using PartitionSpec = std::vector<PartitionValue>;

struct CreateDatabase {
  Name name;
  bool if_not_exists = false;
  bool has_description = false;  // A COMMENT or DBPROPERTIES.
};

struct DropDatabase {
  Name name;
  bool if_exists = false;
  bool cascade = false;
};

struct Use {
  Name database;
};

struct ColumnDefinition {
  Name name;
  Type type;  // kVoid for a partition column of CREATE TABLE AS SELECT.
  std::string comment;
};

struct CreateTable {
  TableName name;
  bool external = false;
  bool if_not_exists = false;
  std::vector<ColumnDefinition> columns;
  std::vector<ColumnDefinition> partition_columns;
  std::vector<Name> bucket_columns;  // Those that CLUSTERED BY and SORTED BY name.
  std::string comment;
  std::string stored_as;  // In lower case.
  std::string serde;
  std::optional<size_t> stored_by_hbase;  // The offset of that clause.
  Properties serde_properties;
  Properties properties;
  std::optional<TableName> like;
  std::optional<Query> query;
};

struct DropTable {
  TableName name;
  bool if_exists = false;
};

struct Truncate {
  TableName table;
  PartitionSpec partition;
};

struct Insert {
  TableName table;
  bool overwrite = false;
  PartitionSpec partition;
  bool if_not_exists = false;
  std::vector<Name> columns;
  Query query;
};

struct LoadData {
  std::string path;
  size_t path_offset = 0;
  bool overwrite = false;
  TableName table;
  PartitionSpec partition;
};

struct ShowDatabases {
  std::optional<std::string> pattern;
};

struct ShowTables {
  Name database;
  std::optional<std::string> pattern;
};

struct ShowColumns {
  TableName table;
  std::optional<std::string> pattern;
};

struct ShowFunctions {
  std::optional<std::string> pattern;
};

struct ShowPartitions {
  TableName table;
  PartitionSpec partition;
};

struct ShowCreateTable {
  TableName table;
};

struct Describe {
  TableName table;
  Name column;
};

// ALTER TABLE ... SET TBLPROPERTIES
struct SetProperties {
  TableName table;
  Properties properties;
};

struct Explain {
  std::variant<Query, Insert> statement;
};

// Without a value it shows the setting, and without a name all of them.
struct Set {
  Name name;  // Keeps its case.
  std::optional<std::string> value;
};

struct Reset {};

// An empty statement, or one that has no meaning here, such as ADD JAR.
struct Ignored {};

struct Statement {
  size_t offset = 0;
  std::variant<Ignored, Query, Insert, LoadData, Truncate, CreateDatabase, DropDatabase, Use,
               CreateTable, SetProperties, DropTable, ShowDatabases, ShowTables, ShowColumns,
               ShowFunctions, ShowPartitions, ShowCreateTable, Describe, Explain, Set, Reset>
      body;
};

}  // namespace colonnade::ast
