#pragma once

#include <cstdint>
#include <string>

#include "python/gil.h"
#include "python/link.h"

namespace colonnade::python {

// Writes the rows of `parts`, an iterator of objects with __arrow_c_stream__ and one schema, as
// Session::Ingest does. They are read on this thread, and what they raise is thrown. Needs the GIL.
uint64_t IngestParts(Link& link, const std::string& table, nb::handle parts,
                     const IngestOptions& options);

}  // namespace colonnade::python
