#pragma once

// YCSB's core workloads: rows of ten 100-byte fields under hashed keys, chosen by a Zipfian law.

#include <cstdint>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "link.h"

namespace colonnade::ycsb {

// One operation of one connection, which may take several calls.
struct Operation {
  enum class Step : uint8_t { kRead, kReadToWrite, kWrite, kInsert, kOpen, kFetch, kClose };

  Step step = Step::kRead;
  uint64_t row = 0;
  int32_t length = 0;
  int32_t scanner = 0;
};

// A table, and the operations on it. They depend only on the calls made here, and their order.
class Workload {
 public:
  // Creates the table, and fills it in batches.
  Workload(Link& link, std::string table, uint64_t rows);

  // `name` is `load`, or from `A` to `F`.
  Operation Start(std::string_view name, Link& link);
  // Sends the next call, or returns false if there is none. Throws for a wrong number of cells.
  bool Continue(Operation& operation, const Answer& answer, Link& link);

 private:
  // From 0, the likeliest, to below the number of rows that the table began with.
  uint64_t Rank();
  void Refresh(thrift1::Mutation& field);
  void SendUpdate(uint64_t row, Link& link);

  const std::string table_;
  const uint64_t first_rows_;
  uint64_t rows_ = 0;
  std::set<uint64_t> unacknowledged_;
  std::mt19937_64 random_{1};
  double zeta_ = 0;
  std::string noise_;
  std::vector<thrift1::Mutation> fields_;
  std::vector<thrift1::Mutation> one_field_{1};
};

}  // namespace colonnade::ycsb
