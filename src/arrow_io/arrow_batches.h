#pragma once

#include <cstddef>
#include <deque>
#include <exception>
#include <vector>

#include "arrow_io/arrow_arrays.h"
#include "sql/statements/result.h"

namespace colonnade {

// Gathers a result's rows into Arrow arrays, and makes several at once if they are large. For one
// thread at a time. The caller must release what it returns.
class ArrowBatches {
 public:
  ArrowBatches(Result result, ArrowForms forms, size_t batch_rows);
  ~ArrowBatches();
  ArrowBatches(const ArrowBatches&) = delete;
  ArrowBatches& operator=(const ArrowBatches&) = delete;

  ArrowSchema Schema() const;
  // At the end, returns one that is marked as released. Once it has thrown, it always does.
  ArrowArray Next();

 private:
  struct Made {
    std::vector<Batch> parts;
    ArrowArray array{};
    std::exception_ptr failure;
  };

  void MakeMore();
  // Returns whether there may be more rows.
  bool Gather(std::vector<Batch>& parts);

  const Result result_;
  const ArrowForms forms_;
  const size_t batch_rows_;
  Batch rest_;
  std::deque<Made> ready_;
};

}  // namespace colonnade
