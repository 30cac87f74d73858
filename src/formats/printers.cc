#include "formats/printers.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "formats/json_column.h"
#include "types/json_string.h"
#include "types/text.h"

namespace colonnade {
namespace {

bool LooksLikeFormula(std::string_view text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  if (text.starts_with('=') || text.starts_with('@')) return true;
  // A signed number is only that.
  return (text.starts_with('+') || text.starts_with('-')) &&
         text.find_first_not_of("0123456789.", 1) != std::string_view::npos;
}

class CsvPrinter final : public Printer {
 public:
  CsvPrinter(std::span<const Field> columns, Formulas formulas, std::string& out)
      : formulas_(formulas) {
    for (const Field& column : columns) {
      const size_t start = out.size();
      out += column.name;
      EndText(out, start);
      out += ',';
    }
    out.back() = '\n';
  }

  void Add(const Batch& batch, std::string& out) override {
    for (size_t row = 0; row < batch.rows; ++row) {
      for (const Vector& column : batch.columns) {
        if (!column.IsNull(row)) {
          const size_t start = out.size();
          AppendDisplayText(out, column, row);
          if (column.type().physical() == Physical::kBytes) EndText(out, start);
        }
        out += ',';
      }
      out.back() = '\n';
    }
  }

 private:
  void EndText(std::string& out, size_t start) const {
    if (formulas_ == Formulas::kDefused && LooksLikeFormula(std::string_view(out).substr(start))) {
      out.insert(start, 1, '\'');
    }
    const std::string_view field = std::string_view(out).substr(start);
    const auto special = [](char c) { return c == ',' || c == '"' || c == '\n' || c == '\r'; };
    if (!field.empty() && std::ranges::none_of(field, special)) return;
    out.replace(start, field.size(), '"' + absl::StrReplaceAll(field, {{"\"", "\"\""}}) + '"');
  }

  const Formulas formulas_;
};

class JsonPrinter final : public Printer {
 public:
  explicit JsonPrinter(std::span<const Field> columns) {
    for (const Field& column : columns) {
      std::string key(1, keys_.empty() ? '{' : ',');
      AppendUtf8JsonString(key, column.name);
      keys_.push_back(key + ':');
    }
  }

  void Add(const Batch& batch, std::string& out) override {
    std::vector<JsonColumn> columns(batch.columns.begin(), batch.columns.end());
    for (size_t row = 0; row < batch.rows; ++row) {
      out += std::exchange(started_, true) ? ",\n " : "[";
      for (size_t i = 0; i < columns.size(); ++i) {
        out += keys_[i];
        columns[i].Append(out, row);
      }
      out += '}';
    }
  }

  void Finish(std::string& out) override { out += started_ ? "]\n" : "[]\n"; }

 private:
  std::vector<std::string> keys_;  // Each with the punctuation around it.
  bool started_ = false;
};

}  // namespace

std::unique_ptr<Printer> NewCsvPrinter(std::span<const Field> columns, Formulas formulas,
                                       std::string& out) {
  return std::make_unique<CsvPrinter>(columns, formulas, out);
}

std::unique_ptr<Printer> NewJsonPrinter(std::span<const Field> columns) {
  return std::make_unique<JsonPrinter>(columns);
}

}  // namespace colonnade
