// What an INSERT means: which values go to which columns.

#include "sql/statements/write/insertion.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "expr/functions.h"
#include "sql/parse/statement_error.h"
#include "sql/statements/constraints.h"
#include "sql/statements/partition_spec.h"
#include "types/cast.h"

namespace colonnade {
namespace {

// The positions of the columns that the query fills, in the query's order.
std::vector<size_t> TargetColumns(const ast::Insert& insert, const SqlTable& table,
                                  const PartitionSpec& partition) {
  const size_t data_columns = table.data_columns().size();
  std::vector<size_t> targets = NamedColumns(table, insert.columns);
  for (size_t i = insert.columns.empty() ? 0 : data_columns; i < table.columns.size(); ++i) {
    const bool is_static = i >= data_columns && partition.values()[i - data_columns];
    const bool is_named = i >= data_columns && std::ranges::count(targets, i) > 0;
    if (is_static && is_named) {
      FailAt(insert.columns.front().offset, ErrorCode::kInvalid, "Column '{}' is given two values",
             table.columns[i].name);
    }
    // Dynamic partition columns come last, unless the list places them.
    if (!is_static && !is_named) targets.push_back(i);
  }
  return targets;
}

// The VALUES that `query` is, apart from parentheses, or nullptr.
const ast::Values* ValuesOf(const ast::Query& query) {
  const auto* compound = std::get_if<ast::Compound>(&query.body);
  return compound != nullptr && compound->operations.empty()
             ? ValuesOf(*compound->first)
             : std::get_if<ast::Values>(&query.body);
}

// Puts its column's default where `values` says DEFAULT, which `plan` has as NULL.
void FillDefaults(const ast::Values& values, PlanPtr& plan, const SqlTable& table,
                  std::span<const size_t> targets, const SessionState& session) {
  for (size_t i = 0; i < targets.size(); ++i) {
    std::vector<uint32_t> asking;
    for (uint32_t row = 0; row < values.rows(); ++row) {
      const ast::Values::Cell& cell = values.cells[row * targets.size() + i];
      if (cell.kind == ast::Values::Cell::Kind::kDefault) asking.push_back(row);
    }
    if (asking.empty()) continue;
    const auto patched = std::make_shared<Plan>(*plan);
    auto* step = std::get_if<ValuesStep>(&patched->step);
    if (step == nullptr) FailUnsupported(values.offset, "DEFAULT in VALUES with ORDER BY or LIMIT");
    std::vector<uint32_t> picked(values.rows());
    std::iota(picked.begin(), picked.end(), 0);
    for (size_t n = 0; n < asking.size(); ++n) picked[asking[n]] = values.rows() + n;
    Vector& column = step->rows.columns[i];
    const ExprPtr fallback = DefaultValue(table, targets[i], session);
    column = Vector::Concat(std::vector{column, Evaluate(*fallback, {.rows = asking.size()})})
                 .Take(picked);
    plan = patched;
  }
}

AnalysedInsert AnalyseExport(const ast::Directory& directory, const ast::Query& query,
                             const AnalysisContext& context) {
  AnalysedQuery source = AnalyseQuery(query, context);
  SqlTable shape{.name = {"directory", directory.path.text}, .location = directory.path.text};
  SetFileFormat(shape, directory.format);
  std::vector<ExprPtr> columns;
  for (const auto& [name, type] : source.columns) {
    shape.columns.push_back({name, type.id == TypeId::kVoid ? TypeId::kString : type});
    columns.push_back(MakeCast(MakeColumn(columns.size(), type), shape.columns.back().type));
  }
  return {std::make_shared<const SqlTable>(std::move(shape)),
          {.overwrite = true},
          {std::move(source.query), std::move(columns)}};
}

}  // namespace

AnalysedInsert AnalyseInsert(const ast::Insert& insert, const SessionState& session,
                             std::shared_ptr<const SqlTable> copy) {
  const AnalysisContext context = ContextWith(session.names().WithTarget(std::move(copy)), session);
  if (insert.directory) return AnalyseExport(*insert.directory, insert.query, context);
  const std::shared_ptr<const SqlTable> table = RequireWritable(insert.table, session);
  const PartitionSpec partition(insert.partition, *table, context);
  const std::vector<size_t> targets = TargetColumns(insert, *table, partition);
  std::vector<Type> types;
  types.reserve(targets.size());
  for (const size_t target : targets) types.push_back(table->columns[target].type);
  AnalysedQuery source = AnalyseQuery(insert.query, context, types);
  RequireValueCount(source.columns.size(), *table, targets, insert.query.offset);
  if (const ast::Values* values = ValuesOf(insert.query)) {
    FillDefaults(*values, source.query.root, *table, targets, session);
  }

  std::vector<ExprPtr> columns(table->columns.size());
  for (ColumnId i = 0; i < targets.size(); ++i) {
    columns[targets[i]] = At(insert.query.offset, [&] {
      return StoredValue(MakeColumn(i, source.columns[i].type), *table, targets[i]);
    });
  }
  const size_t data_columns = table->data_columns().size();
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i]) continue;
    columns[i] = i < data_columns ? DefaultValue(*table, i, session)
                                  : MakeConstant(partition.values()[i - data_columns].value(),
                                                 table->columns[i].type);
  }
  return {table,
          {.overwrite = insert.overwrite, .partition = partition.Whole()},
          {std::move(source.query), std::move(columns)}};
}

