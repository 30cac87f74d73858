#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "types/vector.h"

namespace colonnade {

// Turns rows into text, which it appends to `out`.
class Printer {
 public:
  virtual ~Printer() = default;

  virtual void Add(const Batch& batch, std::string& out) = 0;
  virtual void Finish(std::string& /*out*/) {}
};

// What becomes of text that a spreadsheet would run as a formula. Defusing puts `'` before it.
enum class Formulas : uint8_t { kKept, kDefused };

// RFC 4180. NULL is an empty field and the empty string is "". Appends the header to `out`.
std::unique_ptr<Printer> NewCsvPrinter(std::span<const Field> columns, Formulas formulas,
                                       std::string& out);

// One array, with an object on each line.
std::unique_ptr<Printer> NewJsonPrinter(std::span<const Field> columns);

}  // namespace colonnade
