// That what the catalog refers to exists, and has one owner. A mapping may outlive its wide table,
// and a view its tables.

#include <set>

#include "maintenance/check/inspection.h"

namespace colonnade::maintenance {

void CheckCatalog(Inspection& inspection) {
  const Moment& moment = inspection.moment;
  std::vector<std::string> faults;
  const auto require_database = [&](const std::string& database, const std::string& label) {
    if (moment.catalog().databases().contains(database)) return;
    faults.push_back(fmt::format("There is no database `{}` for {}", database, label));
  };

  for (const auto& [name, info] : moment.catalog().databases()) {
    if (const size_t slash = name.rfind('/'); slash != std::string::npos) {
      require_database(name.substr(0, slash), fmt::format("database `{}`", name));
    }
  }
  const std::vector<SpaceId> listed = moment.store().ListSpaces();
  std::set<SpaceId> unowned(listed.begin(), listed.end());
  for (const Moment::Cells& cells : moment.cells()) {
    if (cells.name) require_database(cells.name->database, cells.label);
    for (const SpaceId space : SpacesOf(*cells.schema)) {
      if (unowned.erase(space) > 0) continue;
      faults.push_back(
          fmt::format("Key space {} of {} is missing, or is another's", space, cells.label));
    }
  }
  std::set<TableId> ids;
  for (const Moment::Columns& columns : moment.columns()) {
    require_database(columns.table->name.database, columns.label);
    if (ids.insert(columns.table->id).second) continue;
    faults.push_back(fmt::format("The id of {} is another's", columns.label));
  }
  if (!faults.empty()) inspection.Lost("the catalog", SomeOf(faults), "Restore a backup");
}

}  // namespace colonnade::maintenance
