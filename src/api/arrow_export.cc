#include "api/arrow_export.h"

#include <cerrno>
#include <exception>
#include <string>
#include <utility>

#include "arrow_io/arrow_batches.h"
#include "base/error.h"

namespace colonnade {
namespace {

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

void ExportArrowStream(Result result, ArrowForms forms, size_t batch_rows,
                       ArrowArrayStream& stream) {
  stream.private_data = new ExportedStream{{std::move(result), forms, batch_rows}};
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
