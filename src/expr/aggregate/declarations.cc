#include "expr/aggregate/declarations.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "expr/windows.h"

namespace colonnade {
namespace {

struct Entry {
  FunctionKind kind = FunctionKind::kScalar;
  const AggregateDeclaration* aggregate = nullptr;  // Or a window function.
  const TableDeclaration* table = nullptr;
};

struct Declared {
  Declared() {
    Add(BasicAggregates(), FunctionKind::kAggregate, "Aggregates", &Entry::aggregate);
    Add(StatisticalAggregates(), FunctionKind::kAggregate, "Aggregates", &Entry::aggregate);
    Add(PercentileAggregates(), FunctionKind::kAggregate, "Aggregates", &Entry::aggregate);
    Add(WindowFunctions(), FunctionKind::kWindow, "Window functions", &Entry::aggregate);
    Add(TableFunctions(), FunctionKind::kTable, "Table functions", &Entry::table);
  }

  template <typename T>
  void Add(std::span<const T> functions, FunctionKind kind, std::string_view group,
           const T* Entry::* slot) {
    for (const T& function : functions) {
      AppendSummaries(summaries, {.names = function.names,
                                  .signature = function.signature,
                                  .description = function.description,
                                  .kind = kind,
                                  .group = group});
      for (const std::string_view name : SplitNames(function.names)) {
        by_name[name].kind = kind;
        by_name[name].*slot = &function;
      }
    }
  }

  std::vector<FunctionSummary> summaries;
  std::unordered_map<std::string_view, Entry> by_name;
};

const Declared& AllDeclared() {
  static const Declared declared;
  return declared;
}

Entry FindDeclared(std::string_view name) {
  const auto found = AllDeclared().by_name.find(name);
  return found == AllDeclared().by_name.end() ? Entry() : found->second;
}

template <typename T>
Call StartCall(const T& function, std::string_view name, std::vector<ExprPtr> args) {
  CheckArgumentCount(name, args.size(), function.min_args, function.max_args);
  return {SplitNames(function.names).front(), std::move(args)};
}

}  // namespace

std::vector<FunctionSummary> AggregateSummaries() { return AllDeclared().summaries; }

bool IsAggregateFunction(std::string_view name) {
  return FindDeclared(name).kind == FunctionKind::kAggregate;
}

bool IsWindowFunction(std::string_view name) {
  return FindDeclared(name).kind == FunctionKind::kWindow;
}

bool IsTableFunction(std::string_view name) {
  return FindDeclared(name).kind == FunctionKind::kTable;
}

ExprPtr MakeAggregateCall(std::string_view name, std::vector<ExprPtr> args, CallOptions options,
                          const ComputeAggregate& compute) {
  const AggregateDeclaration* function = FindDeclared(name).aggregate;
  if (function == nullptr) Fail(ErrorCode::kNotFound, "Unknown aggregate `{}`", name);
  AggregateCall call{StartCall(*function, name, std::move(args)), options, &compute};
  return function->bind(call);
}

ExprPtr MakeWindowCall(std::string_view name, std::vector<ExprPtr> args, CallOptions options,
                       const ComputeAggregate& compute) {
  if (options.distinct && IsWindowFunction(name))
    Fail(ErrorCode::kInvalid, "`{}` takes no DISTINCT", name);
  if (options.ignore_nulls && (args.empty() || name == "ntile" || !IsWindowFunction(name))) {
    Fail(ErrorCode::kInvalid, "`{}` takes no IGNORE NULLS", name);
  }
  return MakeAggregateCall(name, std::move(args), options, compute);
}

std::vector<TableColumn> MakeTableCall(std::string_view name, std::vector<ExprPtr> args,
                                       const UnnestArrays& unnest) {
  const TableDeclaration* function = FindDeclared(name).table;
  if (function == nullptr) {
    Fail(ErrorCode::kNotFound,
         "`{}` is no table function. They are explode, posexplode, inline, stack, json_tuple and "
         "parse_url_tuple",
         name);
  }
  TableCall call{StartCall(*function, name, std::move(args)), &unnest};
  return function->bind(call);
}

bool SameAggregate(const Aggregate& a, const Aggregate& b) {
  return a.name == b.name && a.distinct == b.distinct && a.type == b.type &&
         a.ignore_nulls == b.ignore_nulls &&
         std::ranges::equal(a.args, b.args,
                            [](const ExprPtr& x, const ExprPtr& y) { return SameExpr(*x, *y); });
}

int64_t ConstantCount(const Call& call, size_t index, int64_t least) {
  const auto* count = std::get_if<int64_t>(&call.Constant(index));
  if (!call.type(index).is_integer() || count == nullptr || *count < least || *count > INT32_MAX) {
    Fail(ErrorCode::kInvalid, "Argument {} of `{}` must be an integer from {} to {}", index + 1,
         call.name, least, INT32_MAX);
  }
  return *count;
}

}  // namespace colonnade
