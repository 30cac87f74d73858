#include "expr/aggregate/declarations.h"

namespace colonnade {
namespace {

using enum TypeId;

ExprPtr BindRank(AggregateCall& call) { return call.Primitive(call.name, kInt); }

ExprPtr BindRelativeRank(AggregateCall& call) { return call.Primitive(call.name, kDouble); }

ExprPtr BindTile(AggregateCall& call) {
  ConstantCount(call, 0, 1);
  return BindRank(call);
}

ExprPtr BindNeighbour(AggregateCall& call) {
  call.Default(1, int64_t{1}, kInt);
  ConstantCount(call, 1, 0);
  call.Default(2, {}, call.type(0));
  const Type type = call.type(call.type(0).id == kVoid ? 2 : 0);
  return call.Primitive(
      call.name, {MakeCast(call.args[0], type), call.args[1], MakeCast(call.args[2], type)}, type);
}

ExprPtr BindFrameEnd(AggregateCall& call) {
  if (call.args.size() == 2) {
    if (call.type(1).id != kBoolean) call.Reject(1, "true or false");
    if (call.Constant(1) == Value(int64_t{1})) call.options.ignore_nulls = true;
  }
  return call.Primitive(call.name, {call.args[0]}, call.type(0));
}

constexpr AggregateDeclaration kWindowFunctions[] = {
    {"row_number", "row_number()", "The row's place in its partition, from 1", 0, 0, BindRank},
    {"rank", "rank()", "The place of the row's first peer", 0, 0, BindRank},
    {"dense_rank", "dense_rank()", "The place of the row's group of peers among those groups", 0, 0,
     BindRank},
    {"percent_rank", "percent_rank()",
     "The fraction of the other rows that precede the row's peers", 0, 0, BindRelativeRank},
    {"cume_dist", "cume_dist()", "The fraction of the rows up to the row's last peer", 0, 0,
     BindRelativeRank},
    {"ntile", "ntile(n)", "Which of n even parts of the partition holds the row, from 1", 1, 1,
     BindTile},
    {"lag", "lag(x[, n[, default]])", "The value n rows earlier, by default 1", 1, 3,
     BindNeighbour},
    {"lead", "lead(x[, n[, default]])", "The value n rows later, by default 1", 1, 3,
     BindNeighbour},
    {"first_value", "first_value(x[, skip_nulls])", "The first value in the frame", 1, 2,
     BindFrameEnd},
    {"last_value", "last_value(x[, skip_nulls])", "The last value in the frame", 1, 2,
     BindFrameEnd},
};

}  // namespace

std::span<const AggregateDeclaration> WindowFunctions() { return kWindowFunctions; }

}  // namespace colonnade
