#include <absl/strings/str_join.h>

#include "http_api/fields.h"
#include "http_api/replies.h"
#include "http_api/routes.h"
#include "service/gate.h"

namespace colonnade::http_api {
namespace {

Json Identity(Gate& gate, const std::optional<Access>& access) {
  std::vector<std::string> grants;
  for (const Access shown = access.value_or(Access{.grants = {}});
       const auto& [database, right] : shown.grants) {
    grants.push_back(fmt::format("{}:\"{}\"", Json(database).text(),
                                 kRightNames.at(static_cast<size_t>(right))));
  }
  return Json::Object({{"loginRequired", gate.NeedsPasswords()},
                       {"loggedIn", access.has_value()},
                       {"user", access ? access->user : ""},
                       {"grants", Json::Verbatim("{" + absl::StrJoin(grants, ",") + "}")}});
}

void GetIdentity(Service& service, const HttpCall& call) {
  std::optional<Access> access = service.browsers().Resume(call.http);
  try {
    if (!access) access = service.LogIn(call.http.connection(), call.http.BasicCredentials());
  } catch (const Error&) {
    // That is the answer.
  }
  Reply(call, Identity(service.gate(), access));
}

void LogIn(Service& service, const HttpCall& call) {
  constexpr size_t kMaxCredentialsBytes = 16 << 10;
  const Fields fields(call.http.ReadBody(kMaxCredentialsBytes), {"user", "password"});
  const auto [access, cookie] = service.browsers().LogIn(
      call.http, {fields.RequiredText("user"), fields.RequiredText("password")});
  Reply(call, Identity(service.gate(), access), cookie);
}

void LogOut(Service& service, const HttpCall& call) {
  ReplyDone(call, service.browsers().LogOut(call.http));
}

}  // namespace

void AddLoginRoutes(Router& router, Service& service) {
  const auto add = [&](std::string_view method, auto* handler) {
    router.Add(method, "/api/v1/login", {.open_to_anyone = true},
               [&service, handler](const HttpCall& call) {
                 Gate::RefuseOtherSites(call.http);
                 if (!service.gate().NeedsPasswords()) service.gate().RefuseOtherHosts(call.http);
                 handler(service, call);
               });
  };
  add("GET", GetIdentity);
  add("POST", LogIn);
  add("DELETE", LogOut);
}

}  // namespace colonnade::http_api
