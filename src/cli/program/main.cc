#include <algorithm>
#include <clocale>
#include <csignal>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "base/error.h"
#include "base/version.h"
#include "cli/program/commands.h"
#include "cli/program/maintenance_commands.h"
#include "cli/program/server_commands.h"
#include "cli/program/shell_completion.h"
#include "cli/program/tablespace_commands.h"
#include "cli/program/usage.h"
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
  SetUpHelp(app);
  app.set_version_flag("-V,--version", std::string("colonnade ") + Version(), "Print the version");
  app.require_subcommand(0, 1);
  AddClientCommands(app, arguments);
  AddServerCommands(app, arguments);
  AddTablespaceCommands(app, arguments);
  AddMaintenanceCommands(app, arguments);
  AddCompletionCommand(app);
  // Only now, or each command would inherit it.
  app.footer(
      "`colonnade help COMMAND` describes a command. To begin, try `colonnade import FILE --table "
      "t` and then `colonnade sql`.");

  std::vector<std::string> words = WithDashesDoubled(app, {argv + 1, argv + argc});
  if (AnswerCompletionRequest(app, words)) return 0;
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  std::ranges::reverse(words);  // As the parser takes them.
  try {
    app.parse(std::move(words));
  } catch (const CLI::Success& request) {
    // As in `colonnade help nope`.
    if (!LacksCommand(app) || app.remaining_size(/*recurse=*/true) == 0) return app.exit(request);
    ReportUsageError(app, request);
    return kBadUsage;
  } catch (const CLI::ParseError& error) {
    ReportUsageError(app, error);
    return kBadUsage;
  }
  if (!LacksCommand(app)) return arguments.status;
  WriteMessage(absl::StripTrailingAsciiWhitespace(app.help()));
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
