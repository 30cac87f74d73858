#include "python/exceptions.h"

#include <new>
#include <string_view>
#include <system_error>

#include "colonnade/error.h"
#include "python/link.h"
#include "python/values.h"

namespace colonnade::python {
namespace {

// No code sets these apart from other faults of the input.
bool BreaksConstraint(std::string_view message) {
  const size_t row = message.find("A row ");
  return row != std::string_view::npos && message.find(" breaks ", row) != std::string_view::npos;
}

const char* ClassNameOf(const Error& error) {
  switch (error.code()) {
    case ErrorCode::kInvalid:
      return BreaksConstraint(error.what()) ? "IntegrityError" : "ProgrammingError";
    case ErrorCode::kNotFound:
      return "NotFoundError";
    case ErrorCode::kAlreadyExists:
      return "AlreadyExistsError";
    case ErrorCode::kUnsupported:
      return "NotSupportedError";
    case ErrorCode::kLimit:
      return "DataError";
    case ErrorCode::kCancelled:
      return "CancelledError";
    case ErrorCode::kDamaged:
      return "InternalError";
    default:
      return "OperationalError";
  }
}

nb::object MakeException(const char* name, std::string_view message) {
  return nb::module_::import_("colonnade.errors")
      .attr(name)(Checked(PyUnicode_DecodeUTF8(
          message.data(), static_cast<Py_ssize_t>(message.size()), "backslashreplace")));
}

}  // namespace

nb::object ExceptionOf(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const nb::python_error& error) {
    return nb::borrow(error.value());
  } catch (const Error& error) {
    return MakeException(ClassNameOf(error), error.what());
  } catch (const Unusable& error) {
    return MakeException("InterfaceError", error.what());
  } catch (const std::system_error& error) {
    return MakeException("OperationalError", error.what());
  } catch (const std::bad_alloc&) {
    return nb::handle(PyExc_MemoryError)();
  } catch (const std::exception& error) {
    return MakeException("InternalError", error.what());
  }
}

void TranslateExceptions() {
  nb::register_exception_translator([](const std::exception_ptr& failure, void*) {
    try {
      const nb::object exception = ExceptionOf(failure);
      PyErr_SetObject(exception.type().ptr(), exception.ptr());
    } catch (nb::python_error& error) {
      error.restore();
    }
  });
}

}  // namespace colonnade::python
