#include "cli/line_editor.h"

#include <fmt/format.h>
#include <histedit.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <utility>

#include "absl/strings/ascii.h"
#include "cli/terminal.h"

namespace colonnade {
namespace {

constexpr int kHistoryEntries = 1000;

LineEditor& OwnerOf(editline* editor) {
  LineEditor* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  return *self;
}

// More keys wait only if they were pasted.
bool KeysAreWaiting() {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  return ::poll(&input, 1, 0) > 0;
}

void ShowInColumns(const std::vector<std::string>& words) {
  constexpr size_t kMaxShown = 100;
  const size_t shown = std::min(words.size(), kMaxShown);
  size_t width = 0;
  for (size_t i = 0; i < shown; ++i) width = std::max(width, VisibleText(words[i]).width + 2);
  const size_t columns = std::max<size_t>(TerminalWidth(STDERR_FILENO) / width, 1);
  std::string text;
  for (size_t i = 0; i < shown; ++i) {
    text += i % columns == 0 ? "\n" : std::string(width - VisibleText(words[i - 1]).width, ' ');
    text += words[i];
  }
  if (shown < words.size()) text += fmt::format("\nand {} more", words.size() - shown);
  WriteMessage(text);
}

}  // namespace

LineEditor::LineEditor(std::string_view name, Completer complete)
    : complete_(std::move(complete)),
      history_(history_init(), history_end),
      editor_(el_init("colonnade", stdin, stderr, stderr), el_end) {
  HistEvent event{};
  ::history(history_.get(), &event, H_SETSIZE, kHistoryEntries);
  ::history(history_.get(), &event, H_SETUNIQUE, 1);
  if (const char* home = std::getenv("HOME")) {
    history_path_ = std::filesystem::path(home) / fmt::format(".colonnade_{}_history", name);
    ::history(history_.get(), &event, H_LOAD, history_path_.c_str());
  }

  EditLine* editor = editor_.get();
  el_set(editor, EL_CLIENTDATA, this);
  el_set(editor, EL_PROMPT, PromptOf);
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_SIGNAL, 1);
  el_set(editor, EL_HIST, ::history, history_.get());
  el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  el_set(editor, EL_ADDFN, "complete", "Complete the word before the cursor", OnTab);
  el_set(editor, EL_BIND, "^I", "complete", nullptr);
  el_source(editor, nullptr);
}

char* LineEditor::PromptOf(editline* editor) { return OwnerOf(editor).prompt_.data(); }

unsigned char LineEditor::OnTab(editline* editor, int /*key*/) try {
  const LineInfo& line = *el_line(editor);
  const Typed typed{{line.buffer, line.cursor}, {line.cursor, line.lastchar}};
  if (KeysAreWaiting() || absl::StripAsciiWhitespace(typed.before).empty()) {
    el_insertstr(editor, "\t");
    return CC_REFRESH;
  }
  const Completion completion = OwnerOf(editor).complete_(typed);
  if (!completion.text.empty()) {
    const auto replaced = std::span(typed.before).last(completion.replaced_bytes);
    el_deletestr(editor, static_cast<int>(std::ranges::count(replaced, false, ContinuesCharacter)));
    el_insertstr(editor, completion.text.c_str());
    return CC_REFRESH;
  }
  if (completion.matches.size() < 2) return completion.matches.empty() ? CC_ERROR : CC_NORM;
  ShowInColumns(completion.matches);
  return CC_REDISPLAY;
} catch (const std::exception&) {
  return CC_ERROR;  // It cannot pass through libedit, and the command will meet it again.
}

LineEditor::Outcome LineEditor::Read(std::string prompt) {
  prompt_ = std::move(prompt);
  // Without SA_RESTART, so that Ctrl-C ends the wait for a key.
  struct sigaction wake{};
  struct sigaction previous{};
  wake.sa_handler = [](int) {};
  ::sigaction(SIGINT, &wake, &previous);
  // Before the prompt shows, or the terminal would swallow a quick Ctrl-D.
  el_set(editor_.get(), EL_PREP_TERM, 1);
  int count = 0;
  const char* line = el_gets(editor_.get(), &count);
  const bool interrupted = count < 0 && errno == EINTR;
  ::sigaction(SIGINT, &previous, nullptr);

  if (line != nullptr) {
    line_ = line;
    return Outcome::kLine;
  }
  std::fputc('\n', stderr);
  return interrupted ? Outcome::kInterrupted : Outcome::kEnd;
}

void LineEditor::Remember(std::string_view command) {
  const std::string entry(absl::StripAsciiWhitespace(command));
  if (entry.empty()) return;
  HistEvent event{};
  ::history(history_.get(), &event, H_ENTER, entry.c_str());
  if (!history_path_.empty()) ::history(history_.get(), &event, H_SAVE, history_path_.c_str());
}

}  // namespace colonnade
