#include "scan/part_expr.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

#include "expr/functions.h"
#include "types/map.h"

namespace colonnade {
namespace {

// A table over several columns must have this many rows for each entry to repay its making.
constexpr size_t kRowsPerTableEntry = 8;

bool HoldsAll(const Type& integer_type, const Zone& bounds) {
  const int bits = 8 << (static_cast<int>(integer_type.id) - static_cast<int>(TypeId::kTinyInt));
  return bounds.min > bounds.max ||
         (bounds.min >> (bits - 1) >= -1 && bounds.max >> (bits - 1) <= 0);
}

template <typename T>
std::optional<int64_t> FirstOfRun(const Vector& table) {
  const size_t count = table.size() - (table.IsNull(table.size() - 1) ? 1 : 0);
  const T* values = table.values<T>();
  // Beyond this, doubles skip integers, and a sum over one part could overflow.
  constexpr T kLargest = int64_t{1} << 40;
  if (count == 0 || !(values[0] > -kLargest && values[0] < kLargest)) return std::nullopt;
  const auto first = static_cast<int64_t>(values[0]);
  // Most tables that are no run show it at their end.
  if (values[count - 1] != static_cast<T>(first + static_cast<int64_t>(count) - 1))
    return std::nullopt;
  const int64_t gaps = OrOfRows(count, [=](size_t i) {
    return std::bit_cast<int64_t>(values[i]) ^
           std::bit_cast<int64_t>(static_cast<T>(first + static_cast<int64_t>(i)));
  });
  const uint8_t* nulls = table.nulls();
  if (gaps != 0 || (nulls != nullptr && std::memchr(nulls, 1, count) != nullptr))
    return std::nullopt;
  return first;
}

std::optional<uint32_t> StepOf(const Vector& table) {
  const size_t count = table.size() - (table.IsNull(table.size() - 1) ? 1 : 0);
  const auto* values = table.values<int64_t>();
  uint32_t step = 0;
  for (uint32_t i = 0; i < count; ++i) {
    if (table.IsNull(i)) return std::nullopt;
    if (i > 0 && values[i] != values[i - 1] && std::exchange(step, i) != 0) return std::nullopt;
  }
  return step;
}

LookupTable Tabulate(const ExprPtr& expr, CodeSpace space, const PartColumns& part) {
  std::optional<CodeTuples> tuples;
  if (space.digits().size() > 1) {
    std::vector<uint64_t> all(space.size());
    std::iota(all.begin(), all.end(), 0);
    tuples.emplace(space, std::move(all));
  }
  Batch input{.rows = space.size()};
  const ExprPtr over_input = Rewrite(expr, [&](const ExprPtr& node) -> ExprPtr {
    if (node->kind != Expr::Kind::kColumn) return nullptr;
    const Operand column{part.Dictionary(node->id, node->type),
                         tuples ? tuples->Codes(node->id) : nullptr};
    input.columns.push_back(column.Flatten(input.rows));
    return MakeColumn(static_cast<ColumnId>(input.columns.size() - 1), node->type);
  });
  LookupTable table{.space = std::move(space), .values = Evaluate(*over_input, input)};
  if (table.values.size() == 1 && part.rows() > kBatchRows) {
    table.repeated = Vector::Repeat(expr->type, table.values.Get(0), kBatchRows);
  }
  const Physical physical = expr->type.physical();
  if (physical == Physical::kInt) table.first_of_run = FirstOfRun<int64_t>(table.values);
  if (physical == Physical::kDouble) table.first_of_run = FirstOfRun<double>(table.values);
  if (physical == Physical::kInt) table.step = StepOf(table.values);
  return table;
}

template <typename T>
void AddToCodes(const uint32_t* codes, size_t rows, T first, T* out) {
  // Signed codes convert to doubles in one instruction.
  Fill(out, rows, [=](size_t i) { return first + static_cast<int32_t>(codes[i]); });
}

}  // namespace

Vector LookupTable::Decode(const uint32_t* codes, size_t rows) const {
  if (repeated.repeats()) return repeated.Take({codes, rows});
  if (!first_of_run && !step) return values.Take({codes, rows});
  Vector result(values.type(), rows);
  if (step) {
    const auto* steps = values.values<int64_t>();
    Fill(result.mutable_values<int64_t>(), rows,
         [codes, at = int64_t{*step}, below = steps[0], above = steps[*step]](size_t i) {
           return codes[i] < at ? below : above;
         });
  } else if (values.type().physical() == Physical::kInt) {
    AddToCodes(codes, rows, *first_of_run, result.mutable_values<int64_t>());
  } else {
    AddToCodes(codes, rows, static_cast<double>(*first_of_run), result.mutable_values<double>());
  }
  const auto last = static_cast<uint32_t>(values.size() - 1);
  if (values.IsNull(last)) {
    Fill(result.mutable_nulls(), rows, [=](size_t i) { return codes[i] == last; });
  }
  return result;
}

ExprPtr ReadStoredIntegers(const ExprPtr& expr, const PartColumns& part) {
  return Rewrite(expr, [&](const ExprPtr& node) -> ExprPtr {
    const bool tests_null = node->IsCall("isnull") || node->IsCall("isnotnull");
    if (!tests_null && !(node->IsCall("cast") && node->type.is_numeric())) return nullptr;
    const Expr& from = *node->args.front();
    if (from.kind != Expr::Kind::kColumn || !from.type.is_text()) return nullptr;
    const Column* column = part.stored(from.id);
    if (column == nullptr || !column->holds_integers()) return nullptr;
    if (tests_null) return MakeCall(node->name, {MakeColumn(from.id, TypeId::kBigInt)});
    if (!node->type.is_integer()) return MakeCast(MakeColumn(from.id, TypeId::kBigInt), node->type);
    // A string that is too large casts to NULL, where an integer would wrap.
    return HoldsAll(node->type, column->bounds()) ? MakeColumn(from.id, node->type) : nullptr;
  });
}

std::optional<CodeSpace> TabulationSpace(const Expr& expr, const PartColumns& part) {
  const std::vector<ColumnId> columns = ColumnsOf(expr);
  if (columns.empty() || AnyNode(expr, &Expr::is_volatile)) return std::nullopt;
  return CodeSpace::Of(columns, part,
                       columns.size() == 1 ? UINT32_MAX : part.rows() / kRowsPerTableEntry + 1);
}

PartExpr::PartExpr(const ExprPtr& expr, const PartColumns& part) : part_(part) {
  rest_ = Rewrite(ReadStoredIntegers(expr, part), [&](const ExprPtr& node) -> ExprPtr {
    std::optional<CodeSpace> space = TabulationSpace(*node, part);
    if (!space && node->kind != Expr::Kind::kColumn) return nullptr;
    const auto known = std::ranges::find_if(
        inputs_, [&](const Input& input) { return SameExpr(*input.expr, *node); });
    const auto position = static_cast<ColumnId>(known - inputs_.begin());
    if (known == inputs_.end()) {
      inputs_.push_back({.expr = node});
      if (space) inputs_.back().table = Tabulate(node, *std::move(space), part);
    }
    return MakeColumn(position, node->type);
  });
  if (rest_->kind == Expr::Kind::kColumn) rest_ = nullptr;
  if (const LookupTable* lookup = table())
    latest_ = {lookup->values, nullptr, lookup->first_of_run};
}

Vector PartExpr::Read(const Input& input, PartRows& rows) {
  if (!input.table) return rows.Plain(input.expr->id, input.expr->type);
  return input.table->Decode(rows.JointCodes(input.table->space, joint_codes_), rows.size());
}

const Operand& PartExpr::Compute(PartRows& rows) {
  if (table() != nullptr) {
    latest_.codes = Codes(rows);
  } else {
    // Freed first, so that the next values take memory that is in the cache.
    latest_.values = {};
    latest_.values = ComputeFlat(rows);
  }
  return latest_;
}

Vector PartExpr::ComputeFlat(PartRows& rows) {
  if (!rest_) return Read(inputs_.front(), rows);
  Batch batch{.rows = rows.size()};
  batch.columns.reserve(inputs_.size());
  for (const Input& input : inputs_) batch.columns.push_back(Read(input, rows));
  return Evaluate(*rest_, batch);
}

std::optional<Zone> PartExpr::ZoneOf(size_t block) const {
  if (rest_ || inputs_.front().expr->kind != Expr::Kind::kColumn) return std::nullopt;
  const Expr& read = *inputs_.front().expr;
  const Column* column = part_.stored(read.id);
  if (column == nullptr) return std::nullopt;
  // Strings that are stored as integers lie in the order of those, not in their own.
  const bool as_text = read.type.physical() == Physical::kBytes;
  const bool ordered = column->stores_integers() ? !as_text : column->coded();
  return ordered ? std::optional(column->zone(block)) : std::nullopt;
}

}  // namespace colonnade
