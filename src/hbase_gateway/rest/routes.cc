#include "hbase_gateway/rest/routes.h"

#include "absl/strings/str_split.h"
#include "hbase_gateway/rest/resources.h"

namespace colonnade::hbase {
namespace {

struct Route {
  const char* name;
  void (*serve)(const rest::Request&);
};

Route RouteOf(const rest::Request& request) {
  if (request.table.empty()) return {"tables", rest::ServeTableList};
  if (request.table == "version") return {"version", rest::ServeVersion};
  if (request.table == "namespaces") return {"namespaces", rest::ServeNamespaces};
  const std::string_view part = request.path.size() > 1 ? request.path[1] : "";
  if (part == "schema") return {"schema", rest::ServeSchema};
  if (part == "exists") return {"exists", rest::ServeExists};
  if (part == "regions") return {"regions", rest::ServeRegions};
  if (part == "scanner") return {"scanner", rest::ServeScanner};
  if (part == "multiget") return {"multiget", rest::GetManyRows};
  if (part.empty()) throw rest::Refusal(404, "Name a row, or schema, after the table");
  if (request.IsWrite()) return {"put", rest::PutRows};
  if (request.Is("DELETE")) return {"delete", rest::DeleteRow};
  return {"get", rest::GetRows};
}

int StatusOf(const Error& error) {
  if (const auto* refusal = dynamic_cast<const rest::Refusal*>(&error)) return refusal->status();
  // Clients would try a server's fault again.
  return error.code() == ErrorCode::kUnsupported ? 400 : net::HttpStatusOf(error.code());
}

}  // namespace

void AnswerRest(Client& client, net::HttpExchange& exchange) {
  std::string_view path = exchange.path();
  if (path.starts_with('/')) path.remove_prefix(1);
  if (path.ends_with('/')) path.remove_suffix(1);
  rest::Request request{client, exchange, absl::StrSplit(path, '/'), exchange.query()};
  try {
    request.table = rest::Decode(request.path.front());
    const Route route = RouteOf(request);
    client.Measure(route.name, [&] { route.serve(request); });
  } catch (const Error& error) {
    exchange.Respond(StatusOf(error), "text/plain", fmt::format("{}\r\n", error.what()));
  }
}

}  // namespace colonnade::hbase
