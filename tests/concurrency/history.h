#pragma once

// What concurrent clients did and saw, and whether one order of it all explains that.
//
// The database is taken as a set of integer registers, in which 0 is a missing cell. Any request is
// one atomic step that tests some registers and then changes some. A history is right if its steps
// can be put in one order that keeps each between its call and its return, and passes every test.
// So each row is linearizable, and each read of many rows or tables shows one state.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace colonnade::races {

inline constexpr size_t kColumnsInRow = 3;

struct Register {
  size_t row;  // Counted through all tables.
  size_t column;
};

struct Sight {
  Register place;
  int64_t value;
  bool equal = true;  // A check-and-put that fails learns only what the value is not.
};

struct Effect {
  enum class Kind : uint8_t { kSet, kAdd, kAddIfPresent };

  Register place;
  int64_t value;
  Kind kind = Kind::kSet;
};

struct Step {
  using Time = std::chrono::steady_clock::time_point;

  std::string name;
  Time called = {};
  Time returned = {};
  std::vector<Sight> saw = {};
  std::vector<Effect> did = {};
};

// Each client's steps, in the order in which it made them. Registers start at 0.
using History = std::vector<std::vector<Step>>;

// Says what is wrong with the history, if anything. The text begins "Row N is not linearizable" if
// that row alone has no order, and otherwise "No snapshot".
std::optional<std::string> FindViolation(const History& history);

}  // namespace colonnade::races
