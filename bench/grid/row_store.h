#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace colonnade::bench {

// A key, and then a value for each column. An empty one is no cell.
using Record = std::vector<std::string>;

// Sums up the values that were read, as row_clients.py does.
struct ValueDigest {
  void Add(std::string_view value) {
    ++cells;
    sum += value.size() + static_cast<uint8_t>(value.back());
  }

  uint64_t cells = 0;
  uint64_t sum = 0;
};

// The table `t`. Each write is atomic and synced.
class RowStore {
 public:
  virtual ~RowStore() = default;

  virtual void Put(std::span<const Record> rows) = 0;
  virtual void Delete(std::span<const std::string> keys) = 0;
  virtual void Get(const std::string& key, ValueDigest& digest) = 0;
  // The rows before the key `end`. Unless `k` is empty, only those with that value in the column k.
  virtual void Scan(const std::string& end, const std::string& k, ValueDigest& digest) = 0;
};

std::unique_ptr<RowStore> OpenWideRows(const std::string& folder, size_t threads,
                                       std::vector<std::string> columns);
// `settings` are statements to run first.
std::unique_ptr<RowStore> OpenSqliteRows(const std::string& file, const std::string& settings,
                                         size_t columns);
// Makes that table from a CSV file without quotes, whose first column is the key.
void LoadSqliteRows(const std::string& file, const std::string& csv);

}  // namespace colonnade::bench
