#include "api/arrow_export.h"

#include <algorithm>
#include <cerrno>
#include <deque>
#include <exception>
#include <string>
#include <utility>

#include "arrow_io/arrow_arrays.h"
#include "base/error.h"
#include "base/thread_pool.h"

namespace colonnade {
namespace {

// Gathers a result's rows into arrays, and makes several at once if they are large.
class ArrowBatches {
 public:
  ArrowBatches(Result result, ArrowTime unit, size_t batch_rows)
      : result_(std::move(result)), unit_(unit), batch_rows_(std::max<size_t>(batch_rows, 1)) {}
  ArrowBatches(const ArrowBatches&) = delete;
  ArrowBatches& operator=(const ArrowBatches&) = delete;
  ~ArrowBatches() {
    for (Made& made : ready_) {
      if (made.array.release != nullptr) made.array.release(&made.array);
    }
  }

  ArrowSchema Schema() const { return ExportArrowSchema(result_.columns, unit_); }

  // At the end, returns one that is marked as released.
  ArrowArray Next() {
    if (ready_.empty()) MakeMore();
    if (ready_.empty()) return {};
    if (ready_.front().failure) std::rethrow_exception(ready_.front().failure);
    const ArrowArray array = ready_.front().array;
    ready_.pop_front();
    return array;
  }

 private:
  struct Made {
    std::vector<Batch> parts;
    ArrowArray array{};
    std::exception_ptr failure;
  };

  void MakeMore() {
    const bool in_parallel = result_.pool != nullptr && batch_rows_ > kBatchRows;
    const size_t wanted = in_parallel ? result_.pool->threads() : 1;
    try {
      while (ready_.size() < wanted && Gather(ready_.emplace_back().parts)) {
      }
    } catch (const std::exception&) {
      // The rows before a failure come first.
      ready_.push_back({.failure = std::current_exception()});
    }
    std::erase_if(ready_, [](const Made& made) { return made.parts.empty() && !made.failure; });
    const auto convert = [&](size_t index, size_t /*worker*/) {
      Made& made = ready_[index];
      if (made.failure) return;
      try {
        made.array = ExportArrowBatch(result_.columns, std::exchange(made.parts, {}), unit_);
      } catch (const std::exception&) {
        made.failure = std::current_exception();
      }
    };
    if (in_parallel) return result_.pool->ForEach(ready_.size(), convert);
    for (size_t i = 0; i < ready_.size(); ++i) convert(i, 0);
  }

  // Returns whether there may be more rows.
  bool Gather(std::vector<Batch>& parts) {
    // gRPC's clients take a message of 16 MiB, and a value may double in size on its way to Arrow.
    constexpr size_t kMaxBytes = size_t{7} << 20;
    size_t rows = 0;
    size_t bytes = 0;
    while (rows < batch_rows_) {
      if (rest_.rows == 0) rest_ = result_.Next().value_or(Batch());
      if (rest_.rows == 0) return false;
      Batch part = std::exchange(rest_, {});
      size_t part_bytes = part.ByteSize();
      if (rows + part.rows > batch_rows_ || bytes + part_bytes > kMaxBytes) {
        rest_ = std::move(part);
        if (rows > 0) break;
        part = rest_.Slice(0, std::min(rest_.rows, batch_rows_));
        while ((part_bytes = part.ByteSize()) > kMaxBytes && part.rows > 1) {
          part = part.Slice(0, part.rows / 2);
        }
        rest_ = rest_.Slice(part.rows, rest_.rows - part.rows);
      }
      rows += part.rows;
      bytes += part_bytes;
      parts.push_back(std::move(part));
    }
    return true;
  }

  const Result result_;
  const ArrowTime unit_;
  const size_t batch_rows_;
  Batch rest_;
  std::deque<Made> ready_;
};

struct ExportedStream {
  // No exception may cross the interface. A stream that has failed stays so, or it would seem to
  // go on without the rows that it lost.
  template <typename Work>
  static int Call(ArrowArrayStream* stream, const Work& work) {
    ExportedStream& self = *static_cast<ExportedStream*>(stream->private_data);
    try {
      if (self.status == 0) work(self.batches);
    } catch (const std::exception& error) {
      const auto* ours = dynamic_cast<const Error*>(&error);
      self.last_error = error.what();
      self.status = ours != nullptr && ours->code() == ErrorCode::kCancelled ? ECANCELED : EIO;
    }
    return self.status;
  }

  ArrowBatches batches;
  int status = 0;
  std::string last_error;
};

}  // namespace

void ExportArrowStream(Result result, ArrowTime unit, size_t batch_rows, ArrowArrayStream& stream) {
  stream.private_data = new ExportedStream{{std::move(result), unit, batch_rows}};
  stream.get_schema = [](ArrowArrayStream* self, ArrowSchema* out) {
    return ExportedStream::Call(self, [&](ArrowBatches& batches) { *out = batches.Schema(); });
  };
  stream.get_next = [](ArrowArrayStream* self, ArrowArray* out) {
    return ExportedStream::Call(self, [&](ArrowBatches& batches) { *out = batches.Next(); });
  };
  stream.get_last_error = [](ArrowArrayStream* self) {
    return static_cast<ExportedStream*>(self->private_data)->last_error.c_str();
  };
  stream.release = [](ArrowArrayStream* self) {
    delete static_cast<ExportedStream*>(self->private_data);
    self->release = nullptr;
  };
}

}  // namespace colonnade