AnalysisContext ContextWith(NameLookup names, const SessionState& session) {
  const AnalysisContext own = session.analysis_context();
  return {std::move(names), own.group_by_position, own.order_by_position};
}

std::shared_ptr<const SqlTable> RequireWritable(const ast::TableName& name,
                                                const SessionState& session) {
  std::shared_ptr<const SqlTable> table = session.names().RequireTable(name, Right::kWrite);
  if (table->view) {
    FailAt(name.table.offset, ErrorCode::kInvalid,
           "'{}' is a view, which holds no rows. Write to the table that it reads",
           table->name.name);
  }
  return table;
}

void RequireSameTable(const SqlTable& before, const SqlTable& now) {
  if (before.id == now.id && before.revision == now.revision) return;
  Fail(ErrorCode::kConflict, "Table '{}' was changed meanwhile. Run the statement again",
       before.name.name);
}

std::vector<size_t> NamedColumns(const SqlTable& table, std::span<const ast::Name> names) {
  std::vector<size_t> columns;
  std::vector<bool> named(table.columns.size());
  for (const ast::Name& name : names) {
    columns.push_back(RequireColumn(table, name));
    if (named[columns.back()]) {
      FailAt(name.offset, ErrorCode::kInvalid, "Column '{}' is given two values", name.text);
    }
    named[columns.back()] = true;
  }
  return columns;
}

void RequireValueCount(size_t given, const SqlTable& table, std::span<const size_t> targets,
                       size_t offset) {
  if (given == targets.size()) return;
  std::vector<std::string_view> names;
  names.reserve(targets.size());
  for (const size_t target : targets) names.emplace_back(table.columns[target].name);
  FailAt(offset, ErrorCode::kInvalid, "Each row has {} value{}, but table '{}' needs {}: {:.500}",
         given, given == 1 ? "" : "s", table.name.name, targets.size(),
         fmt::to_string(fmt::join(names, ", ")));
}

std::vector<Field> FieldsOf(std::span<const SqlColumn> columns) {
  std::vector<Field> fields;
  for (const SqlColumn& column : columns) fields.push_back({column.name, column.type});
  return fields;
}

void SetFileFormat(SqlTable& table, const ast::FileFormat& format) {
  table.stored_as = format.stored_as;
  table.serde = format.serde;
  table.serde_properties = format.serde_properties;
}

ExprPtr StoredValue(ExprPtr value, const SqlTable& table, size_t column) {
  const Type& type = table.columns[column].type;
  if (!CanCast(value->type, type)) {
    Fail(ErrorCode::kInvalid, "Column '{}' is {}, and a value of type {} cannot become that",
         table.columns[column].name, type.ToString(), value->type.ToString());
  }
  value = MakeCast(std::move(value), type);
  if (column < table.data_columns().size() || !type.is_text()) return value;
  // Hive has one partition for both NULL and the empty string.
  const ExprPtr is_empty = MakeCall("=", {value, MakeConstant(std::string(), type)});
  return MakeCast(MakeCall("case", {is_empty, MakeConstant({}, type), value}), type);
}

}  // namespace colonnade
