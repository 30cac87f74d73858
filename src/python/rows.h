#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "python/link.h"
#include "sql/statements/result.h"
#include "types/vector.h"

namespace colonnade::python {

// Rows in memory, which need no connection. Each batch has 1 to kBatchRows rows.
struct HeldRows {
  std::vector<Field> columns;
  std::vector<Batch> batches;
};

// Consecutive rows of a batch.
struct RowRun {
  std::shared_ptr<const Batch> batch;
  size_t begin = 0;
  size_t count = 0;
};

[[noreturn]] void RefuseSecondReading();

// What is left of a statement's result. Thread-safe, with or without the GIL: each row goes to one
// reader. Readers throw what the query throws, after the rows that came before it, and again at
// every later call.
class Rows {
 public:
  enum class Taker : uint8_t { kAnyone, kClaimant };

  // Runs `statement` on the link's session, and computes the first rows.
  static std::shared_ptr<Rows> Of(const std::shared_ptr<Link>& link,
                                  const std::function<Result(Session&)>& statement);
  explicit Rows(const HeldRows& held);
  // Has no table.
  explicit Rows(std::shared_ptr<Link> link) : link_(std::move(link)) {}
  ~Rows() { Close(); }

  const std::shared_ptr<Link>& link() const { return link_; }
  const std::vector<Field>& columns() const { return columns_; }
  const std::vector<std::string>& notices() const { return notices_; }
  // The rows written, or those of a query that has reached its end. Otherwise -1.
  int64_t Count() const;
  // How many rows readers have taken.
  uint64_t Taken() const;

  // Throws Unusable once this or its link is closed.
  void Check() const;
  // Takes from 1 to `most` rows, or nothing at the end.
  std::optional<RowRun> Take(size_t most, Taker taker = Taker::kAnyone);
  // Leaves the rest to one reader, since what it reads ahead would be missing for any other. Throws
  // kInvalid if they are claimed already, as other readers then do.
  void Claim();
  bool claimed() const { return claimed_; }
  // For a reader that loses rows it has taken. No more are given, lest they pass for the whole.
  void Abandon(std::exception_ptr cause);
  // The next rows, which stay unread: at least `wanted`, if there are so many.
  std::vector<Batch> Peek(size_t wanted);
  HeldRows Hold();
  void Close();

 private:
  // Returns once `wanted` rows are waiting, or there will be no more. Holds `mutex_` then.
  std::unique_lock<std::mutex> Await(size_t wanted, Taker taker = Taker::kAnyone);
  // Requires the session.
  void Compute(size_t wanted);
  void DropSource();

  const std::shared_ptr<Link> link_;
  std::vector<Field> columns_;
  std::vector<std::string> notices_;
  std::optional<uint64_t> rows_affected_;
  std::atomic<bool> closed_ = false;
  std::atomic<bool> claimed_ = false;

  // Never held while waiting for the engine or the GIL. Guards what follows.
  mutable std::mutex mutex_;
  BatchSource* source_ = nullptr;  // The link's. Null once there will be no more rows.
  std::exception_ptr failure_;
  std::deque<RowRun> waiting_;
  uint64_t computed_ = 0;
  uint64_t taken_ = 0;
};

}  // namespace colonnade::python
