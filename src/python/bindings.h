#pragma once

// Each adds its classes to the module. python/colonnade/_native.pyi describes them.

#include <memory>

#include "python/gil.h"
#include "python/link.h"

namespace colonnade::python {

using nb::literals::operator""_a;

// What Python holds. A shared_ptr that nanobind made would need the GIL to let go.
template <typename T>
struct Handle {
  T* operator->() const { return shared.get(); }

  std::shared_ptr<T> shared;
};

using LinkHandle = Handle<Link>;

void BindSql(nb::module_& module);
void BindWideTables(nb::module_& module);
void BindJsonRows(nb::module_& module);

}  // namespace colonnade::python
