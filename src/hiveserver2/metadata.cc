#include "hiveserver2/metadata.h"

#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include "base/error.h"
#include "expr/functions.h"
#include "hiveserver2/hive_types.h"
#include "sql/parse/names.h"

namespace colonnade::hive::metadata {
namespace {

class NamePattern {
 public:
  explicit NamePattern(std::string_view pattern) : expression_(Translate(pattern), RE2::Latin1) {
    if (!expression_.ok()) Fail(ErrorCode::kLimit, "The pattern is too long");
  }

  bool Matches(std::string_view name) const { return RE2::FullMatch(name, expression_); }

 private:
  static std::string Translate(std::string_view pattern) {
    std::string expression = pattern.empty() ? "(?s).*" : "(?is)";
    for (size_t i = 0; i < pattern.size(); ++i) {
      if (pattern.substr(i).starts_with(".*")) continue;
      if (pattern[i] == '%' || pattern[i] == '*') {
        expression += ".*";
      } else if (pattern[i] == '_') {
        expression += '.';
      } else {
        if (pattern[i] == '\\' && i + 1 < pattern.size()) ++i;
        expression += RE2::QuoteMeta(pattern.substr(i, 1));
      }
    }
    return expression;
  }

  RE2 expression_;
};

class Listing {
 public:
  // The columns' names, each a STRING unless it ends in :i (INT), :s (SMALLINT), :t (TINYINT) or
  // :b (BOOLEAN).
  explicit Listing(std::string_view headings) {
    for (const std::string_view heading : absl::StrSplit(headings, ' ')) {
      const Type type = heading.ends_with(":i")   ? TypeId::kInt
                        : heading.ends_with(":s") ? TypeId::kSmallInt
                        : heading.ends_with(":t") ? TypeId::kTinyInt
                        : heading.ends_with(":b") ? TypeId::kBoolean
                                                  : TypeId::kString;
      result_.columns.push_back({std::string(heading.substr(0, heading.find(':'))), type});
      values_.emplace_back(type);
    }
  }

  // Columns that are left off the end are NULL.
  void Add(std::vector<Value> row) {
    row.resize(values_.size());
    for (size_t i = 0; i < row.size(); ++i) values_[i].AppendValue(row[i]);
  }

  Result Finish() {
    Batch batch{.rows = values_.front().size()};
    for (VectorBuilder& values : values_) batch.columns.push_back(values.Finish());
    result_.rows = StreamOf(std::move(batch));
    return std::move(result_);
  }

