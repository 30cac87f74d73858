#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "load/source_file.h"

namespace colonnade::tablespace::generate {

// Gives rows the keys that choose their partitions. For one thread at a time.
class KeyMaker {
 public:
  virtual ~KeyMaker() = default;

  // A STRING for each row, in UTF-8. NULL stands for the empty key. Errors name the row.
  virtual Vector KeysOf(const Records& rows) = 0;
};

// The columns as Java prints them, joined with no separator.
std::unique_ptr<KeyMaker> ColumnKeys(std::vector<size_t> columns);
// The value of an expression in SQLite's dialect. Throws kInvalid if it does not compile.
std::unique_ptr<KeyMaker> ExpressionKeys(const std::string& expression,
                                         std::span<const Field> columns);
// What the JavaScript function `partition(record)` returns. The script has no input or output, and
// limited time and memory. Throws kInvalid or kLimit. `cancel` must outlive the result.
std::unique_ptr<KeyMaker> ScriptKeys(const std::string& script, std::span<const Field> columns,
                                     const CancelToken& cancel);

// Makes keys on any number of threads, with a KeyMaker for each.
class KeyMakers {
 public:
  using Factory = std::function<std::unique_ptr<KeyMaker>()>;

  // Throws what `factory` does.
  explicit KeyMakers(Factory factory);

  Vector KeysOf(const Records& rows);

 private:
  const Factory factory_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<KeyMaker>> idle_;  // Guarded by mutex_.
};

inline std::string_view KeyAt(const Vector& keys, size_t row) {
  return keys.IsNull(row) ? std::string_view() : keys.values<std::string_view>()[row];
}

}  // namespace colonnade::tablespace::generate
