// What the statement's surroundings are. Each is a constant throughout a statement.

#include <pwd.h>
#include <unistd.h>

#include <array>

#include "base/version.h"
#include "expr/call_context.h"
#include "expr/function_table.h"
#include "types/calendar.h"

namespace colonnade {
namespace {

std::string OwnerOfProcess() {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> strings;
  getpwuid_r(geteuid(), &entry, strings.data(), strings.size(), &found);
  return found != nullptr ? found->pw_name : std::to_string(geteuid());
}

ExprPtr BindCurrentUser(Call& /*call*/) {
  const std::string user = CallScope::Current().user;
  return MakeConstant(user.empty() ? OwnerOfProcess() : user, TypeId::kString);
}

ExprPtr BindNow(Call& /*call*/) {
  const CallContext context = CallScope::Current();
  const int64_t instant = context.now / kNanosPerMilli * kNanosPerMilli;
  return MakeConstant(context.zone->ToLocal(instant).value_or(instant), TypeId::kTimestamp);
}

constexpr Function kSessionFunctions[] = {
    {"current_timestamp", 0, 0, "current_timestamp", "The local time at which the statement began",
     BindNow},
    {"current_date", 0, 0, "current_date", "The local date on which the statement began",
     [](Call& c) { return MakeCast(BindNow(c), TypeId::kDate); }},
    {"current_database current_schema", 0, 0, "current_database()", "The database in use",
     [](Call&) { return MakeConstant(CallScope::Current().database, TypeId::kString); }},
    {"current_catalog", 0, 0, "current_catalog()", "The name of the one catalog, `hive`",
     [](Call&) { return MakeConstant(std::string("hive"), TypeId::kString); }},
    {"current_user logged_in_user", 0, 0, "current_user()",
     "The client's user name, or else the owner of the process", BindCurrentUser},
    {"version", 0, 0, "version()", "Colonnade's version",
     [](Call&) { return MakeConstant(std::string(Version()), TypeId::kString); }},
    {"typeof", 1, 1, "typeof(x)", "The name of x's type",
     [](Call& c) { return MakeConstant(c.type(0).ToString(), TypeId::kString); }},
};

}  // namespace

std::span<const Function> SessionFunctions() { return kSessionFunctions; }

}  // namespace colonnade
