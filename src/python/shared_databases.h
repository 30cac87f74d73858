#pragma once

#include <memory>
#include <string>

#include "colonnade/database.h"

namespace colonnade::python {

struct OpenDatabase {
  std::shared_ptr<Database> database;
  // The folder's whole path, or the URL without its password.
  std::string label;
};

// As Database::Open, but a folder that this process has open is shared. What comes from the
// database must go before it does. Thread-safe.
OpenDatabase OpenShared(const std::string& location, const DatabaseOptions& options);

// For the end of Python. In a process forked from one that had opened a folder, the store's static
// destructors would crash joining threads that are not there, so the exit stops short of them.
void SkipInheritedThreadsAtExit();

}  // namespace colonnade::python
