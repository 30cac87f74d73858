// libFuzzer's entry points. It leaves alone the flags that start with two dashes, which are ours:
//
//   fuzzer --target=NAME [--cpu-seconds=N] [--seeds-to=FOLDER] [its own flags and inputs]

#include <absl/strings/strip.h>

#include <csignal>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>

#include "fuzz/target.h"

namespace {

const colonnade::fuzz::Target* target = nullptr;

std::string FlagValue(std::span<char*> arguments, std::string_view flag) {
  for (std::string_view argument : arguments) {
    if (absl::ConsumePrefix(&argument, flag)) return std::string(argument);
  }
  return "";
}

// libFuzzer's own limit counts the time spent waiting for a core. It ends cleanly on this signal.
void StopAfterCpuSeconds(time_t seconds) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGUSR1;
  const itimerspec span{.it_value = {.tv_sec = seconds}};
  timer_t timer{};
  timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer);
  timer_settime(timer, 0, &span, nullptr);
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::span arguments(*argv, *argc);
  std::string names;
  for (const auto* known : colonnade::fuzz::Targets()) {
    if (known->name == FlagValue(arguments, "--target=")) target = known;
    names.append(" ").append(known->name);
  }
  if (target == nullptr) {
    fmt::print(stderr, "The targets are:{}\n", names);
    std::exit(2);
  }
  if (const std::filesystem::path folder = FlagValue(arguments, "--seeds-to="); !folder.empty()) {
    for (size_t i = 0; const std::string& seed : SeedsOf(*target)) {
      std::ofstream(folder / fmt::format("seed-{}", i++)) << seed;
    }
  }
  if (const std::string seconds = FlagValue(arguments, "--cpu-seconds="); !seconds.empty()) {
    StopAfterCpuSeconds(std::stol(seconds));
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  target->run({reinterpret_cast<const char*>(data), size});
  return 0;
}
