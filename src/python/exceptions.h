#pragma once

#include <exception>

#include "python/gil.h"

namespace colonnade::python {

// The Python exception that stands for `failure`. Needs the GIL.
nb::object ExceptionOf(const std::exception_ptr& failure);

// Makes the module's functions raise those of colonnade.errors.
void TranslateExceptions();

}  // namespace colonnade::python
