#pragma once

// SQL values as Python's, and back. Everything here needs the GIL.
//
// A string's bytes need not be UTF-8. Those that are not become lone surrogates, as in Python's
// file names, and turn back into the same bytes.

#include <string>
#include <string_view>
#include <vector>

#include "colonnade/session.h"
#include "python/gil.h"
#include "python/rows.h"

namespace colonnade::python {

// To be called once, before the rest.
void PrepareToPython();
void PrepareFromPython();

// Takes over a new reference from Python's C API, and throws if that call failed.
inline nb::object Checked(PyObject* made) {
  if (made == nullptr) throw nb::python_error();
  return nb::steal(made);
}
nb::handle DecimalClass();

nb::object TextToPython(std::string_view bytes);
nb::object RowToPython(const Batch& batch, size_t row);

// The bytes of a str, bytes, bytearray or memoryview. Otherwise raises TypeError, naming `what`.
std::string BytesFromPython(nb::handle object, const char* what);
// From a sequence, or None. Throws kInvalid for a value that no `?` takes.
std::vector<Parameter> ParametersFromPython(nb::handle sequence);
// Throws kLimit for a value that its column cannot hold.
HeldRows RowsFromPython(std::vector<Field> columns, nb::handle rows);

}  // namespace colonnade::python
