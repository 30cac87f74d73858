#include "load/import_target.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/error.h"
#include "types/type_parser.h"

namespace colonnade {
namespace {

constexpr std::string_view kFamily = "d";
constexpr std::string_view kJoinedKeyName = "row_key";
// Lists the parts of a joined key, so that later imports build it the same way.
const char* const kKeyPartsProperty = "colonnade.import.key";

template <typename Columns>
std::string ListNames(const Columns& columns) {
  const auto name_of = [](const auto& column) -> std::string_view { return column.name; };
  return fmt::format("{}", fmt::join(std::views::transform(columns, name_of), ", "));
}

Field ParseTypeChoice(std::string_view choice) {
  const size_t equals = choice.rfind('=');
  try {
    return {ColumnNameOf(choice.substr(0, equals)), ParseTypeName(choice.substr(equals + 1))};
  } catch (const Error& error) {
    Fail(error.code(), "--type takes COLUMN=TYPE, such as price=decimal(10,2), and not {}. {}",
         QuoteExcerpt(choice), error.what());
  }
}

size_t RequireColumn(const std::vector<SurveyedColumn>& columns, std::string_view heading,
                     std::string_view option) {
  const auto found = std::ranges::find(columns, ColumnNameOf(heading), &SurveyedColumn::name);
  if (found == columns.end()) {
    Fail(ErrorCode::kInvalid, "{} needs the column {}, but the file's columns are {}. {}", option,
         QuoteExcerpt(heading), ListNames(columns), kTitleAdvice);
  }
  return found - columns.begin();
}

std::vector<std::string> KeyNames(const ImportOptions& options) {
  std::vector<std::string> names;
  names.reserve(options.key.size());
  for (const std::string& heading : options.key) names.push_back(ColumnNameOf(heading));
  return names;
}

void AddKey(ImportTarget& target, const ImportOptions& options,
            const std::vector<SurveyedColumn>& columns) {
  SqlTable& table = target.table;
  std::vector<size_t> parts;
  for (const std::string& heading : options.key) {
    parts.push_back(RequireColumn(columns, heading, "--key"));
    // An instant is spelt in the process's zone, so the same row could get two keys.
    Type& type = table.columns[parts.back()].type;
    if (target.sources[parts.back()].surveyed && type.id == TypeId::kTimestampLocal) {
      type = TypeId::kString;
    }
  }
  if (parts.size() == 1) {
    target.key_column = parts.front();
    // The spelling of a key is its identity, and 1.1 and 1.10 would be one number.
    Type& type = table.columns[parts.front()].type;
    if (target.sources[parts.front()].surveyed && type.is_numeric() && !type.is_integer()) {
      type = TypeId::kString;
    }
  } else {
    if (std::ranges::count(columns, kJoinedKeyName, &SurveyedColumn::name) > 0) {
      Fail(ErrorCode::kInvalid, "A key of several columns is named {}, as is a column of the file",
           kJoinedKeyName);
    }
    target.key_column = table.columns.size();
    target.key_parts = std::move(parts);
    target.sources.emplace_back();
    table.columns.push_back({std::string(kJoinedKeyName), TypeId::kString});
    table.properties[kKeyPartsProperty] = fmt::format("{}", fmt::join(KeyNames(options), ","));
  }

  std::vector<std::string> entries;
  for (const SqlColumn& column : table.columns) {
    entries.push_back(
        entries.size() == target.key_column ? ":key" : fmt::format("{}:{}", kFamily, column.name));
  }
  table.serde_properties["hbase.columns.mapping"] = fmt::format("{}", fmt::join(entries, ","));
  table.mapping = ParseMapping(table);
}

// A NULL would delete their cells, so these columns are not written at all.
void DropAbsentColumns(ImportTarget& target) {
  std::vector<ColumnMapping>& mappings = target.table.mapping->columns;
  for (std::ptrdiff_t i = std::ssize(mappings) - 1; i >= 0; --i) {
    if (!target.sources[i].name.empty() || mappings[i].kind == ColumnMapping::Kind::kKey) continue;
    mappings.erase(mappings.begin() + i);
    target.table.columns.erase(target.table.columns.begin() + i);
    target.sources.erase(target.sources.begin() + i);
  }
}

void FindKey(ImportTarget& target, const ImportOptions& options,
             const std::vector<SurveyedColumn>& columns) {
  const SqlTable& table = target.table;
  const std::vector<ColumnMapping>& mappings = table.mapping->columns;
  target.key_column = std::ranges::find(mappings, ColumnMapping::Kind::kKey, &ColumnMapping::kind) -
                      mappings.begin();

  const auto joined = table.properties.find(kKeyPartsProperty);
  const bool joins = joined != table.properties.end() &&
                     (target.sources[*target.key_column].name.empty() || options.key.size() > 1);
  std::vector<std::string> key = {ColumnNameOf(table.columns[*target.key_column].name)};
  if (joins) key = absl::StrSplit(joined->second, ',');
  if (!options.key.empty() && KeyNames(options) != key) {
    Fail(ErrorCode::kInvalid, "The key of table {} is {}, not {}", table.name.name,
         fmt::join(key, ","), fmt::join(options.key, ","));
  }
  for (const std::string& name : key) {
    RequireColumn(columns, name, fmt::format("The key of table {}", table.name.name));
    const auto source = std::ranges::find(target.sources, name, &ImportTarget::Source::name);
    if (joins) target.key_parts.push_back(source - target.sources.begin());
  }
}

void RequireCells(const ImportTarget& target, const std::vector<SurveyedColumn>& columns) {
  if (target.key_column && target.key_parts.empty() && columns.size() == 1) {
    Fail(ErrorCode::kInvalid, "The file has only the key, and a wide row needs at least one cell");
  }
}

}  // namespace

TableName ParseTableName(const std::string& text) {
  const std::vector<std::string> parts = absl::StrSplit(absl::AsciiStrToLower(text), '.');
  const auto is_name = [](const std::string& part) {
    return !part.empty() &&
           std::ranges::all_of(part, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
  };
  if (parts.size() > 2 || !std::ranges::all_of(parts, is_name)) {
    Fail(ErrorCode::kInvalid,
         "--table takes NAME or DATABASE.NAME, of letters, digits and _, not {}",
         QuoteExcerpt(text));
  }
  return {parts.size() == 2 ? parts.front() : std::string(kDefaultDatabase), parts.back()};
}

std::optional<Type> ChosenType(const ImportOptions& options, const std::string& column) {
  for (const std::string& text : options.types) {
    if (const Field choice = ParseTypeChoice(text); choice.name == column) return choice.type;
  }
  return options.all_strings ? std::optional<Type>(TypeId::kString) : std::nullopt;
}

ImportTarget PlanNewTable(const ImportOptions& options,
                          const std::vector<SurveyedColumn>& columns) {
  if (columns.empty()) Fail(ErrorCode::kInvalid, "The file has no columns to make a table of");
  for (const std::string& text : options.types) {
    RequireColumn(columns, ParseTypeChoice(text).name, "--type");
  }
  ImportTarget target{.table = {.name = ParseTableName(options.table), .comment = options.comment}};
  for (const SurveyedColumn& column : columns) {
    const std::optional<Type> chosen = ChosenType(options, column.name);
    target.table.columns.push_back({column.name, chosen.value_or(column.type)});
    target.sources.push_back({column.name, column.inferred});
  }
  if (!options.key.empty()) AddKey(target, options, columns);
  RequireCells(target, columns);
  return target;
}

ImportTarget PlanExistingTable(const ImportOptions& options,
                               const std::vector<SurveyedColumn>& columns, const SqlTable& table) {
  absl::flat_hash_map<std::string, size_t> positions;
  // An exact name wins over one that only becomes the same, as `a-b` does beside `a_b`.
  for (size_t i = 0; i < table.columns.size(); ++i) positions.emplace(table.columns[i].name, i);
  for (size_t i = 0; i < table.columns.size(); ++i) {
    positions.emplace(ColumnNameOf(table.columns[i].name), i);
  }

  ImportTarget target{.table = table};
  target.sources.resize(table.columns.size());
  for (const SurveyedColumn& column : columns) {
    const auto found = positions.find(column.name);
    if (found == positions.end()) {
      Fail(ErrorCode::kInvalid,
           "Table {} has no column {}. Its columns are {}. If the file has no header, use "
           "--no-header. {}",
           table.name.name, QuoteExcerpt(column.name), ListNames(table.columns), kTitleAdvice);
    }
    target.sources[found->second].name = column.name;
    const Type& type = table.columns[found->second].type;
    if (ChosenType(options, column.name).value_or(type) != type) {
      Fail(ErrorCode::kInvalid, "Column {} of table {} is {}. Only a new table takes other types",
           column.name, table.name.name, type.ToString());
    }
  }
  if (table.mapping) {
    DropAbsentColumns(target);
    FindKey(target, options, columns);
  } else if (!options.key.empty()) {
    Fail(ErrorCode::kInvalid,
         "Table {} has no row key. Leave out --key to add rows to it, or name a new table",
         table.name.name);
  }
  RequireCells(target, columns);
  return target;
}

}  // namespace colonnade
