#include "duck/nested_values.h"

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <memory>

#include "duck/callbacks.h"
#include "duck/convert.h"
#include "expr/aggregate/collector.h"
#include "types/nested.h"

namespace colonnade {
namespace {

using Arguments = duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>;

// Which of the query's aggregates or arrays a call's first argument names.
struct NestedBinding final : duckdb::FunctionData {
  NestedBinding(duckdb::ClientContext& context, const Arguments& args)
      : state(QueryState::Of(context)),
        index(duckdb::ExpressionExecutor::EvaluateScalar(context, *args[0]).GetValue<uint64_t>()) {}

  duckdb::unique_ptr<FunctionData> Copy() const override {
    return duckdb::make_uniq<NestedBinding>(*this);
  }
  bool Equals(const FunctionData& other) const override {
    return index == other.Cast<NestedBinding>().index;
  }

  const Aggregate& aggregate() const { return state.query().aggregates.at(index); }
  const Type& array() const { return state.query().arrays.at(index); }

  QueryState& state;
  size_t index;
  std::shared_ptr<const CollectorFactory> factory;  // Of an aggregate.
};

// What DuckDB holds for each group. Empty until the group has a value.
using CollectorSlot = std::unique_ptr<Collector>;

class CollectorSlots {
 public:
  CollectorSlots(duckdb::Vector& states, size_t count) { states.ToUnifiedFormat(count, format_); }

  CollectorSlot& operator[](size_t row) const {
    return *duckdb::UnifiedVectorFormat::GetData<CollectorSlot*>(
        format_)[format_.sel->get_index(row)];
  }
  Collector& Started(size_t row, const NestedBinding& binding) const {
    CollectorSlot& slot = (*this)[row];
    if (!slot) slot = (*binding.factory)();
    return *slot;
  }

