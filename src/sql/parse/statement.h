#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sql/parse/ast.h"
#include "types/row_constraint.h"

// Statements as they were written.
namespace colonnade::ast {

inline constexpr std::string_view kHBaseHandler =
    "org.apache.hadoop.hive.hbase.HBaseStorageHandler";

using Properties = std::map<std::string, std::string>;

struct Path {
  std::string text;
  size_t offset = 0;
};

// PARTITION (a = 1, b)
struct PartitionValue {
  Name column;
  std::optional<Expr> value;
  std::string comparison = "=";  // Only DROP PARTITION takes another.
};
using PartitionSpec = std::vector<PartitionValue>;

// ROW FORMAT and STORED AS. The clauses of DELIMITED are properties, under Hive's names.
struct FileFormat {
  std::string stored_as;  // In lower case.
  std::string serde;
  Properties serde_properties;
};

struct ColumnDefinition {
  Name name;
  Type type;  // kVoid where a query gives it.
  std::string comment;
};

struct ConstraintDefinition {
  size_t offset = 0;
  Constraint constraint;
  bool disabled = false;  // Said so in words.
};

// Databases

struct CreateDatabase {
  Name name;
  bool if_not_exists = false;
  std::string comment;
  Properties properties;
};

struct AlterDatabase {
  Name name;
  Properties properties;
};

struct DropDatabase {
  Name name;
  bool if_exists = false;
  bool cascade = false;
};

struct Use {
  Name database;
};

// Tables, views and macros

struct CreateTable {
  TableName name;
  bool temporary = false;
  bool external = false;
  bool if_not_exists = false;
  std::vector<ColumnDefinition> columns;
  std::vector<ColumnDefinition> partition_columns;
  std::vector<ConstraintDefinition> constraints;
  std::vector<Name> bucket_columns;  // Those that CLUSTERED BY, SORTED BY and SKEWED BY name.
  std::string comment;
  FileFormat format;
  std::optional<size_t> stored_by_hbase;  // The offset of that clause.
  std::optional<Path> location;
  Properties properties;
  std::optional<TableName> like;
  std::optional<Query> query;
};

struct CreateView {
  // What to do if there is one. kAlter is ALTER VIEW ... AS, which needs there to be.
  enum class Mode : uint8_t { kFail, kKeep, kReplace, kAlter };

  TableName name;
  Mode mode = Mode::kFail;
  bool materialized = false;
  std::vector<ColumnDefinition> columns;
  std::vector<Name> partition_columns;
  std::string comment;
  Properties properties;
  Query query;
  std::string text;  // Of the query.
};

struct DropTable {
  TableName name;
  bool view = false;
  bool if_exists = false;
};

struct CreateMacro {
  Name name;
  std::vector<ColumnDefinition> parameters;
  Expr body;
};

struct DropMacro {
  Name name;
  bool if_exists = false;
};

// What ALTER TABLE and ALTER VIEW can do.
namespace alter {

struct Rename {
  TableName to;
};

struct SetProperties {
  bool of_serde = false;
  Properties set;
  std::vector<std::string> unset;
  bool if_exists = false;
};

// SET SERDE or SET FILEFORMAT.
struct SetFormat {
  FileFormat format;
};

struct SetLocation {
  Path location;
};

// ADD COLUMNS or REPLACE COLUMNS.
struct SetColumns {
  bool replace = false;
  std::vector<ColumnDefinition> columns;
  std::vector<ConstraintDefinition> constraints;
  Properties serde_properties;  // A mapping must change along with its columns.
};

struct ChangeColumn {
  Name old_name;
  ColumnDefinition column;
  bool has_comment = false;
  std::vector<ConstraintDefinition> constraints;
  bool first = false;
  Name after;
};

struct DropColumn {
  Name column;
  bool if_exists = false;
};

struct AddConstraint {
  ConstraintDefinition definition;
};

struct DropConstraint {
  Name name;
};

struct AddPartitions {
  struct Partition {
    PartitionSpec spec;
    std::optional<Path> location;
  };

