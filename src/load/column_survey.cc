#include "load/column_survey.h"

#include <algorithm>
#include <limits>
#include <mutex>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "base/error.h"
#include "load/type_inference.h"

namespace colonnade {
namespace {

constexpr uint64_t kNever = std::numeric_limits<uint64_t>::max();

// Such as 007, 1,5 or 01/02/2024.
bool LooksLikeNumberOrDate(std::string_view text) {
  return text.find_first_of("0123456789") != std::string_view::npos &&
         text.find_first_not_of("0123456789 +-.,/:%$()TZ") == std::string_view::npos;
}

// Such as a column of numbers whose first value is `n/a`.
bool MostlyTyped(const Vector& fields) {
  int64_t balance = 0;
  for (const std::string_view text : std::span(fields.values<std::string_view>(), fields.size())) {
    if (!text.empty()) balance += ShapeOf(text).kind == TextShape::kText ? -1 : 1;
  }
  return balance > 0;
}

// Places are orders of Records, and the earliest is kept, so threads do not change the result.
struct Findings {
  void Merge(Findings other) {
    types.Merge(other.types);
    first_seen = std::min(first_seen, other.first_seen);
    first_typed = std::min(first_typed, other.first_typed);
    if (other.first_text >= first_text) return;
    first_text = other.first_text;
    seems_typed = other.seems_typed;
    why_text = std::move(other.why_text);
  }

  TypeInference types;
  std::pair<uint64_t, size_t> first_seen = {kNever, 0};  // With its index among the columns.
  uint64_t first_typed = kNever;
  uint64_t first_text = kNever;
  bool seems_typed = false;
  std::string why_text;
};

Findings Examine(const Records& records, size_t column, uint64_t order) {
  Findings found;
  const Vector& fields = records.fields.columns[column];
  found.types.Add(fields);
  // A JSON string stays text, unless it is a date, which JSON has no other way to write.
  const Type type = found.types.type();
  if (!records.had_strings.empty() && records.had_strings[column] &&
      (type.is_numeric() || type.id == TypeId::kBoolean)) {
    found.types.AddText();
    return found;
  }
  for (size_t row = 0; row < fields.size(); ++row) {
    const std::string_view text = fields.values<std::string_view>()[row];
    if (text.empty()) continue;
    if (ShapeOf(text).kind == TextShape::kText) {
      found.first_text = order;
      found.seems_typed = LooksLikeNumberOrDate(text) || MostlyTyped(fields);
      found.why_text = fmt::format("{} ({})", QuoteExcerpt(text), records.PlaceOf(row).ToString());
      break;
    }
    found.first_typed = order;
    if (!found.types.is_text()) break;
  }
  return found;
}

class Surveyor {
 public:
  Surveyor(const NullRule& nulls, const std::function<bool(const std::string&)>& needs_type)
      : nulls_(nulls), needs_type_(needs_type) {}

  // Notes a column of the header, which there may be no records to show.
  void Declare(const std::string& name) {
    const size_t index = columns_.size();
    columns_[name].first_seen = {0, index};
  }

  void Add(Records& records, uint64_t order) {
    std::vector<Findings> found(records.names.size());
    for (const size_t column : ColumnsToExamine(records, order)) {
      nulls_.Apply(records.fields.columns[column], /*column_is_text=*/false);
      found[column] = Examine(records, column, order);
    }
    const std::scoped_lock lock(mutex_);
    for (size_t column = 0; column < found.size(); ++column) {
      found[column].first_seen = {order, column};
      columns_[records.names[column]].Merge(std::move(found[column]));
    }
    if (columns_.size() > kMaxImportColumns) {
      Fail(ErrorCode::kLimit, "{}: there are more than the limit of {} columns", records.start.file,
           kMaxImportColumns);
    }
  }

  std::vector<SurveyedColumn> Finish() const {
    std::vector<std::pair<std::string, Findings>> sorted(columns_.begin(), columns_.end());
    std::ranges::sort(sorted, {}, [](const auto& entry) { return entry.second.first_seen; });
    std::vector<SurveyedColumn> columns;
    for (auto& [name, found] : sorted) {
      const bool surprises = found.seems_typed || found.first_typed <= found.first_text;
      const bool inferred = needs_type_(name);
      columns.push_back(
          {std::move(name), found.types.type(), inferred, surprises ? found.why_text : ""});
    }
    return columns;
  }

 private:
  std::vector<size_t> ColumnsToExamine(const Records& records, uint64_t order) {
    const std::scoped_lock lock(mutex_);
    std::vector<size_t> columns;
    for (size_t column = 0; column < records.names.size(); ++column) {
      const std::string& name = records.names[column];
      if (columns_[name].first_text > order && needs_type_(name)) columns.push_back(column);
    }
    return columns;
  }

  const NullRule& nulls_;
  const std::function<bool(const std::string&)>& needs_type_;
  std::mutex mutex_;
  absl::flat_hash_map<std::string, Findings> columns_;  // Guarded by mutex_.
};

}  // namespace

ColumnSurvey SurveyColumns(const SourceFiles& files, const NullRule& nulls,
                           const std::function<bool(const std::string&)>& needs_type) {
  ColumnSurvey survey;
  if (files.is_typed()) {
    for (const Field& column : *files.columns())
      survey.columns.push_back({column.name, column.type});
    return survey;
  }
  Surveyor surveyor(nulls, needs_type);
  bool must_read = !files.columns();
  for (const Field& column : files.columns().value_or(std::vector<Field>())) {
    surveyor.Declare(column.name);
    must_read = must_read || needs_type(column.name);
  }
  if (must_read) {
    survey.totals = files.Read("Finding types", std::bind_front(&Surveyor::Add, &surveyor));
  }
  survey.columns = surveyor.Finish();
  return survey;
}

}  // namespace colonnade
