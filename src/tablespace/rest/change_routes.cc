#include "tablespace/rest/change_routes.h"

#include "base/error.h"
#include "tablespace/rest/change_requests.h"
#include "tablespace/rest/replies.h"
#include "tablespace/rest/shapes.h"

namespace colonnade::tablespace {
namespace {

constexpr size_t kMaxChangeBodyBytes = size_t{64} << 20;

// A missing right is refused as on every other route.
bool BelongsInReply(const Error& error) {
  return error.code() != ErrorCode::kDenied &&
         dynamic_cast<const MalformedRequest*>(&error) == nullptr;
}

// Splout's Status, with the message that `change` returns or throws.
std::string StatusOf(const std::function<std::string()>& change) try {
  return StatusJson(true, change());
} catch (const Error& error) {
  if (!BelongsInReply(error)) throw;
  return StatusJson(false, error.what());
}

}  // namespace

std::string ChangeRoutes::Deploy(const HttpCall& call) try {
  const bool waits = Understand([&] {
    UrlParameters url = call.http.query();
    return TakeFlag(url, "wait");
  });
  DeployBody body =
      Understand([&] { return ReadDeployBody(call.http.ReadBody(kMaxChangeBodyBytes)); });
  return DeployInfoJson(deployments_.Start(std::move(body.requests), std::move(body.uris),
                                           call.access, waits ? &call.http.connection() : nullptr),
                        status_.NodeOf(call));
} catch (const Error& error) {
  if (!BelongsInReply(error)) throw;
  return DeployRefusalJson(error.what());
}

void ChangeRoutes::CancelDeployment(const HttpCall& call) {
  const std::string callback = Understand([&] {
    std::string name = ReadParameter(call.http, "callback").value_or("");
    CheckCallback(name, options_);
    return name;
  });
  const std::string status = StatusOf([&] {
    const VersionNumber number =
        ParseVersionNumber(ReadParameter(call.http, "version").value_or(""));
    deployments_.Cancel(number, call.access);
    return fmt::format("Cancelled the deploy of version {}", number);
  });
  Reply(call.http, status, callback);
}

std::string ChangeRoutes::Rollback(const HttpCall& call) {
  const std::vector<Switch> switches =
      Understand([&] { return ReadRollbackBody(call.http.ReadBody(kMaxChangeBodyBytes)); });
  return StatusOf([&] {
    for (const VersionPtr& served : tablespaces_.Rollback(switches, call.access)) {
      log_.Write(Log::Level::kInfo, "rolled_back",
                 {{"tablespace", served->record.tablespace},
                  {"version", fmt::to_string(served->record.number)},
                  {"user", call.access.user}});
    }
    return "Done";
  });
}

std::string ChangeRoutes::Prune(const HttpCall& call) {
  return StatusOf(
      [&] { return fmt::format("Old versions removed: {}", tablespaces_.Prune(call.access)); });
}

std::string ChangeRoutes::Drop(const HttpCall& call) {
  return StatusOf([&] {
    tablespaces_.Drop(call.path.front(), call.access);
    log_.Write(Log::Level::kInfo, "tablespace_dropped",
               {{"tablespace", call.path.front()}, {"user", call.access.user}});
    return "Done";
  });
}

}  // namespace colonnade::tablespace