  bool if_not_exists = false;
  std::vector<Partition> partitions;
};

struct DropPartitions {
  bool if_exists = false;
  std::vector<PartitionSpec> specs;
};

struct RenamePartition {
  PartitionSpec to;
};

struct ExchangePartitions {
  PartitionSpec spec;
  TableName source;
};

// COMPACT or CONCATENATE.
struct Compact {};

// TOUCH, buckets, statistics and their like.
struct NoEffect {};

}  // namespace alter

struct AlterTable {
  TableName table;
  bool view = false;
  PartitionSpec partition;  // The one before the action.
  size_t offset = 0;        // Of the action.
  std::variant<alter::NoEffect, alter::Rename, alter::SetProperties, alter::SetFormat,
               alter::SetLocation, alter::SetColumns, alter::ChangeColumn, alter::DropColumn,
               alter::AddConstraint, alter::DropConstraint, alter::AddPartitions,
               alter::DropPartitions, alter::RenamePartition, alter::ExchangePartitions,
               alter::Compact>
      action;
};

// MSCK, or RECOVER PARTITIONS.
struct Repair {
  TableName table;
  bool repair = false;  // Otherwise it only reports.
  bool add = true;
  bool drop = false;
};

// Writes

struct Truncate {
  TableName table;
  PartitionSpec partition;
  bool force = false;
};

struct Directory {
  Path path;
  bool local = false;
  FileFormat format;
};

struct Insert {
  TableName table;
  std::optional<Directory> directory;  // In place of the table.
  bool overwrite = false;
  PartitionSpec partition;
  bool if_not_exists = false;
  std::vector<Name> columns;
  Query query;
};

struct MultiInsert {
  std::vector<Insert> inserts;  // Each query has its own copy of the WITH and FROM clauses.
  Query source;                 // Selects all of FROM, short of the lateral views of a lone source.
  // If FROM has no join: the same inserts, reading the rows of `source` from the table with the
  // empty name. See NameLookup::WithTarget.
  std::vector<Insert> inserts_from_copy;
};

// UPDATE, DELETE or MERGE.
struct ChangeRows {
  struct Clause {
    enum class Kind : uint8_t { kUpdate, kDelete, kInsert };

    Kind kind = Kind::kUpdate;
    size_t offset = 0;
    std::optional<Expr> condition;
    std::vector<Name> columns;                // An insert may name none, which means all.
    std::vector<std::optional<Expr>> values;  // Nothing for DEFAULT.
  };

  TableName table;
  Name alias;  // The table's name, if it has none.
  bool is_merge = false;
  std::vector<Clause> clauses;
  // A SELECT of the rows to change, whose list is left for whoever knows the table's columns. It
  // calls the table by an empty name: see NameLookup::WithTarget.
  std::unique_ptr<Query> rows;
};

struct LoadData {
  bool local = false;
  Path path;
  bool overwrite = false;
  TableName table;
  PartitionSpec partition;
};

// Listings

struct ShowDatabases {
  std::optional<std::string> pattern;
};

struct ShowTables {
  enum class Kind : uint8_t { kAll, kViews, kMaterializedViews };

  Kind kind = Kind::kAll;
  Name database;
  std::optional<std::string> pattern;
};

struct ShowColumns {
  TableName table;
  bool sorted = false;
  std::optional<std::string> pattern;
};

struct ShowFunctions {
  std::optional<std::string> pattern;
};

struct ShowPartitions {
  TableName table;
  PartitionSpec partition;
  std::optional<Expr> where;
  std::vector<OrderKey> order_by;
  std::optional<uint64_t> limit;
};

struct ShowProperties {
  TableName table;
  std::optional<std::string> name;
};

struct ShowCreateTable {
  TableName table;
};

struct ShowCreateDatabase {
  Name database;
};

struct Describe {
  enum class Detail : uint8_t { kPlain, kExtended, kFormatted };

  Detail detail = Detail::kPlain;
  TableName table;
  PartitionSpec partition;
  std::vector<Name> column;  // A column, then fields within it.
};

struct DescribeDatabase {
  bool extended = false;
  Name database;
};

struct DescribeFunction {
  bool extended = false;
  Name function;
};

// The session

struct Explain {
  std::variant<Query, Insert> statement;
  bool analyze = false;
};

// EXPLAIN of the statements that are more than one query and its insertion.
struct ExplainWrite {
  std::variant<MultiInsert, ChangeRows> statement;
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
  using Body = std::variant<Ignored, Query, Insert, MultiInsert, ChangeRows, LoadData, Truncate,
                            CreateDatabase, AlterDatabase, DropDatabase, Use, CreateTable,
                            CreateView, AlterTable, Repair, DropTable, CreateMacro, DropMacro,
                            ShowDatabases, ShowTables, ShowColumns, ShowFunctions, ShowPartitions,
                            ShowProperties, ShowCreateTable, ShowCreateDatabase, Describe,
                            DescribeDatabase, DescribeFunction, Explain, ExplainWrite, Set, Reset>;

  size_t offset = 0;
  Body body;
};

}  // namespace colonnade::ast
