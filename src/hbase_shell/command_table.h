#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hbase_shell/call.h"

namespace colonnade::hbase {

void RunCommand(std::string_view name, Call call);

std::vector<std::string> CommandNames();
// The keys of all the commands' hashes.
std::vector<std::string> OptionNames();

}  // namespace colonnade::hbase
