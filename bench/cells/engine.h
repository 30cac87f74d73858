#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "colonnade/mutation.h"

namespace colonnade::bench {

// Every key has this length, so that a peer can filter by prefix.
inline constexpr size_t kKeyBytes = 16;

struct CellText {
  std::string_view qualifier;
  std::string_view value;
};

// Its cells ascend by qualifier.
struct RowText {
  std::string_view key;
  std::span<const CellText> cells;
};

// Sums up the cells that an engine reads, cheaply enough to be left in the timing.
struct Digest {
  void Add(std::string_view row, std::string_view qualifier, std::string_view value) {
    ++cells;
    sum = sum * 1'000'003 + row.back() + qualifier.back() * 31 + value.size() * 961 +
          value.front() * 29'791 + value.back();
  }

  uint64_t cells = 0;
  uint64_t sum = 0;
};

// A table of rows whose cells have a timestamp and one version.
class Engine {
 public:
  virtual ~Engine() = default;

  // Both are atomic. Put is given whole rows, and Update must keep the cells that it is not given.
  virtual void Put(std::span<const RowText> rows, Durability durability) = 0;
  virtual void Update(std::span<const RowText> rows, Durability durability) = 0;
  // Reads whatever cells the row has.
  virtual void Get(std::string_view key, Digest& digest) = 0;
  virtual void Scan(std::string_view first, size_t rows, Digest& digest) = 0;
};

struct EngineOptions {
  std::string folder;
  size_t threads = 0;
  size_t store_bytes = 0;  // For the block cache and the write buffers.
  bool compact = false;    // Whether to start by compacting everything.
};

std::unique_ptr<Engine> OpenColonnade(const EngineOptions& options);
std::unique_ptr<Engine> OpenRocksPerCell(const EngineOptions& options);
std::unique_ptr<Engine> OpenRocksPerRow(const EngineOptions& options);

}  // namespace colonnade::bench
