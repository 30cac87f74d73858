#include "hiveserver2/operation.h"

#include "base/error.h"

namespace colonnade::hive {
namespace {

// A write is analysed as it runs. Its reply waits so long, to report a mistake in its text.
constexpr std::chrono::milliseconds kTimeToCompileWrite(200);
constexpr std::chrono::seconds kMaxTimeout = std::chrono::years(1);

bool IsFaultInText(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const SqlError& error) {
    return error.cause().in_text;
  } catch (const std::exception&) {
    return false;
  }
}

bool IsCancellation(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    return error.code() == ErrorCode::kCancelled;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace

Operation::Operation(Result result, RewindBudget& budget) : budget_(budget) {
  if (result.rows) cursor_.emplace(std::move(result.rows), budget_);
  Finish(std::move(result));
}

Operation::Operation(std::shared_ptr<SharedSession> session, std::string text,
                     ClientSettings settings, const RunOptions& options, Activity& activity,
                     RewindBudget& budget, const net::Connection& client)
    : budget_(budget), session_(std::move(session)) {
  using Kind = ParsedStatement::Kind;
  statement_.emplace(*session_, std::move(text), std::move(settings));
  listing_ = activity.Begin("hive", session_->access(), statement_->text(),
                            [this] { statement_->Cancel(); });
  query_id_ = listing_->id();
  log_.push_back(fmt::format("INFO  : Query ID = {}", query_id_));
  if (options.timeout.count() > 0) {
    timer_ = std::jthread([this, timeout = std::min(options.timeout, kMaxTimeout)](
                              const std::stop_token& stop) { CancelAfter(stop, timeout); });
  }
  Kind kind = Kind::kOther;
  listing_->Run([&] { kind = statement_->Compile(); }, &client);

  // Of the other kinds, it is not known beforehand whether they have a result set.
  if (options.is_async && kind != Kind::kSetting && kind != Kind::kOther) {
    {
      const std::scoped_lock lock(mutex_);
      progress_.has_result_set = kind == Kind::kQuery;
    }
    background_ = std::jthread([this] { RunToFirstRows(nullptr); });
    if (kind == Kind::kQuery) return;
    const std::exception_ptr failure = Await(kTimeToCompileWrite).failure;
    if (failure && IsFaultInText(failure)) std::rethrow_exception(failure);
    return;
  }
  RunToFirstRows(&client);
  if (const std::exception_ptr failure = Await({}).failure) std::rethrow_exception(failure);
  if (kind == Kind::kInsert && options.inserts_have_results) {
    Result nothing = TextResult({"result"}, {});
    cursor_.emplace(std::move(nothing.rows), budget_);
    columns_ = std::move(nothing.columns);
    const std::scoped_lock lock(mutex_);
    progress_.has_result_set = true;
  }
}

Operation::~Operation() { Cancel(); }

void Operation::RunToFirstRows(const net::Connection* client) {
  const std::scoped_lock reading(reading_);
  try {
    Result result;
    listing_->Run(
        [&] {
          result = statement_->Run();
          if (!result.rows) return;
          // A small result is then whole, and holds nothing of the query's.
          cursor_.emplace(std::move(result.rows), budget_).ReadAhead(kBatchRows);
        },
        client);
    if (!cursor_ || cursor_->is_computed()) StopListing();
    Finish(std::move(result));
  } catch (const std::exception&) {
    RecordFailure(std::current_exception());
  }
}

void Operation::Finish(Result result) {
  columns_ = std::move(result.columns);
  const std::scoped_lock lock(mutex_);
  for (const std::string& notice : result.notices) log_.push_back("WARN  : " + notice);
  if (result.rows_affected) {
    log_.push_back(fmt::format("INFO  : Rows changed: {}", *result.rows_affected));
  }
  progress_ = {State::kFinished, nullptr, cursor_.has_value(), result.rows_affected};
  stopped_.notify_all();
}

void Operation::StopListing() {
  const std::scoped_lock lock(mutex_);
  listing_.reset();
}

void Operation::RecordFailure(const std::exception_ptr& failure) {
  cursor_.reset();
  StopListing();
  const std::scoped_lock lock(mutex_);
  progress_.state = IsCancellation(failure) ? if_interrupted_ : State::kFailed;
  progress_.failure =
      progress_.state == State::kTimedOut
          ? std::make_exception_ptr(Error(ErrorCode::kCancelled, "The query timed out"))
          : failure;
  stopped_.notify_all();
}

void Operation::Interrupt(State outcome) {
  const std::scoped_lock lock(mutex_);
  if (!listing_ || (outcome == State::kTimedOut && progress_.state != State::kRunning)) return;
  if_interrupted_ = outcome;
  listing_->Kill();
}

void Operation::CancelAfter(const std::stop_token& stop, std::chrono::seconds timeout) {
  std::unique_lock lock(mutex_);
  stopped_.wait_for(lock, stop, timeout, [this] { return progress_.state != State::kRunning; });
  lock.unlock();
  if (!stop.stop_requested()) Interrupt(State::kTimedOut);
}

void Operation::Cancel() {
  Interrupt(State::kCancelled);
  {
    std::unique_lock lock(mutex_);
    stopped_.wait(lock, [this] { return progress_.state != State::kRunning; });
    if (progress_.rows_changed) return;
  }
  const std::scoped_lock reading(reading_);
  if (cursor_) RecordFailure(std::make_exception_ptr(Error(ErrorCode::kCancelled, "Cancelled")));
}

Operation::Progress Operation::Await(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  stopped_.wait_for(lock, patience, [this] { return progress_.state != State::kRunning; });
  return progress_;
}

bool Operation::IsSpent() {
  if (Await({}).state == State::kRunning) return false;
  const std::unique_lock reading(reading_, std::try_to_lock);
  return reading && (!cursor_ || cursor_->is_at_end());
}

const std::vector<Field>& Operation::Columns() {
  std::unique_lock lock(mutex_);
  stopped_.wait(lock, [this] { return progress_.state != State::kRunning; });
  if (progress_.failure) std::rethrow_exception(progress_.failure);
  if (!progress_.has_result_set) Fail(ErrorCode::kInvalid, "The statement has no result set");
  return columns_;
}

Page Operation::Fetch(const PageSize& size, bool rewind, const net::Connection& client) {
  while (Await(std::chrono::milliseconds(100)).state == State::kRunning) {
    if (client.PeerHasLeft()) Fail(ErrorCode::kCancelled, "The client has left");
  }
  const std::scoped_lock reading(reading_);
  Columns();
  if (rewind) cursor_->Rewind();
  if (!listing_) return cursor_->Next(size);
  try {
    Page page;
    listing_->Run([&] { page = cursor_->Next(size); }, &client);
    if (cursor_->is_computed()) StopListing();
    return page;
  } catch (const std::exception&) {
    RecordFailure(std::current_exception());
    throw;
  }
}

Page Operation::FetchLog(size_t max_rows, bool rewind) {
  const std::scoped_lock lock(mutex_);
  if (rewind) log_lines_read_ = 0;
  Page page{.offset = log_lines_read_};
  VectorBuilder lines(TypeId::kString);
  while (log_lines_read_ < log_.size() && lines.size() < max_rows) {
    lines.Append(std::string_view(log_[log_lines_read_++]));
  }
  const size_t rows = lines.size();
  page.batches.push_back({{lines.Finish()}, rows});
  page.has_more = log_lines_read_ < log_.size();
  return page;
}

}  // namespace colonnade::hive
