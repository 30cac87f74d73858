#pragma once

#include "types/vector.h"

namespace colonnade {

// Writes one new file. The file is whole only once Close has returned.
class FileWriter {
 public:
  virtual ~FileWriter() = default;

  // Takes at most kBatchRows rows. Throws kInvalid for a value that the format cannot hold.
  // Thread-safe, but rows keep their order only if no two calls overlap.
  virtual void Append(const Batch& rows) = 0;
  virtual void Close() = 0;
};

}  // namespace colonnade
