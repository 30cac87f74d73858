#include "cli/location.h"

#include <unistd.h>

#include <fstream>

#include "base/error.h"

namespace colonnade {

remote::OpenedLocation OpenAskingForPassword(const std::string& location, DatabaseOptions options) {
  try {
    return remote::OpenLocation(location, options);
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
