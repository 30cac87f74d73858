#include "cli/program/usage.h"

#include <fmt/format.h>

#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/error.h"
#include "cli/shell.h"
#include "remote/client/url.h"
#include "sql/parse/names.h"

namespace colonnade {
namespace {

// CLI11's layout, without its names of C++ types and its doubled blank lines.
class HelpFormatter final : public CLI::Formatter {
 public:
  HelpFormatter() {
    constexpr size_t kNameColumns = 32;
    long_option_alignment_ratio(6.0F / kNameColumns);
    column_width(kNameColumns);
    footer_paragraph_width(kNameColumns + get_right_column_width());
    label("SUBCOMMAND", "COMMAND");
  }

  std::string make_help(const CLI::App* app, std::string name,
                        CLI::AppFormatMode mode) const override {
    std::string help;
    for (const std::string_view line :
         absl::StrSplit(Formatter::make_help(app, "Usage: " + name, mode), '\n')) {
      if (line.empty() && help.ends_with("\n\n")) continue;
      help.append(absl::StripTrailingAsciiWhitespace(line)) += '\n';
    }
    if (help.ends_with("\n\n")) help.pop_back();
    return help;
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    const std::string& value = option->get_option_text();
    return option->nonpositional() && !value.empty() ? " " + value : "";
  }

  std::string make_option_desc(const CLI::Option* option) const override {
    const bool is_needed = option->nonpositional() && option->get_required();
    return option->get_description() + (is_needed ? " (required)" : "");
  }
};

// The innermost that was named, or the first that did not take all its arguments.
const CLI::App& CommandReached(const CLI::App& app) {
  const CLI::App* reached = &app;
  while (reached->remaining_size() == 0 && !reached->get_subcommands().empty())
    reached = reached->get_subcommands().front();
  return *reached;
}

std::string FullNameOf(const CLI::App& command) {
  const CLI::App* parent = command.get_parent();
  return parent == nullptr ? command.get_name() : FullNameOf(*parent) + ' ' + command.get_name();
}

std::string NotAmong(const std::vector<UsageWord>& known, std::string_view kind,
                     std::string_view word) {
  std::vector<std::string> names;
  names.reserve(known.size());
  for (const UsageWord& each : known) names.push_back(each.text);
  return fmt::format("There is no {} '{}'{}", kind, word, DidYouMean(word, names));
}

std::string WhyUnexpected(const CLI::App& command, const std::string& word) {
  const std::vector<UsageWord> commands = CommandsOf(command);
  if (!word.starts_with('-')) {
    if (!commands.empty()) return NotAmong(commands, "command", word);
    const bool is_shell = command.get_option_no_throw("--execute") != nullptr;
    return fmt::format("The argument '{}' belongs to no option{}", word,
                       is_shell ? ". Give a script with -f FILE, or its text with -e TEXT" : "");
  }
  const std::string name = word.substr(0, word.find('='));
  return commands.empty() ? NotAmong(OptionsOf(command), "option", name)
                          : fmt::format("A command must come before '{}'", name);
}

}  // namespace

void SetUpHelp(CLI::App& app) {
  app.formatter(std::make_shared<HelpFormatter>());
  app.group("COMMANDS");
  app.set_help_flag("-h,--help", "Print this help");
}

std::vector<std::string> WithDashesDoubled(CLI::App& app, std::span<char*> arguments) {
  std::vector<std::string> words(arguments.begin(), arguments.end());
  CLI::App* command = &app;
  for (size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    std::string& word = words[i];
    if (!word.starts_with('-')) {
      if (CLI::App* inner = command->get_subcommand_no_throw(word)) command = inner;
      continue;
    }
    // Taken for -h, a misspelt -hiveconf would print the help and report success.
    if (word.size() > 2 &&
        (word[1] == 'h' || command->get_option_no_throw("-" + word.substr(0, word.find('='))))) {
      word.insert(0, "-");
    }
    // A value may start with a dash too.
    const CLI::Option* option = command->get_option_no_throw(word);
    if (option != nullptr && option->get_items_expected_min() > 0) ++i;
  }
  return words;
}

std::vector<UsageWord> CommandsOf(const CLI::App& command) {
  std::vector<UsageWord> words;
  for (const CLI::App* each : command.get_subcommands({})) {
    if (!each->get_group().empty()) words.push_back({each->get_name(), each->get_description()});
  }
  return words;
}

std::vector<UsageWord> OptionsOf(const CLI::App& command) {
  std::vector<UsageWord> words;
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_group().empty()) continue;
    for (const std::string& name : option->get_lnames()) {
      words.push_back({"--" + name, option->get_description()});
    }
  }
  return words;
}

bool LacksCommand(const CLI::App& app) { return !CommandsOf(CommandReached(app)).empty(); }

void ReportUsageError(const CLI::App& app, const CLI::ParseError& error) {
  const CLI::App& command = CommandReached(app);
  std::vector<std::string> unexpected = command.remaining();
  std::erase(unexpected, "--");
  // A misspelt option explains more than the missing one that it was meant for.
  const std::string cause =
      unexpected.empty() ? error.what() : WhyUnexpected(command, unexpected.front());
  // A URL in the wrong place would be quoted whole.
  ReportError(Error(ErrorCode::kInvalid,
                    fmt::format("{}\nFor usage try `{} --help`", remote::WithoutPasswords(cause),
                                FullNameOf(command))));
}

}  // namespace colonnade
