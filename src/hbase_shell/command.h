#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace colonnade::hbase {

// A Ruby value.
struct Argument {
  enum class Kind : uint8_t { kScalar, kNil, kArray, kHash, kTable };

  bool is_hash() const { return kind == Kind::kHash; }

  Kind kind = Kind::kScalar;
  // A string's bytes, a number in decimal, a word such as `true`, or a table's name.
  std::string text;
  // An array's items or a hash's values.
  std::vector<Argument> items;
  // A hash's keys, one for each value.
  std::vector<std::string> keys;
};

struct Command {
  std::string variable;  // To hold the result, if any.
  std::string name;      // Empty if the result is just the one argument.
  std::vector<Argument> arguments;
};

}  // namespace colonnade::hbase
