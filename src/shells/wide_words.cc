#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/readable.h"
#include "cells/wide_table.h"
#include "filters/filter_calls.h"
#include "hbase_shell/command_table.h"
#include "hql/statements/help.h"
#include "shells/words.h"
#include "tables/catalog/catalog.h"

namespace colonnade {
namespace {

// Adds each family, and as `family:qualifier` the columns of the table's first rows.
void AddColumns(const Warehouse& warehouse, const TableName& name,
                std::vector<std::string>& names) {
  constexpr int kSampledCells = 1000;
  const std::shared_ptr<WideTable> table = warehouse.FindWideTable(name);
  if (!table) return;
  for (const FamilySchema& family : table->schema().families) {
    if (!family.dropped) names.push_back(family.name);
  }
  if (!table->schema().enabled) return;
  const auto cursor = table->Scan({});
  for (int left = kSampledCells; const Cell* cell = left > 0 ? cursor->Next() : nullptr; --left) {
    if (!cell->qualifier.empty()) {
      names.push_back(fmt::format("{}:{}", cell->family, cell->qualifier));
    }
  }
}

std::vector<TableName> ReadableTables(const Warehouse& warehouse, const Access& access) {
  std::vector<TableName> tables;
  for (const std::string& database : Readable(warehouse.ListDatabases(), access)) {
    for (const std::string& table : warehouse.ListWideTables(database)) {
      tables.push_back({database, table});
    }
  }
  return tables;
}

std::vector<std::string> FirstArguments(Warehouse& warehouse, const Access& access,
                                        std::string_view command) {
  command = command.substr(0, command.find_first_of("'\""));
  if (absl::StrContains(command, "_namespace")) return Readable(warehouse.ListDatabases(), access);
  std::vector<std::string> names;
  if (absl::StrContains(command, "_snapshot")) {
    std::ranges::transform(hbase::ReadableSnapshots(warehouse, access), std::back_inserter(names),
                           &SnapshotInfo::name);
  } else {
    std::ranges::transform(ReadableTables(warehouse, access), std::back_inserter(names),
                           WideTableLabel);
  }
  return names;
}

}  // namespace

Vocabulary HqlWords(const Warehouse& warehouse, const Access& access, const std::string& database,
                    const Typed& typed) {
  Vocabulary vocabulary;
  vocabulary.AddKeywords(hql::Keywords());
  if (!access.Allows(Right::kRead, database)) return vocabulary;
  for (const std::string& name : warehouse.ListWideTables(database)) {
    vocabulary.names.push_back(name);
    if (typed.Mentions(name)) AddColumns(warehouse, {database, name}, vocabulary.names);
  }
  return vocabulary;
}

Vocabulary HBaseWords(Warehouse& warehouse, const Access& access, const Typed& typed) {
  const std::string_view before = typed.before;
  const std::string_view command =
      absl::StripLeadingAsciiWhitespace(before.substr(before.rfind(';') + 1));
  if (command.find_first_of(" '\"(") == std::string_view::npos || command.starts_with("help")) {
    return {.names = hbase::CommandNames()};
  }
  const auto quotes = std::ranges::count(command, '\'') + std::ranges::count(command, '"');
  if (quotes == 1) return {.names = FirstArguments(warehouse, access, command)};
  const bool in_filter = std::ranges::count(command, '"') % 2 == 1;
  if (quotes % 2 == 0 && !in_filter) {
    return {.names = quotes == 0 && absl::StrContains(command, '=') ? hbase::CommandNames()
                                                                    : hbase::OptionNames()};
  }
  Vocabulary vocabulary;
  for (const TableName& table : ReadableTables(warehouse, access)) {
    if (typed.Mentions(WideTableLabel(table))) AddColumns(warehouse, table, vocabulary.names);
  }
  if (typed.Mentions("FILTER")) {
    for (const std::string& usage : FilterUsages()) {
      vocabulary.names.push_back(usage.substr(0, usage.find('(') + 1));
    }
  }
  return vocabulary;
}

}  // namespace colonnade