 private:
  duckdb::UnifiedVectorFormat format_;
};

void AddToCollectors(duckdb::Vector inputs[], duckdb::AggregateInputData& data,
                     duckdb::idx_t /*input_count*/, duckdb::Vector& states, duckdb::idx_t count) {
  const auto& binding = data.bind_data->Cast<NestedBinding>();
  const CollectorSlots slots(states, count);
  binding.state.Guard([&] {
    const Vector values = CopyFromDuck(inputs[1], count, binding.aggregate().args.front()->type);
    for (size_t row = 0; row < count; ++row) {
      if (!values.IsNull(row)) slots.Started(row, binding).Add(values, row);
    }
  });
}

void MergeCollectors(duckdb::Vector& from, duckdb::Vector& to, duckdb::AggregateInputData& data,
                     duckdb::idx_t count) {
  const auto& binding = data.bind_data->Cast<NestedBinding>();
  const CollectorSlots sources(from, count);
  const CollectorSlots targets(to, count);
  const bool may_take = data.combine_type == duckdb::AggregateCombineType::ALLOW_DESTRUCTIVE;
  binding.state.Guard([&] {
    for (size_t row = 0; row < count; ++row) {
      if (may_take && !targets[row]) {
        targets[row] = std::move(sources[row]);
      } else if (sources[row]) {
        targets.Started(row, binding).Merge(*sources[row]);
      }
    }
  });
}

void FinishCollectors(duckdb::Vector& states, duckdb::AggregateInputData& data,
                      duckdb::Vector& result, duckdb::idx_t count, duckdb::idx_t offset) {
  const auto& binding = data.bind_data->Cast<NestedBinding>();
  const CollectorSlots slots(states, count);
  binding.state.Guard([&] {
    for (size_t row = 0; row < count; ++row) {
      const Value value = slots.Started(row, binding).Result();
      const auto* bytes = std::get_if<std::string>(&value);
      duckdb::FlatVector::SetNull(result, offset + row, bytes == nullptr);
      if (bytes == nullptr) continue;
      duckdb::FlatVector::GetData<duckdb::string_t>(result)[offset + row] =
          duckdb::StringVector::AddStringOrBlob(result, bytes->data(), bytes->size());
    }
  });
}

void DestroyCollectors(duckdb::Vector& states, duckdb::AggregateInputData& /*data*/,
                       duckdb::idx_t count) {
  const CollectorSlots slots(states, count);
  for (size_t row = 0; row < count; ++row) slots[row].reset();
}

duckdb::unique_ptr<duckdb::FunctionData> BindCollector(duckdb::ClientContext& context,
                                                       duckdb::AggregateFunction& function,
                                                       Arguments& args) {
  auto binding = duckdb::make_uniq<NestedBinding>(context, args);
  binding->factory = std::make_shared<const CollectorFactory>(CollectorsFor(binding->aggregate()));
  function.arguments[1] = args[1]->return_type;
  return binding;
}

duckdb::AggregateFunction CollectorFunction() {
  return {"colonnade_aggregate",
          {duckdb::LogicalTypeId::INTEGER, duckdb::LogicalTypeId::ANY},
          duckdb::LogicalTypeId::BLOB,
          [](const duckdb::AggregateFunction&) -> duckdb::idx_t { return sizeof(CollectorSlot); },
          [](const duckdb::AggregateFunction&, duckdb::data_ptr_t state) {
            new (state) CollectorSlot();
          },
          AddToCollectors,
          MergeCollectors,
          FinishCollectors,
          duckdb::FunctionNullHandling::SPECIAL_HANDLING,
          nullptr,
          BindCollector,
          DestroyCollectors};
}

duckdb::unique_ptr<duckdb::FunctionData> BindElements(duckdb::ClientContext& context,
                                                      duckdb::ScalarFunction& function,
                                                      Arguments& args) {
  auto binding = duckdb::make_uniq<NestedBinding>(context, args);
  function.SetReturnType(
      duckdb::LogicalType::LIST(DuckTypeOf(binding->array().fields->front().type)));
  return binding;
}

void ListElements(duckdb::DataChunk& args, duckdb::ExpressionState& state, duckdb::Vector& result) {
  const auto& binding =
      state.expr.Cast<duckdb::BoundFunctionExpression>().bind_info->Cast<NestedBinding>();
  const bool outer = args.GetValue(1, 0).GetValue<bool>();
  const bool is_constant = args.AllConstant();
  binding.state.Guard([&] {
    const Vector arrays =
        CopyFromDuck(args.data[2], is_constant ? 1 : args.size(), binding.array());
    auto* lists = duckdb::FlatVector::GetData<duckdb::list_entry_t>(result);
    std::vector<Item> items;
    for (size_t row = 0; row < arrays.size(); ++row) {
      const size_t first = items.size();
      std::string_view rest = arrays.IsNull(row) ? "" : arrays.values<std::string_view>()[row];
      if (outer && rest.empty()) items.push_back(kNullItem);
      while (!rest.empty()) items.push_back(TakeItem(rest));
      lists[row] = {first, items.size() - first};
    }
    duckdb::ListVector::Reserve(result, items.size());
    duckdb::ListVector::SetListSize(result, items.size());
    if (items.empty()) return;
    CopyToDuck(DecodeItems(binding.array().fields->front().type, items, arrays),
               duckdb::ListVector::GetEntry(result));
  });
  if (is_constant) result.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
}

duckdb::ScalarFunction ElementsFunction() {
  duckdb::ScalarFunction function(
      "colonnade_elements",
      {duckdb::LogicalTypeId::INTEGER, duckdb::LogicalTypeId::BOOLEAN, duckdb::LogicalTypeId::BLOB},
      duckdb::LogicalTypeId::ANY, ListElements, BindElements);
  function.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  return function;
}

}  // namespace

void RegisterNestedValues(duckdb::DuckDB& database) {
  duckdb::ExtensionLoader loader(*database.instance, "colonnade");
  loader.RegisterFunction(CollectorFunction());
  loader.RegisterFunction(ElementsFunction());
}

}  // namespace colonnade
