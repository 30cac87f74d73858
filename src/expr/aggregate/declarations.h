#pragma once

// The part of the table of functions whose calls read or make several rows.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "expr/aggregates.h"
#include "expr/call.h"
#include "expr/table_functions.h"

namespace colonnade {

// A call of an aggregate or a window function, on its way to becoming primitive ones.
struct AggregateCall : Call {
  ExprPtr Primitive(std::string_view primitive, const Type& result) const {
    return Primitive(primitive, args, result);
  }
  ExprPtr Primitive(std::string_view primitive, std::vector<ExprPtr> operands,
                    const Type& result) const {
    return (*compute)({std::string(primitive), std::move(operands), options.distinct, result,
                       options.ignore_nulls});
  }

  CallOptions options;
  const ComputeAggregate* compute = nullptr;
};

struct TableCall : Call {
  const UnnestArrays* unnest = nullptr;
};

template <typename Bind>
struct Declaration {
  std::string_view names;  // These three are as in FunctionSummary.
  std::string_view signature;
  std::string_view description;
  size_t min_args;
  size_t max_args;
  Bind* bind;
};
using AggregateDeclaration = Declaration<ExprPtr(AggregateCall&)>;
using TableDeclaration = Declaration<std::vector<TableColumn>(TableCall&)>;

std::span<const AggregateDeclaration> BasicAggregates();
std::span<const AggregateDeclaration> StatisticalAggregates();
std::span<const AggregateDeclaration> PercentileAggregates();
std::span<const AggregateDeclaration> WindowFunctions();
std::span<const TableDeclaration> TableFunctions();

// The value of an argument that must be a constant integer, from `least` to the largest INT.
int64_t ConstantCount(const Call& call, size_t index, int64_t least);

}  // namespace colonnade
