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
