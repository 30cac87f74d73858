#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "python/gil.h"
#include "python/rows.h"

namespace colonnade::python {

// Offers rows through Arrow's PyCapsule protocol. A stream takes rows only as it is read, on any
// thread, with or without the GIL. The methods here need it.
class ArrowOffer {
 public:
  // Only an error's text crosses Arrow's interface. A caller who is `watching` raises failure()
  // itself. Otherwise an interruption by Ctrl-C is raised as soon as Python runs again.
  // `names` replace those of the columns, unless empty.
  ArrowOffer(std::shared_ptr<Rows> rows, std::optional<ArrowTime> unit, bool watching,
             const std::vector<std::string>& names, bool string_views);

  nb::capsule Schema() const;
  nb::capsule Stream() const;
  // What ended a stream early, or None.
  nb::object failure() const;

 private:
  struct Shared;
  class Source;
  class Reader;

  std::shared_ptr<Shared> shared_;
};

}  // namespace colonnade::python
