#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace colonnade::hbase {

// A Ruby literal.
struct Argument {
  enum class Kind : uint8_t { kScalar, kNil, kArray, kHash };

  bool is_hash() const { return kind == Kind::kHash; }

  Kind kind = Kind::kScalar;
  // A string's bytes, a number in decimal, or a word such as `true` or `FOREVER`.
  std::string text;
  // An array's items or a hash's values.
  std::vector<Argument> items;
  // A hash's keys, one for each value.
  std::vector<std::string> keys;
};

struct Command {
  std::string name;
  std::vector<Argument> arguments;
};

}  // namespace colonnade::hbase
