#include "python/arrow_out.h"

#include <algorithm>
#include <mutex>
#include <thread>
#include <utility>

#include "api/arrow_export.h"
#include "base/error.h"
#include "base/thread_pool.h"
#include "python/exceptions.h"
#include "python/per_process.h"
#include "types/nested.h"

namespace colonnade::python {
namespace {

// A database's own threads would not do, since it may close while a stream is being read.
struct Converters {
  ThreadPool pool{std::max(std::thread::hardware_concurrency(), 1U)};
};

bool HoldsTimes(const Type& type) {
  return type.Contains(TypeId::kTimestamp) || type.Contains(TypeId::kTimestampLocal) ||
         type.Contains(TypeId::kIntervalDayTime);
}

bool HasNanoseconds(const Vector& values) {
  if (!HoldsTimes(values.type())) return false;
  if (values.type().is_nested())
    return std::ranges::any_of(Unnest(values).children, HasNanoseconds);
  for (size_t row = 0; row < values.size(); ++row) {
    if (!values.IsNull(row) && values.values<Int128>()[row] % 1000 != 0) return true;
  }
  return false;
}

ArrowTime UnitOfFirstRows(Rows& rows) {
  if (std::ranges::none_of(rows.columns(), HoldsTimes, &Field::type))
    return ArrowTime::kMicroseconds;
  for (const Batch& batch : rows.Peek(kBatchRows)) {
    if (std::ranges::any_of(batch.columns, HasNanoseconds)) return ArrowTime::kNanoseconds;
  }
  return ArrowTime::kMicroseconds;
}

// A consumer that takes over the struct leaves its `release` null.
template <typename Struct>
nb::capsule CapsuleOf(const Struct& filled, const char* name) {
  return nb::capsule(std::make_unique<Struct>(filled).release(), name, [](void* address) noexcept {
    const std::unique_ptr<Struct> held(static_cast<Struct*>(address));
    if (held->release != nullptr) held->release(held.get());
  });
}

void RaiseSoon(const nb::python_error& error) {
  const nb::gil_scoped_acquire held;
  const auto raise = [](void* address) {
    const nb::object exception = nb::steal(static_cast<PyObject*>(address));
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
    return -1;
  };
  Py_AddPendingCall(raise, error.value().inc_ref().ptr());
}

}  // namespace

struct ArrowOffer::Shared {
  void Note(const std::exception_ptr& cause) {
    const std::scoped_lock lock(mutex);
    if (!failure) failure = cause;
  }

  std::shared_ptr<Rows> rows;
  std::vector<Field> columns;
  ArrowForms forms;
  bool watching = false;
  std::mutex mutex;
  std::exception_ptr failure;  // Guarded by mutex.
};

class ArrowOffer::Source final : public BatchSource {
 public:
  explicit Source(std::shared_ptr<Shared> shared) : shared_(std::move(shared)) {}

  std::optional<Batch> Next() override try {
    if (!std::exchange(started_, true)) shared_->rows->Claim();
    const std::optional<RowRun> run = shared_->rows->Take(kBatchRows, Rows::Taker::kClaimant);
    if (!run) return std::nullopt;
    return run->batch->Slice(run->begin, run->count);
  } catch (const nb::python_error& interruption) {
    shared_->Note(std::current_exception());
    if (!shared_->watching) RaiseSoon(interruption);
    Fail(ErrorCode::kCancelled, "Interrupted");
  } catch (const std::exception&) {
    shared_->Note(std::current_exception());
    throw;
  }

 private:
  const std::shared_ptr<Shared> shared_;
  bool started_ = false;
};

// The engine's stream, but read without the GIL, which some consumers hold.
class ArrowOffer::Reader {
 public:
  explicit Reader(std::shared_ptr<Shared> shared) : shared_(std::move(shared)) {
    ExportArrowStream({.columns = shared_->columns,
                       .rows = std::make_unique<Source>(shared_),
                       .pool = &PerProcess<Converters>().pool},
                      shared_->forms, kLargeArrowBatch, inner_);
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() { inner_.release(&inner_); }

  static ArrowArrayStream Export(std::unique_ptr<Reader> reader) {
    return {.get_schema = [](ArrowArrayStream* self,
                             ArrowSchema* out) { return Of(self).Schema(*out); },
            .get_next = [](ArrowArrayStream* self, ArrowArray* out) { return Of(self).Next(*out); },
            .get_last_error = [](ArrowArrayStream* self) { return Of(self).LastError(); },
            .release =
                [](ArrowArrayStream* self) {
                  const std::unique_ptr<Reader> last(&Of(self));
                  self->release = nullptr;
                },
            .private_data = reader.release()};
  }

  int Schema(ArrowSchema& out) { return inner_.get_schema(&inner_, &out); }
  const char* LastError() { return inner_.get_last_error(&inner_); }

 private:
  static Reader& Of(ArrowArrayStream* stream) {
    return *static_cast<Reader*>(stream->private_data);
  }

  int Next(ArrowArray& out) {
    const GilReleased released;
    const std::scoped_lock lock(mutex_);
    const int status = inner_.get_next(&inner_, &out);
    // Unless the source has noted why, a value did not fit its Arrow type.
    if (status != 0) shared_->Note(std::make_exception_ptr(Error(ErrorCode::kLimit, LastError())));
    return status;
  }

  const std::shared_ptr<Shared> shared_;
  std::mutex mutex_;  // pyarrow lets threads share a reader.
  ArrowArrayStream inner_{};
};

ArrowOffer::ArrowOffer(std::shared_ptr<Rows> rows, std::optional<ArrowTime> unit, bool watching,
                       const std::vector<std::string>& names, bool string_views)
    : shared_(std::make_shared<Shared>()) {
  if (rows->Peek(1).empty() && rows->Taken() > 0) RefuseSecondReading();
  shared_->columns = rows->columns();
  for (size_t i = 0; i < names.size(); ++i) shared_->columns.at(i).name = names[i];
  shared_->forms = {.unit = unit ? *unit : UnitOfFirstRows(*rows), .string_views = string_views};
  shared_->watching = watching;
  shared_->rows = std::move(rows);
}

nb::capsule ArrowOffer::Schema() const {
  Reader reader(shared_);
  ArrowSchema schema{};
  if (reader.Schema(schema) != 0) throw Error(ErrorCode::kUnsupported, reader.LastError());
  return CapsuleOf(schema, "arrow_schema");
}

nb::capsule ArrowOffer::Stream() const {
  return CapsuleOf(Reader::Export(std::make_unique<Reader>(shared_)), "arrow_array_stream");
}

nb::object ArrowOffer::failure() const {
  std::unique_lock lock(shared_->mutex);
  const std::exception_ptr failure = shared_->failure;
  lock.unlock();
  return failure ? ExceptionOf(failure) : nb::none();
}

}  // namespace colonnade::python
