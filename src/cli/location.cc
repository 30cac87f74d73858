#include "cli/location.h"

#include <unistd.h>

#include <fstream>

#include "base/error.h"
#include "cli/terminal.h"

namespace colonnade {

remote::OpenedLocation OpenAskingForPassword(const std::string& location, DatabaseOptions options) {
  try {
    std::error_code ignored;
    const bool is_new = !remote::IsUrl(location) && !std::filesystem::exists(location, ignored);
    remote::OpenedLocation opened = remote::OpenLocation(location, options);
    // The name may be mistyped.
    if (is_new && ::isatty(STDERR_FILENO) != 0) WriteMessage("Created the database " + location);
    return opened;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kDenied || !remote::IsServerUrl(location)) throw;
    const auto credentials = remote::ParseUrl(location).credentials;
    // Without a terminal, getpass would read the script on standard input.
    if (!credentials || !credentials->password.empty() || !std::ifstream("/dev/tty")) throw;
    const char* typed = ::getpass(fmt::format("Password for {}: ", credentials->user).c_str());
    if (typed == nullptr) throw;
    options.password = typed;
  }
  return remote::OpenLocation(location, options);
}

}  // namespace colonnade
