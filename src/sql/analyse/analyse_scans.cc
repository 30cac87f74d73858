// The parts of FROM that read a wide table's cells: cells(...), splits(...) and FOR SYSTEM_TIME AS
// OF.

#include <algorithm>
#include <limits>
#include <memory>
#include <utility>

#include "expr/functions.h"
#include "sql/analyse/binder.h"
#include "sql/parse/names.h"
#include "sql/parse/statement_error.h"
#include "streams/cell_listing.h"
#include "streams/past_rows.h"
#include "streams/table_splits.h"
#include "types/text.h"

namespace colonnade::analysis {
namespace {

ExprPtr BindConstant(const ast::Expr& expr, std::string_view clause, const Surroundings& around) {
  const Scope no_columns;
  return Binder(no_columns, around, {.name = clause}).BindConstant(expr);
}

uint32_t AnalyseVersions(const ast::Expr& expr, const Surroundings& around) {
  const ExprPtr versions = BindConstant(expr, "cells", around);
  const auto* count = std::get_if<int64_t>(&versions->constant);
  if (!versions->type.is_integer() || count == nullptr || *count < 1) {
    FailAt(expr.offset, ErrorCode::kInvalid, "The number of versions is an integer from 1");
  }
  return static_cast<uint32_t>(std::min<int64_t>(*count, std::numeric_limits<uint32_t>::max()));
}

int64_t AnalyseSplitsNumber(const ast::Expr& expr, std::string_view what, int64_t most,
                            const Surroundings& around) {
  const ExprPtr bound = BindConstant(expr, "splits", around);
  const auto* number = std::get_if<int64_t>(&bound->constant);
  if (!bound->type.is_integer() || number == nullptr || *number < 1 || *number > most) {
    FailAt(expr.offset, ErrorCode::kInvalid, "The number of {} is an integer from 1 to {}", what,
           most);
  }
  return *number;
}

}  // namespace

ScanStep AnalyseCells(const ast::TableFunction& call, const Surroundings& around) {
  const bool well_formed =
      !call.args.empty() && call.args.size() <= 2 && call.args[0].kind != ast::Expr::Kind::kColumn;
  const ExprPtr label = well_formed ? BindConstant(call.args[0], "cells", around) : nullptr;
  if (!label || !std::holds_alternative<std::string>(label->constant)) {
    FailAt(call.name.offset, ErrorCode::kInvalid,
           "cells takes a wide table's name in quotes, and perhaps a number of versions, as in "
           "cells('flights', 1)");
  }
  const TableName wide = around.state.names().RequireWideTable(
      {std::get<std::string>(label->constant), call.args[0].offset});
  return {.table = std::make_shared<const SqlTable>(
              SqlTable{.name = wide, .columns = CellColumns(), .mapping = TableMapping{wide}}),
          .cell_versions = call.args.size() == 2 ? AnalyseVersions(call.args[1], around) : 0};
}

ScanStep AnalyseSplits(const ast::TableFunction& call, const Surroundings& around) {
  constexpr int64_t kMaxSplits = 100'000;
  constexpr int64_t kDefaultSeconds = 1'800;
  constexpr int64_t kMaxSeconds = 86'400;
  const auto& args = call.args;
  const bool well_formed =
      (args.size() == 2 || args.size() == 3) && args[0].kind != ast::Expr::Kind::kColumn;
  const ExprPtr label = well_formed ? BindConstant(args[0], "splits", around) : nullptr;
  if (!label || !std::holds_alternative<std::string>(label->constant)) {
    FailAt(call.name.offset, ErrorCode::kInvalid,
           "splits takes a table's name in quotes, a number of splits, and perhaps the seconds "
           "that they last, as in splits('flights', 16)");
  }
  const std::string text = LowerName(std::get<std::string>(label->constant));
  const size_t dot = text.find('.');
  const ast::TableName name{{dot == text.npos ? "" : text.substr(0, dot), args[0].offset},
                            {text.substr(dot + 1), args[0].offset}};
  const int64_t count = AnalyseSplitsNumber(args[1], "splits", kMaxSplits, around);
  const int64_t seconds = args.size() == 3
                              ? AnalyseSplitsNumber(args[2], "seconds", kMaxSeconds, around)
                              : kDefaultSeconds;
  return {.table = SplitListing({around.state.names().RequireTable(name),
                                 static_cast<size_t>(count), std::chrono::seconds(seconds)})};
}

int64_t AnalyseAsOf(const ast::Expr& time, const SqlTable& mapped, const Surroundings& around) {
  if (around.state.context.names.HistorySeconds(mapped) == 0) {
    FailAt(time.offset, ErrorCode::kInvalid,
           "Table '{0}' keeps no history. To keep a day's from now on: ALTER TABLE {0} SET "
           "TBLPROPERTIES ('{1}' = '86400')",
           mapped.name.name, kHistoryProperty);
  }
  const ExprPtr written = BindConstant(time, "FOR SYSTEM_TIME", around);
  const Type& type = written->type;
  Value value;
  if (type.is_text()) {
    // A cast would drop a time that has no seconds.
    value = ParseFields(Evaluate(*written, {.rows = 1}), TypeId::kTimestamp).Get(0);
  } else if (type.id == TypeId::kDate || type.id == TypeId::kTimestamp) {
    value = MakeCast(written, TypeId::kTimestamp)->constant;
  }
  const auto* nanos = std::get_if<Int128>(&value);
  if (nanos == nullptr) {
    FailAt(time.offset, ErrorCode::kInvalid,
           "AS OF takes a time in UTC, such as '2024-03-01 09:30:00'");
  }
  // No history reaches as far as either end, so a time beyond them is refused all the same.
  return static_cast<int64_t>(std::clamp<Int128>(*nanos, std::numeric_limits<int64_t>::min(),
                                                 std::numeric_limits<int64_t>::max()));
}

}  // namespace colonnade::analysis
