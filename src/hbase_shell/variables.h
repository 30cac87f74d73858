#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "hbase_shell/command.h"

namespace colonnade::hbase {

// Using a variable copies it, so a few lines such as `b = [a, a]` could fill memory. This bounds
// what a shell's variables hold, and what one command copies out of them.
inline constexpr size_t kMaxVariableBytes = size_t{64} << 20;

// The variables of one shell.
class Variables {
 public:
  struct Variable {
    Argument value;
    size_t bytes = 0;  // Of memory.
  };

  // Returns nullptr if it is not set.
  const Variable* Find(const std::string& name) const;
  // Throws kLimit, and then changes nothing.
  void Set(const std::string& name, Argument value);

 private:
  std::map<std::string, Variable> variables_;
  size_t bytes_ = 0;
};

}  // namespace colonnade::hbase
