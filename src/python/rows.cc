#include "python/rows.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/error.h"

namespace colonnade::python {
namespace {

// A turn at the session costs two switches of thread, so it goes on for a little longer than asked.
constexpr std::chrono::milliseconds kReadAheadTime(2);
constexpr size_t kReadAheadRows = 32 * kBatchRows;

constexpr const char* kClosed = "The cursor or result is closed";

RowRun WholeOf(Batch batch) {
  const size_t rows = batch.rows;
  return {std::make_shared<const Batch>(std::move(batch)), 0, rows};
}

}  // namespace

void RefuseSecondReading() {
  Fail(ErrorCode::kInvalid,
       "The result has already been read. Run the query again, or keep its rows with hold()");
}

std::shared_ptr<Rows> Rows::Of(const std::shared_ptr<Link>& link,
                               const std::function<Result(Session&)>& statement) {
  auto rows = std::make_shared<Rows>(link);
  link->UseSession([&](Session& session) {
    Result result = statement(session);
    rows->columns_ = std::move(result.columns);
    rows->notices_ = std::move(result.notices);
    rows->rows_affected_ = result.rows_affected;
    if (rows->columns_.empty()) return;
    rows->source_ = link->Adopt<BatchSource>(std::move(result.rows));
    rows->Compute(1);
  });
  if (rows->failure_ && rows->waiting_.empty()) std::rethrow_exception(rows->failure_);
  return rows;
}

Rows::Rows(const HeldRows& held) : columns_(held.columns) {
  for (const Batch& batch : held.batches) {
    waiting_.push_back(WholeOf(batch));
    computed_ += batch.rows;
  }
}

int64_t Rows::Count() const {
  if (columns_.empty()) return rows_affected_ ? static_cast<int64_t>(*rows_affected_) : -1;
  const std::scoped_lock lock(mutex_);
  return source_ == nullptr && !failure_ ? static_cast<int64_t>(computed_) : -1;
}

uint64_t Rows::Taken() const {
  const std::scoped_lock lock(mutex_);
  return taken_;
}

void Rows::Check() const {
  if (link_) link_->Check();
  if (closed_) throw Unusable(kClosed);
}

void Rows::Compute(size_t wanted) {
  std::optional<std::chrono::steady_clock::time_point> deadline;
  std::unique_lock lock(mutex_);
  while (BatchSource* source = source_) {
    if (const uint64_t ready = computed_ - taken_; ready >= wanted) {
      const auto now = std::chrono::steady_clock::now();
      if (!deadline) deadline = now + kReadAheadTime;
      if (ready >= kReadAheadRows || now >= *deadline) return;
    }
    lock.unlock();
    std::optional<Batch> batch;
    try {
      batch = source->Next();
      lock.lock();
    } catch (...) {
      lock.lock();
      failure_ = std::current_exception();
    }
    if (!batch) {
      lock.unlock();
      return DropSource();
    }
    if (failure_) return;  // The rows were abandoned meanwhile.
    computed_ += batch->rows;
    waiting_.push_back(WholeOf(*std::move(batch)));
  }
}

void Rows::DropSource() {
  std::unique_lock lock(mutex_);
  const BatchSource* source = std::exchange(source_, nullptr);
  lock.unlock();
  if (source != nullptr) link_->Discard(source);
}

std::unique_lock<std::mutex> Rows::Await(size_t wanted, Taker taker) {
  Check();
  if (claimed_ && taker != Taker::kClaimant) RefuseSecondReading();
  if (columns_.empty()) {
    Fail(ErrorCode::kInvalid, "There are no rows to read: no statement has returned a table");
  }
  std::unique_lock lock(mutex_);
  while (source_ != nullptr && computed_ - taken_ < wanted) {
    lock.unlock();
    link_->UseSession([&](Session&) { Compute(wanted); });
    lock.lock();
  }
  Check();
  if (failure_ && (waiting_.empty() || computed_ - taken_ < wanted))
    std::rethrow_exception(failure_);
  return lock;
}

std::optional<RowRun> Rows::Take(size_t most, Taker taker) {
  const auto lock = Await(1, taker);
  if (waiting_.empty()) return std::nullopt;
  RowRun& first = waiting_.front();
  RowRun run{first.batch, first.begin, std::min(most, first.count)};
  taken_ += run.count;
  first.begin += run.count;
  first.count -= run.count;
  if (first.count == 0) waiting_.pop_front();
  return run;
}

std::vector<Batch> Rows::Peek(size_t wanted) {
  const auto lock = Await(wanted);
  std::vector<Batch> batches;
  for (size_t rows = 0; rows < wanted && batches.size() < waiting_.size();) {
    const RowRun& run = waiting_[batches.size()];
    batches.push_back(run.batch->Slice(run.begin, run.count));
    rows += run.count;
  }
  return batches;
}

HeldRows Rows::Hold() {
  const auto lock = Await(SIZE_MAX);
  HeldRows held{columns_, {}};
  for (const RowRun& run : std::exchange(waiting_, {})) {
    held.batches.push_back(run.batch->Slice(run.begin, run.count));
  }
  taken_ = computed_;
  return held;
}

void Rows::Close() {
  closed_ = true;
  // A thread that a fork left behind may hold the lock.
  if (!link_ || !link_->forked()) Abandon(std::make_exception_ptr(Unusable(kClosed)));
}

void Rows::Claim() {
  if (claimed_.exchange(true)) RefuseSecondReading();
}

void Rows::Abandon(std::exception_ptr cause) {
  {
    const std::scoped_lock lock(mutex_);
    if (!failure_) failure_ = std::move(cause);
    waiting_.clear();
  }
  DropSource();
}

}  // namespace colonnade::python
