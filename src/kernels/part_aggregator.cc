#include "kernels/part_aggregator.h"

#include <algorithm>
#include <numeric>

#include "kernels/extreme.h"

namespace colonnade {
namespace {

// Flushing a bin costs as much as counting about this many rows.
constexpr size_t kRowsPerBin = 16;
// A tally that is given sums of rows needs several times the memory for each group.
constexpr size_t kMaxSummedGroups = size_t{1} << 14;

std::vector<ExprPtr> ArgumentsOf(const GroupingPlan& plan, const PartColumns& part) {
  std::vector<ExprPtr> arguments;
  for (const auto& [kind, argument, aggregate] : plan.inputs) {
    // A count asks only which rows are NULL, and integers tell that more quickly than their text.
    const bool counts_column = kind == GroupingPlan::Input::Kind::kCounts && argument &&
                               argument->kind == Expr::Kind::kColumn && argument->type.is_text();
    const Column* column = counts_column ? part.stored(argument->id) : nullptr;
    arguments.push_back(column != nullptr && column->holds_integers()
                            ? MakeColumn(argument->id, TypeId::kBigInt)
                            : argument);
  }
  return arguments;
}

std::vector<ColumnId> WithColumnsOf(const ExprPtr& expr, std::vector<ColumnId> columns) {
  for (const ColumnId column : expr ? ColumnsOf(*expr) : std::vector<ColumnId>()) {
    if (std::ranges::find(columns, column) == columns.end()) columns.push_back(column);
  }
  return columns;
}

// The group of most rows, if a sample shows one, as it does where rows come nearly in key order.
std::optional<uint32_t> UsualGroup(std::span<const uint32_t> groups) {
  constexpr size_t kSamples = 8;
  const size_t step = groups.size() / kSamples;
  const uint32_t candidate = groups[0] == groups[step] ? groups[0] : groups[2 * step];
  size_t alike = 0;
  for (size_t i = 0; i < kSamples; ++i) alike += groups[i * step] == candidate ? 1 : 0;
  return alike >= kSamples * 3 / 4 ? std::optional(candidate) : std::nullopt;
}

bool IsVolatile(const ExprPtr& expr) { return expr && AnyNode(*expr, &Expr::is_volatile); }

}  // namespace

PartAggregator::PartAggregator(const GroupingPlan& plan, const PartColumns& part, size_t rows,
                               Grouping& grouping)
    : plan_(plan),
      part_(part),
      grouping_(grouping),
      argument_exprs_(ArgumentsOf(plan, part)),
      keys_(plan.keys, part),
      arguments_(argument_exprs_, part),
      by_row_(plan.inputs.size()) {
  std::iota(by_row_.begin(), by_row_.end(), 0);
  if (std::ranges::none_of(plan.keys, IsVolatile)) PlaceInHistograms(rows / kRowsPerBin);
  if (plan.direct) SeparateConditionals();
  sums_codes_ = plan.direct && std::ranges::none_of(plan.keys, IsVolatile) &&
                *plan.numbering->size() <= kMaxSummedGroups &&
                std::ranges::all_of(by_row_, [this](size_t input) { return SumsCodes(input); });
}

const Operand& PartAggregator::Argument(size_t input, PartRows& rows) {
  static const Operand none;
  return argument_exprs_[input] ? arguments_[input].Compute(rows) : none;
}

bool PartAggregator::SumsCodes(size_t input) {
  using Kind = GroupingPlan::Input::Kind;
  const Kind kind = plan_.inputs[input].kind;
  if (kind != Kind::kCounts && kind != Kind::kSums) return false;
  if (!argument_exprs_[input]) return true;
  const LookupTable* table = arguments_[input].table();
  return table != nullptr && table->first_of_run;
}

void PartAggregator::AddToGroup(uint32_t group, const Selection& chosen, BatchReader& rows) {
  const size_t count = chosen.Count();
  for (const size_t input : by_row_) {
    static_cast<Tally&>(grouping_.accumulator(input))
        .AddSelected(group, chosen, count, Argument(input, rows.whole_batch()));
  }
}

// Vector arithmetic on codes beats even one increment a row.
bool PartAggregator::IsVectorised(size_t input) {
  using Kind = GroupingPlan::Input::Kind;
  const Kind kind = plan_.inputs[input].kind;
  const LookupTable* table = argument_exprs_[input] ? arguments_[input].table() : nullptr;
  if (table == nullptr || !table->first_of_run || kind == Kind::kDistinct) return false;
  return plan_.keys.empty() || (kind == Kind::kExtreme && plan_.direct &&
                                SiftsExtremes(table->values.type(), grouping_.spare_group() + 1));
}

void PartAggregator::PlaceInHistograms(size_t max_bins) {
  struct Cluster {
    std::vector<ColumnId> columns;
    CodeSpace space;
    std::vector<size_t> inputs;
  };
  std::vector<ColumnId> key_columns;
  for (const ExprPtr& key : plan_.keys) key_columns = WithColumnsOf(key, std::move(key_columns));
  std::vector<Cluster> clusters;
  const auto joins = [&](size_t input, Cluster& cluster) {
    std::vector<ColumnId> columns = WithColumnsOf(argument_exprs_[input], cluster.columns);
    if (columns.size() > cluster.columns.size() && IsVectorised(input)) return false;
    std::optional<CodeSpace> space = CodeSpace::Of(columns, part_, max_bins);
    if (!space) return false;
    cluster.columns = std::move(columns);
    cluster.space = *std::move(space);
    cluster.inputs.push_back(input);
    return true;
  };
  std::erase_if(by_row_, [&](size_t input) {
    if (IsVolatile(argument_exprs_[input])) return false;
    if (std::ranges::any_of(clusters, [&](Cluster& known) { return joins(input, known); }))
      return true;
    Cluster fresh{.columns = key_columns};
    if (!joins(input, fresh)) return false;
    clusters.push_back(std::move(fresh));
    return true;
  });
  for (Cluster& cluster : clusters) {
    histograms_.push_back({Histogram(std::move(cluster.space)), std::move(cluster.inputs)});
  }
}

void PartAggregator::SeparateConditionals() {
  const auto is_conditional = [this](size_t input) {
    const ExprPtr& argument = argument_exprs_[input];
    if (!argument || !argument->IsCall("case") || argument->args.size() != 3) return false;
    const Expr& otherwise = *argument->args.back();
    return otherwise.kind == Expr::Kind::kConstant &&
           std::holds_alternative<std::monostate>(otherwise.constant) && !IsVolatile(argument) &&
           !TabulationSpace(*argument, part_);
  };
  if (std::ranges::none_of(by_row_, is_conditional)) return;
  // Each finds its rows' groups again, which must be cheap.
  for (size_t key = 0; key < plan_.keys.size(); ++key) {
    if (keys_[key].table() == nullptr) return;
  }
  std::erase_if(by_row_, [&](size_t input) {
    if (!is_conditional(input)) return false;
    const std::vector<ExprPtr>& args = argument_exprs_[input]->args;
    conditionals_.push_back({input, PartFilter::Make(args[0], part_), PartExpr(args[1], part_)});
    return true;
  });
}

void PartAggregator::AddConditional(Conditional& conditional, BatchReader& rows) {
  const auto add = [&](const Operand& values) {
    const uint32_t* groups = grouping_.Find(part_.part(), keys_, rows);
    grouping_.accumulator(conditional.input).Add({rows.size(), groups}, values);
  };
  const Selection all = rows.selection();
  conditional.condition->Apply(rows);
  if (rows.size() > 0) add(conditional.value.Compute(rows));
  // The first input counts each group's rows too.
  if (conditional.input == 0) {
    Selection others = all;
    others.Remove(rows.selection());
    rows.Select(others);
    if (rows.size() > 0) add({Vector::Repeat(argument_exprs_[0]->type, Value(), rows.size())});
  }
  rows.Select(all);
}

void PartAggregator::Accumulate(PartRows& rows, const GroupedRows& grouped,
                                std::span<const size_t> inputs) {
  for (const size_t input : inputs) {
    grouping_.accumulator(input).Add(grouped, Argument(input, rows));
  }
}

void PartAggregator::Add(BatchReader& rows) {
  for (SharedHistogram& shared : histograms_) shared.histogram.Add(rows);
  for (Conditional& conditional : conditionals_) AddConditional(conditional, rows);
  if (by_row_.empty()) return;
  if (sums_codes_ && plan_.keys.empty() && !rows.sparse())
    return AddToGroup(0, rows.selection(), rows);
  // Sending a few unwanted rows to a spare group costs less than removing them from each column.
  const bool whole = plan_.direct && !plan_.keys.empty() && rows.nearly_full();
  PartRows& read = whole ? rows.whole_batch() : rows;
  uint32_t* groups = grouping_.Find(part_.part(), keys_, read);
  if (const auto usual = whole && sums_codes_ ? UsualGroup({groups, read.size()}) : std::nullopt) {
    Selection chosen = Selection::WhereWithin(groups, {{{*usual, *usual}}});
    chosen.Intersect(rows.selection());
    AddToGroup(*usual, chosen, rows);
    Selection others = rows.selection();
    others.Remove(chosen);
    rows.Select(others);
    // No row moves towards the end, so none is overwritten before it is read.
    std::ranges::transform(rows.rows(), groups, [groups](uint32_t row) { return groups[row]; });
    Accumulate(rows, {rows.size(), groups}, by_row_);
    return;
  }
  if (read.size() != rows.size())
    rows.selection().ReplaceOthers(groups, grouping_.spare_group(), groups);
  Accumulate(read, {read.size(), groups}, by_row_);
}

void PartAggregator::Flush() {
  for (SharedHistogram& shared : histograms_) {
    Histogram::Bins bins = shared.histogram.Finish();
    CodeTuples tuples(shared.histogram.space(), std::move(bins.numbers));
    const uint32_t* groups = grouping_.Find(part_.part(), keys_, tuples);
    Accumulate(tuples, {tuples.size(), groups, bins.counts.data()}, shared.inputs);
  }
}

}  // namespace colonnade
