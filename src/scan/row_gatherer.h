#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "scan/part_outputs.h"

namespace colonnade {

// Joins the few rows that a filter leaves in each batch into long batches. Every later step has a
// cost for each batch, which would outweigh that of its rows.
class RowGatherer {
 public:
  using Emit = std::function<void(Batch)>;

  RowGatherer(PartOutputs& outputs, size_t output_count)
      : outputs_(outputs), columns_(output_count) {}

  void Add(PartRows& rows, const Emit& emit);
  void Flush(const Emit& emit);

 private:
  // Codes, if the output is looked up by them, and otherwise values. Neither, for a constant.
  struct Gathered {
    std::vector<uint32_t> codes;
    std::vector<Vector> values;
  };

  PartOutputs& outputs_;
  std::vector<Gathered> columns_;
  size_t rows_ = 0;
};

}  // namespace colonnade
