#pragma once

#include <string>

#include "remote/client/location.h"

namespace colonnade {

// As remote::OpenLocation. If a server refuses a user who gave no password, it asks for one at the
// terminal, when there is one. A terminal is also told of a new folder.
remote::OpenedLocation OpenAskingForPassword(const std::string& location, DatabaseOptions options);

}  // namespace colonnade
