// ALTER TABLE's changes to columns.
//
// Hive changes only the definition, and reads the old files by position, or by name if they are
// Parquet or Avro. A managed table's rows are made to read the same, by rewriting them if need be.

#include <algorithm>
#include <optional>
#include <utility>

#include "expr/functions.h"
#include "sql/parse/names.h"
#include "sql/parse/statement_error.h"
#include "sql/statements/constraints.h"
#include "sql/statements/define/alter.h"
#include "sql/statements/define/define_table.h"
#include "sql/statements/partition_spec.h"
#include "types/cast.h"
#include "types/text.h"

namespace colonnade::alteration {
namespace {

constexpr std::string_view kRefuseLossSetting =
    "hive.metastore.disallow.incompatible.col.type.changes";

// A column of the altered table, and the position of the old one whose values it gets.
struct NewColumn {
  ast::ColumnDefinition definition;
  std::optional<size_t> source;
};
using NewColumns = std::vector<NewColumn>;

NewColumns Unchanged(const Context& context) {
  NewColumns columns;
  for (const auto& [name, type, comment] : context.table->columns) {
    columns.push_back({{{name, context.statement.offset}, type, comment}, columns.size()});
  }
  return columns;
}

bool ReadsByName(const SqlTable& table) {
  return table.stored_as == "parquet" || table.stored_as == "avro";
}

// Whether every stored value of one type is, as it stands, the same value of the other.
bool IsStoredAlike(const Type& from, const Type& to) {
  if (from.is_integer() && to.is_integer()) return from.id <= to.id;
  if (from.is_text() && to.id == TypeId::kString) return true;
  if (from.id != to.id || from.is_nested()) return from == to;
  return from.length <= to.length && from.precision <= to.precision && from.scale == to.scale &&
         from.physical() == to.physical();
}

// Gives a column's values another type.
class Conversion {
 public:
  Conversion(const ExprPtr& old, const SqlColumn& column, const SessionState& session)
      : old_(old), column_(column) {
    const Type& from = old->type;
    const Type& to = column.type;
    // As a file would hold it, so that the FLOAT 0.1 becomes the DOUBLE 0.1.
    const ExprPtr read = from.id == TypeId::kFloat ? MakeCast(old, TypeId::kString) : old;
    value_ = CanCast(read->type, to) ? MakeCast(read, to) : MakeConstant({}, to);
    const std::string* refuses = session.settings.Find(kRefuseLossSetting);
    if (IsStoredAlike(from, to) || (refuses != nullptr && SameName(*refuses, "false"))) return;
    const bool only_spelling_changes = from.is_text() != to.is_text() && to.length == 0;
    const bool widens = from.is_numeric() && to.physical() == Physical::kDouble && from.id < to.id;
    kept_ = only_spelling_changes || widens || !CanCast(to, from)
                ? MakeCall("or", {MakeCall("isnull", {old}), MakeCall("isnotnull", {value_})})
                : MakeCall("<=>", {MakeCast(value_, from), old});
  }

  Vector operator()(const Batch& rows) const {
    const Vector kept = kept_ ? Evaluate(*kept_, rows) : Vector();
    for (size_t row = 0; row < kept.size(); ++row) {
      if (kept.values<int64_t>()[row] != 0) continue;
      std::string text;
      AppendDisplayText(text, Evaluate(*old_, rows), row);
      Fail(ErrorCode::kInvalid,
           "Column '{}' would be {}, which cannot hold the stored value '{:.80}'. To lose such "
           "values, SET {}=false",
           column_.name, column_.type.ToString(), text, kRefuseLossSetting);
    }
    return Evaluate(*value_, rows);
  }

