#include "remote/client/location.h"

#include <re2/re2.h>

#include <filesystem>
#include <utility>

#include "api/local_database.h"
#include "base/error.h"
#include "remote/client/remote_database.h"

namespace colonnade {
namespace remote {

bool IsBareAddress(const std::string& location) {
  static const RE2 kAddress(R"([\w.@-]+:\d+)");
  std::error_code ignored;
  return !std::filesystem::exists(location, ignored) && RE2::FullMatch(location, kAddress);
}

OpenedLocation OpenLocation(const std::string& location, const DatabaseOptions& options) {
  if (IsServerUrl(location)) return Pool::Connect(ParseUrl(location, options.password));
  if (IsUrl(location)) return std::make_shared<Instance>(location, options);

  if (IsBareAddress(location)) {
    Fail(ErrorCode::kInvalid,
         "There is no folder {0}. For a server write colonnade://{0}, and for a new folder ./{0}",
         location);
  }
  std::error_code ignored;
  std::string unanswered;
  if (const auto socket = ServerSocket(location); std::filesystem::is_socket(socket, ignored)) {
    try {
      return Pool::Connect(std::filesystem::absolute(socket));
    } catch (const Error& error) {
      // A server that was killed leaves its socket behind.
      if (error.code() != ErrorCode::kIo) throw;
      unanswered = fmt::format("\nIf that is a server, it cannot be reached: {}", error.what());
    }
  }
  try {
    return std::make_shared<Instance>(location, options);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kConflict) throw;
    Fail(ErrorCode::kConflict,
         "{0} is in use by another process or connection. Try again when that has finished, or run "
         "`colonnade serve --db {0}`, which lets any number share the folder{1}",
         location, unanswered);
  }
}

std::shared_ptr<Database> DatabaseAt(OpenedLocation location) {
  if (auto* pool = std::get_if<std::shared_ptr<Pool>>(&location)) {
    return OpenRemoteDatabase(std::move(*pool));
  }
  return OpenLocalDatabase(std::get<std::shared_ptr<Instance>>(std::move(location)));
}

}  // namespace remote

std::shared_ptr<Database> Database::Open(const std::string& location,
                                         const DatabaseOptions& options) {
  return remote::DatabaseAt(remote::OpenLocation(location, options));
}

}  // namespace colonnade
