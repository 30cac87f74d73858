#pragma once

#include <chrono>
#include <iostream>
#include <nlohmann/json.hpp>
#include <string>

namespace colonnade {

template <typename Work>
double SecondsOf(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Runs `work`, which counts and sums in `digest` the cells that it reads.
template <typename Work, typename Digest>
nlohmann::json TimedReply(const Work& work, const Digest& digest) {
  const double seconds = SecondsOf(work);
  const auto row =
      nlohmann::json::array({std::to_string(digest.cells), std::to_string(digest.sum)});
  return {{"seconds", seconds}, {"rows", nlohmann::json::array({row})}};
}

// Answers each line of JSON on standard input with another, by the driver that `make_driver`
// returns. The first failure ends it. Returns the program's exit status.
template <typename MakeDriver>
int Serve(const MakeDriver& make_driver) {
  try {
    auto driver = make_driver();
    for (std::string line; std::getline(std::cin, line);) {
      std::cout << driver.Answer(nlohmann::json::parse(line)) << '\n' << std::flush;
    }
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "ERROR: " << error.what() << '\n';
    return 1;
  }
}

}  // namespace colonnade