 private:
  ExprPtr old_;
  SqlColumn column_;
  ExprPtr value_;
  ExprPtr kept_;  // Whether a row keeps its value. nullptr if nobody asks.
};

// Makes the columns from `first` up to `end` of the altered table, from a batch of the old ones
// that starts at `old_first`. Returns an empty function if the stored values will do.
std::function<Batch(const Batch&)> Converter(const NewColumns& columns, const SqlTable& after,
                                             size_t first, size_t end, size_t old_first,
                                             size_t old_end, const Context& context) {
  bool needed = end - first < old_end - old_first;
  std::vector<Conversion> conversions;
  for (size_t i = first; i < end; ++i) {
    const Type& type = after.columns[i].type;
    const std::optional<size_t> source = columns[i].source;
    const size_t same_place = old_first + i - first;
    const ExprPtr old = source
                            ? MakeColumn(*source - old_first, context.table->columns[*source].type)
                            : MakeConstant({}, type);
    needed |=
        source ? source != same_place || !IsStoredAlike(old->type, type) : same_place < old_end;
    conversions.emplace_back(old, after.columns[i], context.session);
  }
  if (!needed) return nullptr;
  return [conversions = std::move(conversions)](const Batch& rows) {
    Batch converted{.rows = rows.rows};
    for (const Conversion& conversion : conversions) converted.columns.push_back(conversion(rows));
    return converted;
  };
}

void CommitColumns(SqlTable after, const NewColumns& columns,
                   std::span<const ast::ConstraintDefinition> constraints, Context& context) {
  std::vector<ast::ColumnDefinition> definitions;
  for (const NewColumn& column : columns) definitions.push_back(column.definition);
  after.columns.clear();
  AppendColumns(after, definitions);
  AddConstraints(after, constraints, context.session, context.notices);
  RefitConstraints(after, context.session);

  const SqlTable& before = *context.table;
  const size_t data = after.data_columns().size();
  const size_t old_data = before.data_columns().size();
  if (data == 0) Fail(ErrorCode::kInvalid, "A table needs a column that is no partition column");
  TableChange change{after};
  if (before.is_managed())
    change.convert = Converter(columns, after, 0, data, 0, old_data, context);
  if (const auto convert = Converter(columns, after, data, columns.size(), old_data,
                                     before.columns.size(), context)) {
    change.convert_partition = [&before, convert](const std::vector<Value>& values) {
      std::vector<Value> converted;
      for (const Vector& column : convert(PartitionRows(before, {&values, 1})).columns) {
        converted.push_back(column.Get(0));
      }
      return converted;
    };
  }
  Commit(std::move(change), context);
}

void MoveColumn(NewColumns& columns, size_t from, const ast::alter::ChangeColumn& action,
                Context& context) {
  const SqlTable& table = *context.table;
  const size_t data = table.data_columns().size();
  const size_t before = action.first ? 0 : RequireColumn(table, action.after) + 1;
  if (from >= data || before > data) {
    Fail(ErrorCode::kInvalid, "FIRST and AFTER do not apply to partition columns");
  }
  if (before == from || before == from + 1) return;
  if (table.mapping) {
    Fail(ErrorCode::kInvalid,
         "The mapping must follow the columns. Use REPLACE COLUMNS (...) WITH SERDEPROPERTIES "
         "(...)");
  }
  const NewColumn moved = columns[from];
  columns.erase(columns.begin() + from);
  columns.insert(columns.begin() + (before > from ? before - 1 : before), moved);
  if (ReadsByName(table)) return;
  for (size_t i = 0; i < data; ++i) columns[i].source = i;
  context.notices.emplace_back("As in Hive, the names have moved, but no stored value has");
}

}  // namespace

void Apply(const ast::alter::SetColumns& action, Context& context) {
  const SqlTable& table = *context.table;
  const std::span<const SqlColumn> old = table.data_columns();
  NewColumns added;
  for (const ast::ColumnDefinition& column : action.columns) {
    const size_t source =
        ReadsByName(table)
            ? std::ranges::find(old, column.name.text, &SqlColumn::name) - old.begin()
            : added.size();
    added.push_back({column});
    if (action.replace && source < old.size()) added.back().source = source;
  }
  NewColumns columns = Unchanged(context);
  columns.insert(columns.begin() + old.size(), added.begin(), added.end());
  if (action.replace) columns.erase(columns.begin(), columns.begin() + old.size());

  if (table.mapping && action.serde_properties.empty() && columns.size() != old.size()) {
    Fail(ErrorCode::kInvalid,
         "The mapping must follow the columns. Add WITH SERDEPROPERTIES ('hbase.columns.mapping' = "
         "'...')");
  }
  SqlTable after = table;
  for (const auto& [name, value] : action.serde_properties) {
    after.properties.erase(name);
    after.serde_properties[name] = value;
  }
  CommitColumns(std::move(after), columns, action.constraints, context);
}

void Apply(const ast::alter::ChangeColumn& action, Context& context) {
  SqlTable after = *context.table;
  const size_t position = RequireColumn(after, action.old_name);
  const SqlColumn& old = context.table->columns[position];
  if (position >= after.data_columns().size() && action.column.type.is_nested()) {
    Fail(ErrorCode::kInvalid, "A partition column cannot be {}", action.column.type.ToString());
  }
  NewColumns columns = Unchanged(context);
  columns[position].definition = action.column;
  if (!action.has_comment) columns[position].definition.comment = old.comment;
  if (action.first || !action.after.text.empty()) MoveColumn(columns, position, action, context);
  if (old.name != action.column.name.text) {
    RenameInConstraints(after, old.name, action.column.name.text);
  }
  CommitColumns(std::move(after), columns, action.constraints, context);
}

void Apply(const ast::alter::DropColumn& action, Context& context) {
  const SqlTable& table = *context.table;
  if (action.if_exists &&
      std::ranges::count(table.columns, action.column.text, &SqlColumn::name) == 0) {
    return;
  }
  const size_t position = RequireColumn(table, action.column);
  if (!table.is_managed() || position >= table.data_columns().size()) {
    Fail(ErrorCode::kInvalid, "{}",
         table.is_managed() ? "A partition column cannot be dropped"
                            : "Only a managed table has DROP COLUMN. Use REPLACE COLUMNS");
  }
  NewColumns columns = Unchanged(context);
  columns.erase(columns.begin() + position);
  CommitColumns(table, columns, {}, context);
}

}  // namespace colonnade::alteration
