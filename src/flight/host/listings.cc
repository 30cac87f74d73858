#include "flight/host/listings.h"

#include <absl/strings/str_split.h>

#include <algorithm>

#include "hiveserver2/metadata.h"
#include "types/text.h"

namespace colonnade::flight {
namespace {

// `headings` names the first columns, with `-` for one that is left out.
std::vector<Record> RecordsOf(const Result& listing, std::string_view headings) {
  const std::vector<std::string> names = absl::StrSplit(headings, ' ');
  std::vector<Record> records;
  while (const std::optional<Batch> batch = listing.Next()) {
    for (size_t row = 0; row < batch->rows; ++row) {
      Record& record = records.emplace_back();
      for (size_t i = 0; i < names.size(); ++i) {
        if (names[i] == "-" || batch->columns[i].IsNull(row)) continue;
        AppendDisplayText(record[names[i]], batch->columns[i], row);
      }
    }
  }
  return records;
}

}  // namespace

// To Hive an empty pattern matches every name, and here none.

std::vector<Record> DatabaseRecords(const NameLookup& names, const Pattern& databases) {
  if (databases == "") return {};
  return RecordsOf(hive::metadata::Schemas(names, databases.value_or("")), "db_schema_name");
}

std::vector<Record> TableRecords(const NameLookup& names, const Pattern& databases,
                                 const Pattern& tables, const std::vector<std::string>& kinds) {
  if (databases == "" || tables == "") return {};
  return RecordsOf(
      hive::metadata::Tables(names, {databases.value_or(""), tables.value_or("")}, kinds),
      "- db_schema_name table_name table_type");
}

std::vector<Record> TypeRecords() {
  std::vector<Record> types =
      RecordsOf(hive::metadata::TypeInfo(),
                "type_name data_type column_size - - - nullable case_sensitive searchable "
                "unsigned_attribute fixed_prec_scale auto_increment - minimum_scale maximum_scale "
                "- - num_prec_radix");
  for (Record& type : types) type["sql_data_type"] = type["data_type"];
  std::ranges::sort(types, {}, [](const Record& type) {
    return std::pair(std::stoi(type.at("data_type")), type.at("type_name"));
  });
  return types;
}

std::vector<Record> PrimaryKeyRecords(const NameLookup& names, const std::string& database,
                                      const std::string& table) {
  return RecordsOf(hive::metadata::PrimaryKeys(names, database, table),
                   "- db_schema_name table_name column_name key_sequence key_name");
}

}  // namespace colonnade::flight
