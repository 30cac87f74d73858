#include "hbase_shell/variables.h"

#include <utility>

#include "base/error.h"

namespace colonnade::hbase {
namespace {

size_t MemoryOf(const Argument& value) {
  size_t bytes = sizeof(value) + value.text.size();
  for (const Argument& item : value.items) bytes += MemoryOf(item);
  for (const std::string& key : value.keys) bytes += sizeof(std::string) + key.size();
  return bytes;
}

}  // namespace

const Variables::Variable* Variables::Find(const std::string& name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? nullptr : &found->second;
}

void Variables::Set(const std::string& name, Argument value) {
  const Variable* old = Find(name);
  const size_t bytes = name.size() + MemoryOf(value);
  const size_t total = bytes_ - (old != nullptr ? old->bytes : 0) + bytes;
  if (total > kMaxVariableBytes) {
    Fail(ErrorCode::kLimit, "A shell's variables may hold at most {} MiB. Set some to nil",
         kMaxVariableBytes >> 20);
  }
  variables_[name] = {std::move(value), bytes};
  bytes_ = total;
}

}  // namespace colonnade::hbase