 private:
  Result result_;
  std::vector<VectorBuilder> values_;
};

const Value kNull;

Value Number(int64_t number) { return number; }
Value NumberIf(bool has_one, int64_t number) { return has_one ? Number(number) : kNull; }
Value TextIfAny(const std::string& text) { return text.empty() ? kNull : Value(text); }

Value SizeOf(const Type& type) {
  if (type.id == TypeId::kDecimal) return Number(type.precision);
  if (type.is_numeric()) return Number(HiveTypeOf(type).digits);
  if (type.id == TypeId::kChar || type.id == TypeId::kVarchar) return Number(type.length);
  if (type.id == TypeId::kDate) return Number(10);
  if (type.id == TypeId::kTimestamp) return Number(29);
  return NumberIf(type.id == TypeId::kString || type.id == TypeId::kBinary, INT32_MAX);
}

Value DigitsAfterPoint(const Type& type) {
  if (type.id == TypeId::kDecimal) return Number(type.scale);
  if (type.is_integer() || type.id == TypeId::kBoolean) return Number(0);
  if (type.id == TypeId::kTimestamp) return Number(9);
  return NumberIf(type.is_numeric(), HiveTypeOf(type).digits);
}

const Constraint* FindConstraint(const SqlTable& table, Constraint::Kind kind,
                                 const std::string& column) {
  const auto found = std::ranges::find_if(table.constraints, [&](const Constraint& constraint) {
    return constraint.kind == kind && std::ranges::count(constraint.columns, column) > 0;
  });
  return found == table.constraints.end() ? nullptr : &*found;
}

void ForEachTable(const NameLookup& names, const Patterns& patterns,
                  const std::function<void(const SqlTable&)>& visit) {
  const NamePattern databases(patterns.database);
  const NamePattern tables(patterns.table);
  for (const std::string& database : names.ListDatabases()) {
    if (!databases.Matches(database)) continue;
    for (const std::string& name : names.ListTables(database)) {
      if (!tables.Matches(name)) continue;
      if (const auto table = names.FindTable({{database}, {name}})) visit(*table);
    }
  }
}

}  // namespace

Result TypeInfo() {
  constexpr int kFullySearchable = 3;
  Listing listing(
      "TYPE_NAME DATA_TYPE:i PRECISION:i LITERAL_PREFIX LITERAL_SUFFIX CREATE_PARAMS NULLABLE:s "
      "CASE_SENSITIVE:b SEARCHABLE:s UNSIGNED_ATTRIBUTE:b FIXED_PREC_SCALE:b AUTO_INCREMENT:b "
      "LOCAL_TYPE_NAME MINIMUM_SCALE:s MAXIMUM_SCALE:s SQL_DATA_TYPE:i SQL_DATETIME_SUB:i "
      "NUM_PREC_RADIX:i");
  for (const HiveType& entry : kHiveTypes) {
    const Type type = entry.id;
    listing.Add({std::string(entry.name), Number(entry.jdbc_code),
                 NumberIf(type.is_numeric(), entry.digits), kNull, kNull, kNull, Number(1),
                 Number(type.is_text()), Number(type.is_nested() ? 0 : kFullySearchable),
                 Number(!type.is_numeric()), Number(0), Number(0), kNull, Number(0),
                 Number(entry.id == TypeId::kDecimal ? entry.digits : 0), kNull, kNull,
                 NumberIf(type.is_numeric(), 10)});
  }
  return listing.Finish();
}

Result Catalogs() { return Listing("TABLE_CAT").Finish(); }

Result TableTypes() { return TextResult({"TABLE_TYPE"}, {"TABLE", "VIEW"}); }

Result CrossReference() {
  return Listing(
             "PKTABLE_CAT PKTABLE_SCHEM PKTABLE_NAME PKCOLUMN_NAME FKTABLE_CAT FKTABLE_SCHEM "
             "FKTABLE_NAME FKCOLUMN_NAME KEY_SEQ:i UPDATE_RULE:i DELETE_RULE:i FK_NAME PK_NAME "
             "DEFERRABILITY:i")
      .Finish();
}

Result Functions(const std::string& pattern) {
  Listing listing(
      "FUNCTION_CAT FUNCTION_SCHEM FUNCTION_NAME REMARKS FUNCTION_TYPE:i SPECIFIC_NAME");
  const NamePattern wanted(pattern);
  for (const FunctionSummary& function : ListFunctions()) {
    if (!wanted.Matches(function.name)) continue;
    const std::string name(function.name);
    listing.Add({kNull, kNull, name, std::string(function.description),
                 Number(function.kind == FunctionKind::kTable ? 2 : 1), name});
  }
  return listing.Finish();
}

Result Schemas(const NameLookup& names, const std::string& pattern) {
  Listing listing("TABLE_SCHEM TABLE_CATALOG");
  const NamePattern wanted(pattern);
  for (const std::string& database : names.ListDatabases()) {
    if (wanted.Matches(database)) listing.Add({database, std::string()});
  }
  return listing.Finish();
}

Result Tables(const NameLookup& names, const Patterns& patterns,
              std::span<const std::string> kinds) {
  Listing listing(
      "TABLE_CAT TABLE_SCHEM TABLE_NAME TABLE_TYPE REMARKS TYPE_CAT TYPE_SCHEM TYPE_NAME "
      "SELF_REFERENCING_COL_NAME REF_GENERATION");
  ForEachTable(names, patterns, [&](const SqlTable& table) {
    const std::string kind = table.view ? "VIEW" : "TABLE";
    const auto is_kind = [&](const std::string& wanted) { return SameName(wanted, kind); };
    if (!kinds.empty() && std::ranges::none_of(kinds, is_kind)) return;
    listing.Add(
        {std::string(), table.name.database, table.name.name, kind, TextIfAny(table.comment)});
  });
  return listing.Finish();
}

Result Columns(const NameLookup& names, const Patterns& patterns) {
  Listing listing(
      "TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME DATA_TYPE:i TYPE_NAME COLUMN_SIZE:i "
      "BUFFER_LENGTH:t DECIMAL_DIGITS:i NUM_PREC_RADIX:i NULLABLE:i REMARKS COLUMN_DEF "
      "SQL_DATA_TYPE:i SQL_DATETIME_SUB:i CHAR_OCTET_LENGTH:i ORDINAL_POSITION:i IS_NULLABLE "
      "SCOPE_CATALOG SCOPE_SCHEMA SCOPE_TABLE SOURCE_DATA_TYPE:s IS_AUTO_INCREMENT");
  const NamePattern wanted(patterns.column);
  ForEachTable(names, patterns, [&](const SqlTable& table) {
    int64_t position = 0;
    for (const auto& [name, type, comment] : table.columns) {
      ++position;
      if (!wanted.Matches(name)) continue;
      const bool nullable = FindConstraint(table, Constraint::Kind::kNotNull, name) == nullptr;
      const Constraint* const preset = FindConstraint(table, Constraint::Kind::kDefault, name);
      std::vector<Value> row = {kNull, table.name.database, table.name.name, name};
      row.insert(row.end(), {Number(HiveTypeOf(type).jdbc_code),
                             type.is_nested() ? type.ToString() : UpperName(type.ToString()),
                             SizeOf(type), kNull, DigitsAfterPoint(type),
                             NumberIf(type.is_numeric(), 10), Number(nullable)});
      row.insert(row.end(), {TextIfAny(comment), preset != nullptr ? preset->expression : kNull,
                             kNull, kNull, kNull, Number(position), nullable ? "YES" : "NO", kNull,
                             kNull, kNull, kNull, "NO"});
      listing.Add(std::move(row));
    }
  });
  return listing.Finish();
}

Result PrimaryKeys(const NameLookup& names, const std::string& database, const std::string& table) {
  Listing listing("TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME KEY_SEQ:i PK_NAME");
  const auto found = names.FindTable({{database}, {table}});
  if (!found) return listing.Finish();
  for (const Constraint& key : found->constraints) {
    if (key.kind != Constraint::Kind::kPrimaryKey) continue;
    int64_t position = 0;
    for (const std::string& column : key.columns) {
      listing.Add(
          {kNull, found->name.database, found->name.name, column, Number(++position), key.name});
    }
  }
  return listing.Finish();
}

}  // namespace colonnade::hive::metadata
