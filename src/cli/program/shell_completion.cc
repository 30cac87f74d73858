#include "cli/program/shell_completion.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <vector>

#include "absl/strings/str_split.h"
#include "cli/program/usage.h"
#include "cli/terminal.h"

namespace colonnade {
namespace {

constexpr std::string_view kBashScript = R"script(_colonnade() {
  mapfile -t COMPREPLY < <(colonnade complete-words "${COMP_WORDS[@]:1:COMP_CWORD}" | cut -f 1)
}
complete -o default -F _colonnade colonnade
)script";

constexpr std::string_view kZshScript = R"script(#compdef colonnade
_colonnade() {
  local -a found=(${(f)"$(colonnade complete-words "${(@Q)words[2,CURRENT]}")"})
  found=(${${found%$'\t'}/$'\t'/:})
  if (($#found)); then _describe colonnade found; else _files; fi
}
if [[ $funcstack[1] == _colonnade ]]; then _colonnade; else compdef _colonnade colonnade; fi
)script";

constexpr std::string_view kFishScript = R"script(function __colonnade_words
    set -l before (commandline -opc)
    set -l begun (commandline -ct)
    colonnade complete-words $before[2..-1] "$begun"
end
complete -c colonnade -n '__colonnade_words | string length -q' -f -a '(__colonnade_words)'
)script";

// Those that its help shows as `a|b`.
std::vector<UsageWord> ChoicesOf(const CLI::Option& option, const std::string& before = "") {
  const std::string& shown = option.get_option_text();
  std::vector<UsageWord> choices;
  if (shown.find('|') == std::string::npos || shown.find("...") != std::string::npos) return {};
  for (const std::string_view choice : absl::StrSplit(shown, '|')) {
    if (choice != "N") choices.push_back({before + std::string(choice)});
  }
  return choices;
}

const CLI::Option* OptionWithValue(const CLI::App& command, const std::string& word) {
  const CLI::Option* option = word.starts_with('-') ? command.get_option_no_throw(word) : nullptr;
  return option != nullptr && option->get_items_expected_min() > 0 ? option : nullptr;
}

// All that may stand where `begun` does. Bash makes the `=` of `--format=csv` a word of its own.
std::vector<UsageWord> WordsAfter(const CLI::App& app, std::span<const std::string> before,
                                  const std::string& begun) {
  const CLI::App* command = &app;
  const CLI::Option* awaiting_value = nullptr;
  for (const std::string& word : before) {
    if (awaiting_value != nullptr) {
      if (word != "=") awaiting_value = nullptr;
    } else if (const CLI::App* named = command->get_subcommand_no_throw(word)) {
      command = named;
    } else {
      awaiting_value = OptionWithValue(*command, word);
    }
  }
  if (awaiting_value != nullptr) return ChoicesOf(*awaiting_value);
  if (const size_t equals = begun.find('='); equals != std::string::npos) {
    const CLI::Option* option = OptionWithValue(*command, begun.substr(0, equals));
    return option == nullptr ? std::vector<UsageWord>()
                             : ChoicesOf(*option, begun.substr(0, equals + 1));
  }
  if (begun.starts_with('-')) return OptionsOf(*command);
  for (const CLI::Option* option : command->get_options()) {
    if (option->get_positional()) return ChoicesOf(*option);
  }
  return CommandsOf(*command);
}

}  // namespace

void AddCompletionCommand(CLI::App& app) {
  const std::map<std::string, std::string_view> scripts = {
      {"bash", kBashScript}, {"zsh", kZshScript}, {"fish", kFishScript}};
  CLI::App& command =
      *app.add_subcommand("completion", "Print a script that makes Tab complete these commands");
  CLI::Option* shell = command.add_option("SHELL", "bash, zsh or fish")
                           ->required()
                           ->check(CLI::IsMember(scripts))
                           ->option_text("bash|zsh|fish");
  command.footer(
      "Put `source <(colonnade completion bash)` in ~/.bashrc, or likewise in ~/.zshrc after "
      "compinit. In fish, use `colonnade completion fish | source`.");
  command.callback([scripts, shell] { WriteOutput(scripts.at(shell->as<std::string>())); });
}

bool AnswerCompletionRequest(const CLI::App& app, std::span<const std::string> arguments) {
  if (arguments.size() < 2 || arguments.front() != "complete-words") return false;
  const std::string begun = arguments.back() == "=" ? "" : arguments.back();
  for (const UsageWord& word : WordsAfter(app, arguments.subspan(1, arguments.size() - 2), begun)) {
    if (word.text.starts_with(begun)) WriteOutput(fmt::format("{}\t{}\n", word.text, word.meaning));
  }
  return true;
}

}  // namespace colonnade
