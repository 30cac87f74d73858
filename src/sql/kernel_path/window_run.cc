#include "sql/kernel_path/window_run.h"

#include <algorithm>
#include <map>

#include "kernels/buckets.h"
#include "streams/stream_steps.h"

namespace colonnade {
namespace {

FramedCall Framed(const WindowStep::Call& call) {
  return {call.function, call.window.range, call.window.start, call.window.end};
}

}  // namespace

bool WindowRun::Suits(const WindowStep& step) {
  const Window& first = step.calls.front().window;
  return !first.partition.empty() &&
         std::ranges::all_of(step.calls, [&](const WindowStep::Call& call) {
           return SameOrder(call.window, first) && KernelsCanCompute(Framed(call));
         });
}

WindowRun::WindowRun(const Plan& plan, const std::set<ColumnId>& wanted) {
  const std::vector<WindowStep::Call>& calls = std::get<WindowStep>(plan.step).calls;
  const Window& window = calls.front().window;
  carried_ = window.partition;
  for (; partition_keys_ < carried_.size(); ++partition_keys_) keys_.push_back({partition_keys_});
  for (const auto& [value, descending, nulls_first] : window.order)
    keys_.push_back({Carry(value)->id, descending, nulls_first});
  for (const WindowStep::Call& call : calls) {
    for (ExprPtr& argument : calls_.emplace_back(Framed(call)).function.args) {
      if (argument->kind != Expr::Kind::kConstant) argument = Carry(argument);
    }
  }
  // A constant keeps a batch of its value, so columns share them.
  std::map<std::string, ExprPtr> blanks;
  for (const auto& [id, type, name] : plan.inputs.front()->columns) {
    results_.push_back(
        wanted.contains(id)
            ? Carry(MakeColumn(id, type))
            : blanks.try_emplace(type.ToString(), MakeConstant({}, type)).first->second);
  }
  for (size_t i = 0; i < calls.size(); ++i)
    results_.push_back(MakeColumn(carried_.size() + i, calls[i].function.type));
}

ExprPtr WindowRun::Carry(const ExprPtr& expr) {
  const auto is_same = [&](const ExprPtr& other) { return SameExpr(*other, *expr); };
  const size_t place = AnyNode(*expr, &Expr::is_volatile)
                           ? carried_.size()
                           : std::ranges::find_if(carried_, is_same) - carried_.begin();
  if (place == carried_.size()) carried_.push_back(expr);
  return MakeColumn(place, expr->type);
}

std::unique_ptr<BatchSource> WindowRun::Start(std::span<const std::unique_ptr<BatchSource>> streams,
                                              const ScanContext& context) const {
  std::optional<std::vector<Batch>> held = HoldRows(streams, context);
  if (!held) return nullptr;
  const auto compute = [keys = keys_, partition_keys = partition_keys_,
                        calls = calls_](const Batch& rows) {
    return std::vector{WithWindows(rows, keys, partition_keys, calls)};
  };
  return Projected(MapBuckets(*std::move(held), DealByHash(partition_keys_), compute, context),
                   results_);
}

}  // namespace colonnade
