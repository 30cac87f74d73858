#pragma once

// Flight SQL's listings are JDBC's, which Hive's clients get too, under other names.

#include <string>
#include <vector>

#include "flight/bridge.h"
#include "sql/analyse/name_lookup.h"

namespace colonnade::flight {

std::vector<Record> DatabaseRecords(const NameLookup& names, const Pattern& databases);
std::vector<Record> TableRecords(const NameLookup& names, const Pattern& databases,
                                 const Pattern& tables, const std::vector<std::string>& kinds);
std::vector<Record> TypeRecords();
std::vector<Record> PrimaryKeyRecords(const NameLookup& names, const std::string& database,
                                      const std::string& table);

}  // namespace colonnade::flight
