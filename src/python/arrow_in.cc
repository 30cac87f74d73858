#include "python/arrow_in.h"

#include <cerrno>
#include <exception>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "python/values.h"

namespace colonnade::python {
namespace {

// The names and types, as text that can be compared.
std::string ShapeOf(const ArrowSchema& schema) {
  std::string shape =
      fmt::format("{:?} {}(", schema.name != nullptr ? schema.name : "", schema.format);
  for (int64_t i = 0; i < schema.n_children; ++i) shape += ShapeOf(*schema.children[i]);
  if (schema.dictionary != nullptr) shape += ShapeOf(*schema.dictionary);
  return shape + ")";
}

// The streams of several Python objects as one. Made and destroyed with the GIL.
class ChainedParts {
 public:
  explicit ChainedParts(nb::handle parts) : parts_(nb::iter(parts)) {
    if (!OpenNextPart()) Fail(ErrorCode::kInvalid, "The data has no parts, and so no columns");
  }

  // It must not outlive this object.
  ArrowArrayStream Stream() {
    return {.get_schema =
                [](ArrowArrayStream* self, ArrowSchema* out) {
                  return Call(self, [&](ChainedParts& parts) { *out = parts.Schema(); });
                },
            .get_next =
                [](ArrowArrayStream* self, ArrowArray* out) {
                  return Call(self, [&](ChainedParts& parts) { *out = parts.Next(); });
                },
            .get_last_error = [](ArrowArrayStream*) { return "Python could not give the data"; },
            .release = [](ArrowArrayStream* self) { self->release = nullptr; },
            .private_data = this};
  }
  const std::exception_ptr& failure() const { return failure_; }

 private:
  template <typename Work>
  static int Call(ArrowArrayStream* stream, const Work& work) {
    auto& self = *static_cast<ChainedParts*>(stream->private_data);
    try {
      if (!self.failure_) RunOnCaller([&] { work(self); });
    } catch (const std::exception&) {
      self.failure_ = std::current_exception();
    }
    return self.failure_ ? EIO : 0;
  }

  void Require(int status) const {
    if (status == 0) return;
    const char* text = current_->get_last_error(current_);
    const std::string_view cause = text != nullptr ? text : "no cause was given";
    // pyarrow has turned its generator's exception into text.
    if (cause.find("KeyboardInterrupt") != std::string_view::npos) {
      const nb::gil_scoped_acquire held;
      PyErr_SetNone(PyExc_KeyboardInterrupt);
      throw nb::python_error();
    }
    Fail(ErrorCode::kIo, "The data could not be read: {}", cause);
  }

  bool OpenNextPart() {
    const nb::gil_scoped_acquire held;
    const nb::object part = nb::steal(PyIter_Next(parts_.ptr()));
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    if (!part.is_valid()) return false;
    capsule_ = part.attr("__arrow_c_stream__")();
    current_ =
        static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule_.ptr(), "arrow_array_stream"));
    if (current_ == nullptr) throw nb::python_error();
    if (current_->release == nullptr) Fail(ErrorCode::kInvalid, "The data has already been read");

    ArrowSchema schema = Schema();
    std::string shape = ShapeOf(schema);
    schema.release(&schema);
    if (++count_ > 1 && shape != shape_) {
      Fail(ErrorCode::kInvalid,
           "Part {} of the data differs from the first in its columns' names or types", count_);
    }
    shape_ = std::move(shape);
    return true;
  }

  ArrowSchema Schema() const {
    ArrowSchema schema{};
    Require(current_->get_schema(current_, &schema));
    return schema;
  }

  ArrowArray Next() {
    ArrowArray array{};
    while (!ended_) {
      Require(current_->get_next(current_, &array));
      if (array.release != nullptr) break;
      ended_ = !OpenNextPart();
    }
    return array;
  }

  nb::object parts_;
  nb::object capsule_;  // Owns current_.
  ArrowArrayStream* current_ = nullptr;
  std::string shape_;
  size_t count_ = 0;
  bool ended_ = false;
  std::exception_ptr failure_;
};

}  // namespace

uint64_t IngestParts(Link& link, const std::string& table, nb::handle parts,
                     const IngestOptions& options) {
  link.Check();
  ChainedParts chain(parts);
  uint64_t rows = 0;
  try {
    link.UseSession([&](Session& session) {
      ArrowArrayStream stream = chain.Stream();
      rows = session.Ingest(table, stream, options);
      link.written = true;
    });
  } catch (const Error&) {
    if (chain.failure()) std::rethrow_exception(chain.failure());
    throw;
  }
  return rows;
}

}  // namespace colonnade::python
