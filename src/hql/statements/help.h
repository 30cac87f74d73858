#pragma once

#include <string>
#include <string_view>

namespace colonnade::hql {

// The syntax of the statements whose names begin with `topic`, or with no topic the list of
// commands and statements. Throws HqlError if there is none.
std::string Help(std::string_view topic);

// The keywords that Help shows, in lower case, with spaces between.
std::string Keywords();

}  // namespace colonnade::hql
