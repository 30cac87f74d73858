#pragma once

#include <optional>
#include <string>
#include <vector>

#include "colonnade/error.h"
#include "load/load_context.h"
#include "load/source_file.h"

namespace colonnade {

struct PreviewOptions {
  // Its `header` is ignored.
  FileOptions file;
  std::optional<bool> header;
  std::vector<std::string> null_texts;
};

struct Preview {
  // Those that were given, with a suggestion for each of the others.
  FileOptions options;
  // Their types suit the file's first records. A later one may need a wider type.
  std::vector<Field> columns;
  // The first 100. Those of a text file are STRING.
  Batch rows;
  std::vector<std::string> notices;
  // Why the file cannot be read with `options`.
  std::optional<Error> error;
};

// Shows a user how a regular file would be imported, from its start alone.
Preview PreviewFile(const std::string& path, const PreviewOptions& asked,
                    const LoadContext& context);

}  // namespace colonnade
