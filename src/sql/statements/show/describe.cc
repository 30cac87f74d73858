#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "expr/functions.h"
#include "sql/parse/statement_error.h"
#include "sql/statements/constraints.h"
#include "sql/statements/define/define_table.h"
#include "sql/statements/partition_spec.h"
#include "sql/statements/statements.h"
#include "tables/catalog/catalog.h"

namespace colonnade::statements {
namespace {

// DESCRIBE's three columns. Clients tell a heading from a column by its NULLs.
class Description {
 public:
  using Cell = std::optional<std::string_view>;

  void Add(Cell name, Cell type = {}, Cell comment = {}) {
    const std::array cells = {name, type, comment};
    for (size_t i = 0; i < cells.size(); ++i) {
      cells[i] ? columns_[i].Append(*cells[i]) : columns_[i].AppendNull();
    }
  }

  void AddHeading(std::string_view heading) {
    Add("");
    Add(heading);
  }

  void AddTitles() { Add("# col_name", "data_type", "comment"); }

  void AddColumns(std::span<const SqlColumn> columns) {
    for (const SqlColumn& column : columns)
      Add(column.name, column.type.ToString(), column.comment);
  }

  void AddProperties(std::string_view label, const ast::Properties& properties) {
    if (!properties.empty()) Add(label);
    for (const auto& [name, value] : properties) Add("", name, value);
  }

  Result Finish() {
    Batch rows{.rows = columns_.front().size()};
    for (VectorBuilder& column : columns_) rows.columns.push_back(column.Finish());
    return {.columns = {{"col_name", TypeId::kString},
                        {"data_type", TypeId::kString},
                        {"comment", TypeId::kString}},
            .rows = StreamOf(std::move(rows))};
  }

