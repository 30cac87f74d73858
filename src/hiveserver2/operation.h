#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "hiveserver2/cursor.h"
#include "hiveserver2/statement.h"
#include "service/activity.h"

namespace colonnade::hive {

struct RunOptions {
  bool is_async = false;
  std::chrono::seconds timeout{0};  // 0 is none.
  bool inserts_have_results = false;
};

// A statement or a metadata call, from its start until it is closed. Thread-safe.
class Operation {
 public:
  // The numbers are the protocol's.
  enum class State : uint8_t { kRunning = 1, kFinished, kCancelled, kFailed = 5, kTimedOut = 8 };

  struct Progress {
    State state = State::kRunning;
    std::exception_ptr failure;  // Set once it has ended in any state but kFinished.
    bool has_result_set = false;
    std::optional<uint64_t> rows_changed;
  };

  // One that has already finished.
  Operation(Result result, RewindBudget& budget);
  // Compiles the statement and, unless it may go on in the background, runs it. Throws what that
  // much throws. Leaving, `client` cancels it.
  Operation(std::shared_ptr<SharedSession> session, std::string text, ClientSettings settings,
            const RunOptions& options, Activity& activity, RewindBudget& budget,
            const net::Connection& client);
  ~Operation();

  // As Activity lists it, or 0.
  uint64_t query_id() const { return query_id_; }
  // Waits at most so long for it to stop running.
  Progress Await(std::chrono::milliseconds patience);
  // Whether nothing of it remains to be computed or read.
  bool IsSpent();

  // These wait for it to finish, and throw if it fails or has no result set.
  const std::vector<Field>& Columns();
  Page Fetch(const PageSize& size, bool rewind, const net::Connection& client);

  // Lines that have not been fetched yet, as one column.
  Page FetchLog(size_t max_rows, bool rewind);

  // Returns once it has stopped. A write that has already committed stays finished.
  void Cancel();

 private:
  void RunToFirstRows(const net::Connection* client);
  void Finish(Result result);
  void StopListing();
  void RecordFailure(const std::exception_ptr& failure);
  void Interrupt(State outcome);
  void CancelAfter(const std::stop_token& stop, std::chrono::seconds timeout);

  RewindBudget& budget_;
  const std::shared_ptr<SharedSession> session_;
  std::optional<Statement> statement_;
  uint64_t query_id_ = 0;

  // Held while rows are computed, and taken before mutex_.
  std::mutex reading_;
  std::optional<Cursor> cursor_;  // Guarded by reading_.
  std::vector<Field> columns_;    // Set before the state is kFinished.

  std::mutex mutex_;  // Guards what follows.
  std::condition_variable_any stopped_;
  Progress progress_;
  State if_interrupted_ = State::kCancelled;
  // Until the last row is computed. Changed only with both locks held.
  std::unique_ptr<Activity::Statement> listing_;
  std::vector<std::string> log_;
  size_t log_lines_read_ = 0;

  std::jthread timer_;
  std::jthread background_;
};

}  // namespace colonnade::hive
