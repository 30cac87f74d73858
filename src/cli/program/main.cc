#include <algorithm>
#include <clocale>
#include <csignal>
#include <cstdlib>

#include "base/error.h"
#include "base/version.h"
#include "cli/program/commands.h"
#include "cli/program/maintenance_commands.h"
#include "cli/program/server_commands.h"
#include "cli/program/tablespace_commands.h"
#include "cli/terminal.h"

namespace colonnade {
namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;
// What a shell reports for a program that these signals ended.
constexpr int kInterrupted = 128 + SIGINT;
constexpr int kPipeClosed = 128 + SIGPIPE;

int Main(int argc, char** argv) {
  // All text is UTF-8, whatever the user's locale.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  std::signal(SIGPIPE, SIG_IGN);
  // The bundled ncurses knows only a folder on the machine that built it.
  ::setenv("TERMINFO_DIRS", "/etc/terminfo:/lib/terminfo:/usr/share/terminfo:", /*replace=*/0);

  Arguments arguments;
  CLI::App app("Colonnade: versioned wide rows, with fast SQL over the same live rows.",
               "colonnade");
  app.set_version_flag("--version", std::string("colonnade ") + Version());
  app.require_subcommand(0, 1);
  AddClientCommands(app, arguments);
  AddServerCommands(app, arguments);
  AddTablespaceCommands(app, arguments);
  AddMaintenanceCommands(app, arguments);
  std::vector<std::string> words = WithSploutFlagsDoubled(app, {argv + 1, argv + argc});
  std::ranges::reverse(words);  // As the parser takes them.
  try {
    app.parse(std::move(words));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadUsage;
  }
  if (!app.get_subcommands().empty()) return arguments.status;
  WriteMessage(app.help());
  return kBadUsage;
}

}  // namespace
}  // namespace colonnade

int main(int argc, char** argv) {
  using namespace colonnade;  // NOLINT(google-build-using-namespace)
  try {
    return Main(argc, argv);
  } catch (const OutputClosed&) {
    return kPipeClosed;
  } catch (const Error& error) {
    ReportError(error);
    return error.code() == ErrorCode::kCancelled ? kInterrupted : kFailed;
  } catch (const std::exception& error) {
    ReportError(error);
    return kFailed;
  }
}