 private:
  std::array<VectorBuilder, 3> columns_ = {VectorBuilder(TypeId::kString),
                                           VectorBuilder(TypeId::kString),
                                           VectorBuilder(TypeId::kString)};
};

using Facts = std::vector<std::pair<std::string_view, std::string>>;

std::string KindOfTable(const SqlTable& table) {
  if (table.view) return table.view->materialized ? "MATERIALIZED_VIEW" : "VIRTUAL_VIEW";
  if (table.attached) return "TABLESPACE_TABLE";
  return table.external ? "EXTERNAL_TABLE" : "MANAGED_TABLE";
}

// Those that are empty are left out.
Facts FactsOf(const SqlTable& table, const std::optional<PartitionEntry>& partition) {
  std::filesystem::path location = table.location;
  if (partition && !location.empty()) {
    location /=
        partition->location.empty() ? PartitionName(table, partition->values) : partition->location;
  }
  Facts facts = {{"Database", table.name.database},
                 {"Table", table.name.name},
                 {"Partition Value", partition ? PartitionName(table, partition->values) : ""},
                 {"Table Type", KindOfTable(table)},
                 {"Temporary", table.session != 0 ? "Yes" : ""},
                 {"Location", location.string()},
                 {"Wide Table", table.mapping ? WideTableLabel(table.mapping->wide_table) : ""},
                 {"SerDe Library", table.serde},
                 {"Stored As", table.stored_as},
                 {"Original Query", table.view ? table.view->query : ""}};
  std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
  return facts;
}

std::string InBraces(const ast::Properties& properties) {
  std::vector<std::string> entries;
  for (const auto& [name, value] : properties) entries.push_back(name + "=" + value);
  return fmt::format("{{{}}}", fmt::join(entries, ", "));
}

void AddDetails(Description& out, const ast::Describe& describe, const SqlTable& table,
                const std::optional<PartitionEntry>& partition, const SessionState& session) {
  const std::string title =
      fmt::format("Detailed {} Information", partition ? "Partition" : "Table");
  const ast::Properties properties = PropertiesOf(table, session);
  if (describe.detail == ast::Describe::Detail::kExtended) {
    std::string text;
    for (const auto& [label, value] : FactsOf(table, partition)) {
      text += fmt::format("{}:{}, ", label, value);
    }
    out.Add("");
    out.Add(title, fmt::format("Table({}parameters:{})", text, InBraces(properties)), "");
  } else {
    out.AddHeading("# " + title);
    for (const auto& [label, value] : FactsOf(table, partition)) {
      out.Add(fmt::format("{}:", label), value);
    }
    out.AddProperties("Table Parameters:", properties);
    out.AddProperties("Storage Desc Params:", table.serde_properties);
  }
  if (!table.constraints.empty()) out.AddHeading("# Constraints");
  for (const Constraint& constraint : table.constraints) {
    out.Add(fmt::to_string(fmt::join(constraint.columns, ", ")), ConstraintText(constraint));
  }
}

// A column, or a field within it. A struct is described by its fields.
void AddColumnPath(Description& out, const SqlTable& table, std::span<const ast::Name> path) {
  SqlColumn column = table.columns[RequireColumn(table, path.front())];
  for (const ast::Name& name : path.subspan(1)) {
    const std::span<const Field> fields =
        column.type.id == TypeId::kStruct ? *column.type.fields : std::span<const Field>();
    const auto field = std::ranges::find(fields, name.text, &Field::name);
    if (field == fields.end()) {
      FailAt(name.offset, ErrorCode::kNotFound, "'{}' has no field '{}'", column.name, name.text);
    }
    column = SqlColumn{field->name, field->type};
  }
  if (column.type.id != TypeId::kStruct) {
    out.AddColumns({&column, 1});
    return;
  }
  for (const Field& field : *column.type.fields) out.Add(field.name, field.type.ToString(), "");
}

std::optional<PartitionEntry> DescribedPartition(const ast::Describe& describe,
                                                 const SqlTable& table,
                                                 const SessionState& session) {
  if (describe.partition.empty()) return std::nullopt;
  const auto values = PartitionSpec(describe.partition, table, session.analysis_context()).Whole();
  for (PartitionEntry& partition : session.warehouse.ListPartitions(table)) {
    if (partition.values == values) return std::move(partition);
  }
  FailAt(describe.partition.front().column.offset, ErrorCode::kNotFound,
         "Table '{}' has no such partition", table.name.name);
}

}  // namespace

Result Run(const ast::Describe& describe, SessionState& session) {
  const auto table = session.names().RequireTable(describe.table);
  const std::optional<PartitionEntry> partition = DescribedPartition(describe, *table, session);
  Description out;
  if (!describe.column.empty()) {
    AddColumnPath(out, *table, describe.column);
    return out.Finish();
  }
  const bool formatted = describe.detail == ast::Describe::Detail::kFormatted;
  if (formatted) out.AddTitles();
  out.AddColumns(formatted ? table->data_columns() : std::span(table->columns));
  if (table->partition_columns > 0) {
    out.AddHeading("# Partition Information");
    out.AddTitles();
    out.AddColumns(std::span(table->columns).last(table->partition_columns));
  }
  if (describe.detail != ast::Describe::Detail::kPlain) {
    AddDetails(out, describe, *table, partition, session);
  }
  return out.Finish();
}

Result Run(const ast::DescribeDatabase& describe, SessionState& session) {
  const std::string name = session.names().RequireDatabase(describe.database);
  const DatabaseInfo info = session.warehouse.DescribeDatabase(name);
  std::vector<std::string> titles = {"db_name",         "comment",    "location",
                                     "managedlocation", "owner_name", "owner_type"};
  std::vector<std::string> cells = {name, info.comment, "", "", "", ""};
  if (describe.extended) {
    titles.emplace_back("parameters");
    cells.push_back(info.properties.empty() ? "" : InBraces(info.properties));
  }
  return TextResult(titles, cells);
}

Result Run(const ast::DescribeFunction& describe, SessionState& session) {
  const auto& [name, offset] = describe.function;
  if (const Macro* macro = session.names().FindMacro(name)) {
    std::vector<std::string> parameters;
    for (const Field& parameter : macro->parameters) {
      parameters.push_back(parameter.name + " " + parameter.type.ToString());
    }
    return TextResult({"tab_name"}, {fmt::format("{}({}) - A temporary macro", name,
                                                 fmt::join(parameters, ", "))});
  }
  return TextResult({"tab_name"}, At(offset, [&] {
                      return DescribeFunction(describe.function.text, describe.extended);
                    }));
}

}  // namespace colonnade::statements
