#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/strip.h"
#include "base/version.h"
#include "hbase_gateway/rest/resources.h"
#include "hbase_rules/families.h"
#include "tables/wide/wide_name.h"

namespace colonnade::hbase::rest {
namespace {

Json Listing(const std::vector<TableName>& tables, bool with_namespace) {
  Json names = Json::array();
  for (const TableName& table : tables) {
    names.push_back({{"name", with_namespace ? WideTableLabel(table) : table.name}});
  }
  return {{"table", names}};
}

// With `replace`, the families that `body` leaves out are dropped.
void ApplySchema(const JsonPlace& body, bool replace, TableSchema& schema) {
  std::vector<std::string> names;
  for (const JsonPlace& given : Items(body, "ColumnSchema")) {
    const JsonPlace name = Member(given, "name");
    if (!name) Fail(ErrorCode::kInvalid, "Each ColumnSchema needs a name");
    FamilySchema& family = FindOrAddFamily(names.emplace_back(name.Spelling()), schema);
    ResetFamilyOptions(family);
    for (const auto& [key, value] : given.Members()) {
      SetFamilyOption(std::string(absl::StripPrefix(key, "@")), value.Spelling(), family);
    }
  }
  for (FamilySchema& family : schema.families) {
    family.dropped |= replace && std::ranges::count(names, family.name) == 0;
  }
}

Json SchemaJson(const TableName& name, const TableSchema& schema) {
  Json families = Json::array();
  for (const FamilySchema& family : LiveFamilies(schema)) {
    families.emplace_back(FamilyOptionsOf(family))["name"] = family.name;
  }
  return {{"name", WideTableLabel(name)}, {"ColumnSchema", families}, {"IS_META", "false"}};
}

}  // namespace

void ServeTableList(const Request& request) {
  request.RequireMethod(request.Is("GET"));
  request.Respond(Listing(request.client.admin().Tables(), /*with_namespace=*/true));
}

void ServeVersion(const Request& request) {
  request.RequireMethod(request.Is("GET"));
  const std::string version = fmt::format("Colonnade {}", Version());
  request.Respond(request.path.back() == "cluster" ? Json{{"Version", version}}
                                                   : Json{{"Server", version}, {"REST", "0.0.3"}});
}

void ServeNamespaces(const Request& request) {
  const Admin admin = request.client.admin();
  if (request.path.size() == 1) {
    request.RequireMethod(request.Is("GET"));
    return request.Respond(Json{{"Namespace", admin.Namespaces()}});
  }
  const std::string name = Decode(request.path[1]);
  if (request.path.size() > 2) {
    if (request.path.size() > 3 || request.path[2] != "tables") throw Refusal(404, "Not found");
    request.RequireMethod(request.Is("GET"));
    request.Respond(Listing(admin.Tables(name), /*with_namespace=*/false));
  } else if (request.Is("POST")) {
    admin.CreateNamespace(name);
    request.Respond(201);
  } else if (request.Is("DELETE")) {
    admin.DropNamespace(name);
    request.Respond(200);
  } else {
    request.RequireMethod(request.Is("GET"));
    admin.RequireNamespace(name);
    request.Respond(Json{{"properties", Json::object()}});
  }
}

void ServeSchema(const Request& request) {
  const Admin admin = request.client.admin();
  const TableName name = ParseWideName(request.table);
  if (request.IsWrite()) {
    const JsonInput body = request.ReadJson();
    const bool replace = request.Is("PUT");
    const auto edit = [&](TableSchema& schema) { ApplySchema(body.root(), replace, schema); };
    const bool exists = admin.Exists(name);
    exists ? admin.Alter(name, edit) : admin.Create(name, edit);
    request.Respond(exists && !replace ? 200 : 201);
  } else if (request.Is("DELETE")) {
    if (admin.Find(name)->schema().enabled) admin.SetEnabled(name, false);
    admin.Drop(name);
    request.Respond(200);
  } else {
    request.RequireMethod(request.Is("GET"));
    request.Respond(SchemaJson(name, admin.Find(name)->schema()));
  }
}

void ServeExists(const Request& request) {
  request.RequireMethod(request.Is("GET"));
  request.client.admin().Find(ParseWideName(request.table));
  request.Respond(200);
}

void ServeRegions(const Request& request) {
  request.RequireMethod(request.Is("GET"));
  const TableName name = ParseWideName(request.table);
  request.client.admin().Find(name);
  const Json region = {{"name", RegionName(name)},
                       {"id", kRegionId},
                       {"startKey", ""},
                       {"endKey", ""},
                       {"location", kRegionHost}};
  request.Respond(Json{{"name", WideTableLabel(name)}, {"Region", Json::array({region})}});
}

}  // namespace colonnade::hbase::rest
