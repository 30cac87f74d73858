#include "cli/line_editor.h"

#include <fmt/format.h>
#include <histedit.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "absl/strings/ascii.h"

namespace colonnade {
namespace {

constexpr int kHistoryEntries = 1000;

}  // namespace

LineEditor::LineEditor(std::string_view name)
    : history_(history_init(), history_end),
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
  // Otherwise the tabs of a pasted script would vanish and join its words.
  el_set(editor, EL_BIND, "^I", "ed-insert", nullptr);
  el_source(editor, nullptr);
}

char* LineEditor::PromptOf(editline* editor) {
  LineEditor* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  return self->prompt_.data();
}

LineEditor::Outcome LineEditor::Read(std::string prompt) {
  prompt_ = std::move(prompt);
  // Without SA_RESTART, so that Ctrl-C ends the wait for a key.
  struct sigaction wake{};
  struct sigaction previous{};
  wake.sa_handler = [](int) {};
  ::sigaction(SIGINT, &wake, &previous);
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
