#pragma once

// HQL's statements, as parsed. Tables and namespaces are paths, as written. Times are nanoseconds.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "filters/limits.h"
#include "hql/parse/options.h"

namespace colonnade::hql {

// `family` or `family:qualifier`.
ColumnSelector SplitColumn(std::string_view column);

// Namespaces and tables.

struct CreateNamespace {
  std::string path;
  bool if_not_exists = false;
};

struct DropNamespace {
  std::string path;
  bool if_exists = false;
};

struct Use {
  std::string path;
};

struct ShowTables {};
struct GetListing {};

enum class IndexKind : uint8_t { kValue, kQualifier };

// The list in CREATE TABLE, ADD or MODIFY.
struct Definitions {
  struct Family {
    std::string name;
    Options options;
  };
  struct Group {
    std::string name;
    std::vector<std::string> families;
    Options options;
  };
  struct Index {
    std::string family;
    IndexKind kind = IndexKind::kValue;
  };

  std::vector<Family> families;
  std::vector<Group> groups;
  std::vector<Index> indexes;
};

struct CreateTable {
  std::string table;
  Definitions definitions;
  Options options;
  // Either replaces the definitions and options.
  std::optional<std::string> like;
  std::optional<std::string> schema_file;
};

struct AlterTable {
  struct Step {
    enum class Kind : uint8_t { kAdd, kModify, kDrop, kDropIndexes, kRename };

    Kind kind = Kind::kAdd;
    Definitions definitions = {};
    // For kRename, the old name and the new.
    std::vector<std::string> families = {};
    IndexKind index = IndexKind::kValue;
  };

  std::string table;
  std::vector<Step> steps;
  std::optional<std::string> schema_file;
};

struct DropTable {
  std::string table;
  bool if_exists = false;
};

struct RenameTable {
  std::string table;
  std::string new_name;
};

struct ExistsTable {
  std::string table;
};

struct ShowCreateTable {
  std::string table;
};

struct DescribeTable {
  std::string table;
  bool with_ids = false;
};

struct RebuildIndices {
  std::string table;
};

struct Compact {
  std::optional<std::string> table;  // Or all.
};

// Writes.

struct Insert {
  struct Tuple {
    int64_t time = kNow;
    // An absent row or value is GUID().
    std::optional<std::string> row;
    std::string column;
    std::optional<std::string> value;
  };

  std::string table;
  std::vector<Tuple> tuples;
};

struct Delete {
  std::string table;
  std::string row;
  std::vector<ColumnSelector> columns;  // Or the whole row.
  int64_t time = kNow;
  bool one_version = false;
};

// How fields are written in a text file.
struct TextFormat {
  char separator = '\t';
  bool escaped = true;
};

struct Load {
  struct KeyPart {
    std::string field;
    size_t width = 0;
    char padding = ' ';
    bool pad_right = false;
  };

  std::string file;
  std::string target;
  bool into_file = false;

  TextFormat format;
  std::optional<std::string> header_file;
  std::vector<KeyPart> key;
  std::optional<std::string> timestamp_field;
  size_t uniquify_chars = 0;
  bool store_key_fields = false;
  bool ignore_unknown_families = false;
  bool single_cell_format = false;
};

// Reads.

struct TextMatch {
  enum class Kind : uint8_t { kAny, kEqual, kPrefix, kRegexp };

  Kind kind = Kind::kAny;
  std::string text = {};
};

struct ColumnPattern {
  std::string family;
  TextMatch qualifier;
};

// A ROW predicate, or a CELL predicate, whose bounds have columns.
struct Range {
  struct Bound {
    std::string row;
    std::optional<ColumnSelector> column;
    bool inclusive = true;
  };

  std::optional<Bound> low;
  std::optional<Bound> high;
  // `=^`. Both bounds are then the prefix.
  bool is_prefix = false;
};

// A test of one column, or else AND or OR of `operands`.
struct ColumnTest {
  ColumnPattern column = {};
  TextMatch value = {};  // kAny is EXISTS.

  std::vector<ColumnTest> operands = {};
  bool needs_all = false;
};

struct Where {
  // Lists joined by AND, each of ranges joined by OR.
  std::vector<std::vector<Range>> ranges;
  // Both are inclusive.
  std::optional<int64_t> first_time;
  std::optional<int64_t> last_time;
  std::optional<std::string> row_regexp;
  std::optional<std::string> value_regexp;
  std::optional<ColumnTest> test;
};

// SELECT, and DUMP TABLE.
struct Select {
  enum class Times : uint8_t { kHidden, kShown, kNanoseconds };

  std::string table;
  std::vector<ColumnPattern> columns;  // Or all.
  Where where;
  uint32_t max_versions = 0;
  ScanLimits limits;
  bool sort_rows = false;
  bool return_deletes = false;

  Times times = Times::kHidden;
  bool revisions = false;
  bool keys_only = false;
  TextFormat format;
  std::optional<std::string> file;
};

struct Pause {
  int64_t nanos = 0;
};

struct Shutdown {};

using Statement =
    std::variant<CreateNamespace, DropNamespace, Use, ShowTables, GetListing, CreateTable,
                 AlterTable, DropTable, RenameTable, ExistsTable, ShowCreateTable, DescribeTable,
                 RebuildIndices, Compact, Insert, Delete, Load, Select, Pause, Shutdown>;

}  // namespace colonnade::hql
