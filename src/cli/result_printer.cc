#include "cli/result_printer.h"

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "cli/terminal.h"
#include "formats/printers.h"
#include "types/text.h"

namespace colonnade {
namespace {

void AppendValueOrNull(std::string& out, const Vector& values, size_t row) {
  if (values.IsNull(row)) {
    out += "NULL";
  } else {
    AppendDisplayText(out, values, row);
  }
}

class TsvPrinter final : public Printer {
 public:
  void Add(const Batch& batch, std::string& out) override {
    for (size_t row = 0; row < batch.rows; ++row) {
      for (const Vector& column : batch.columns) {
        AppendValueOrNull(out, column, row);
        out += '\t';
      }
      out.back() = '\n';
    }
  }
};

// Aligns a page of rows at a time, so that memory is bounded. Later pages may only widen a column.
class TablePrinter final : public Printer {
 public:
  explicit TablePrinter(std::span<const Field> columns)
      : columns_(columns), widths_(columns.size()) {
    for (const Field& column : columns) AddCell(column.name);
  }

  void Add(const Batch& batch, std::string& out) override {
    std::string text;
    for (size_t row = 0; row < batch.rows; ++row) {
      for (const Vector& column : batch.columns) {
        text.clear();
        AppendValueOrNull(text, column, row);
        AddCell(text);
      }
    }
    if (cells_.size() >= kPageCells) PrintPage(out);
  }

  void Finish(std::string& out) override {
    PrintPage(out);
    PrintRule(out, "└", "┴", "┘");
  }

 private:
  static constexpr size_t kPageCells = 100'000;
  // One long value must not pad every other row to its length.
  static constexpr size_t kMaxPaddedWidth = 200;

  void AddCell(std::string_view text) {
    size_t& width = widths_[cells_.size() % columns_.size()];
    width = std::max(width, std::min(cells_.emplace_back(text).width, kMaxPaddedWidth));
  }

  void PrintPage(std::string& out) {
    for (size_t first = 0; first < cells_.size(); first += columns_.size()) {
      const bool is_header = !std::exchange(started_, true);
      if (is_header) PrintRule(out, "┌", "┬", "┐");
      PrintRow(out, std::span(cells_).subspan(first, columns_.size()));
      if (is_header) PrintRule(out, "├", "┼", "┤");
    }
    cells_.clear();
  }

  void PrintRow(std::string& out, std::span<const VisibleText> cells) const {
    for (size_t i = 0; i < cells.size(); ++i) {
      const size_t padding = widths_[i] - std::min(widths_[i], cells[i].width);
      const size_t before = columns_[i].type.is_numeric() ? padding : 0;
      out.append("│").append(before + 1, ' ').append(cells[i].text);
      out.append(padding - before + 1, ' ');
    }
    out += "│\n";
  }

  void PrintRule(std::string& out, std::string_view left, std::string_view middle,
                 std::string_view right) const {
    for (size_t i = 0; i < widths_.size(); ++i) {
      out += i == 0 ? left : middle;
      for (size_t n = 0; n < widths_[i] + 2; ++n) out += "─";
    }
    out.append(right) += '\n';
  }

  std::span<const Field> columns_;
  std::vector<size_t> widths_;
  std::vector<VisibleText> cells_;  // The page, row by row.
  bool started_ = false;
};

std::unique_ptr<Printer> StartPrinter(std::span<const Field> columns, OutputFormat format,
                                      std::string& out) {
  switch (format) {
    case OutputFormat::kTable:
      return std::make_unique<TablePrinter>(columns);
    case OutputFormat::kCsv:
      return NewCsvPrinter(columns, Formulas::kKept, out);
    case OutputFormat::kJson:
      return NewJsonPrinter(columns);
    case OutputFormat::kTsvWithHeader:
      for (const Field& column : columns) out += column.name + '\t';
      out.back() = '\n';
      break;
    case OutputFormat::kTsv:
      break;
  }
  return std::make_unique<TsvPrinter>();
}

}  // namespace

uint64_t PrintResult(const Result& result, OutputFormat format) {
  std::string out;
  const std::unique_ptr<Printer> printer = StartPrinter(result.columns, format, out);
  uint64_t rows = 0;
  while (const std::optional<Batch> batch = result.Next()) {
    rows += batch->rows;
    printer->Add(*batch, out);
    WriteOutput(out);
    out.clear();
  }
  printer->Finish(out);
  WriteOutput(out);
  return rows;
}

}  // namespace colonnade
