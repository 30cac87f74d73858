#include "duck/callbacks.h"

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/storage/statistics/node_statistics.hpp>

#include "duck/convert.h"

namespace colonnade {
namespace {

constexpr const char* kStateKey = "colonnade";
// A larger dictionary may cost more to convert than the rows that use it.
constexpr size_t kMaxDictionarySize = 16 * kBatchRows;

// Which of the query's tables or functions a call names.
struct Binding final : duckdb::FunctionData {
  Binding(QueryState& query_state, size_t place) : state(query_state), index(place) {}

  duckdb::unique_ptr<FunctionData> Copy() const override {
    return duckdb::make_uniq<Binding>(state, index);
  }
  bool Equals(const FunctionData& other) const override {
    return index == other.Cast<Binding>().index;
  }

  const DuckTable& table() const { return state.query().tables.at(index); }
  const DuckFunction& function() const { return state.query().functions.at(index); }

  QueryState& state;
  size_t index;
};

// Hands one output of a reader to DuckDB, a batch at a time.
class OutputLender {
 public:
  // What `to` refers to lasts until the next call.
  void Lend(Operand operand, size_t rows, duckdb::Vector& to) {
    if (operand.codes == nullptr || operand.values.size() > kMaxDictionarySize) {
      flat_ = operand.codes == nullptr ? std::move(operand.values)
                                       : operand.values.Take({operand.codes, rows});
      LendToDuck(flat_, to);
      return;
    }
    if (!dictionary_ || !IsConverted(operand.values)) {
      entries_ = std::move(operand.values);
      // It has an id, by which DuckDB hashes each entry and calls a function on it only once.
      dictionary_ =
          duckdb::DictionaryVector::CreateReusableDictionary(to.GetType(), entries_.size());
      CopyToDuck(entries_, dictionary_->data);
    }
    to.Dictionary(dictionary_, duckdb::SelectionVector(const_cast<uint32_t*>(operand.codes)));
  }

 private:
  // No other values can have the address of entries_ while we hold it.
  bool IsConverted(const Vector& values) const {
    return values.values<std::byte>() == entries_.values<std::byte>() &&
           values.nulls() == entries_.nulls() && values.size() == entries_.size();
  }

  Vector flat_;
  Vector entries_;
  duckdb::buffer_ptr<duckdb::VectorChildBuffer> dictionary_;
};

struct ScanState final : duckdb::GlobalTableFunctionState {
  duckdb::idx_t MaxThreads() const override { return std::max<size_t>(scan->pieces(), 1); }

  std::shared_ptr<SharedScan> scan;
  // For each column that DuckDB asks for, the scan's output, or none for the column of TRUE.
  std::vector<std::optional<size_t>> outputs;
};

struct ReaderState final : duckdb::LocalTableFunctionState {
  std::shared_ptr<SharedScan> scan;  // DuckDB may drop the ScanState before its readers.
  std::unique_ptr<SharedScan::Reader> reader;
  std::vector<OutputLender> lenders;
};

duckdb::unique_ptr<duckdb::FunctionData> BindScan(duckdb::ClientContext& context,
                                                  duckdb::TableFunctionBindInput& input,
                                                  duckdb::vector<duckdb::LogicalType>& types,
                                                  duckdb::vector<std::string>& names) {
  auto binding =
      duckdb::make_uniq<Binding>(QueryState::Of(context), input.inputs[0].GetValue<uint64_t>());
  // To count rows DuckDB asks for the first column, so that one costs nothing.
  types.emplace_back(duckdb::LogicalTypeId::BOOLEAN);
  for (const Type& type : binding->table().types) types.push_back(DuckTypeOf(type));
  for (size_t i = 0; i < types.size(); ++i) names.push_back("column" + std::to_string(i));
  return binding;
}

duckdb::unique_ptr<duckdb::GlobalTableFunctionState> OpenScan(
    duckdb::ClientContext& /*context*/, duckdb::TableFunctionInitInput& input) {
  const auto& binding = input.bind_data->Cast<Binding>();
  const DuckTable& table = binding.table();
  auto state = duckdb::make_uniq<ScanState>();
  std::vector<ExprPtr> columns;
  for (const duckdb::column_t id : input.column_ids) {
    state->outputs.emplace_back();
    if (id == 0 || id > table.types.size()) continue;
    state->outputs.back() = columns.size();
    columns.push_back(MakeColumn(static_cast<ColumnId>(id - 1), table.types[id - 1]));
  }
  state->scan = binding.state.Guard([&] { return table.open(std::move(columns)); });
  return state;
}

duckdb::unique_ptr<duckdb::LocalTableFunctionState> OpenReader(
    duckdb::ExecutionContext& /*context*/, duckdb::TableFunctionInitInput& input,
    duckdb::GlobalTableFunctionState* shared) {
  auto state = duckdb::make_uniq<ReaderState>();
  state->scan = shared->Cast<ScanState>().scan;
  state->reader =
      input.bind_data->Cast<Binding>().state.Guard([&] { return state->scan->NewReader(); });
  state->lenders.resize(input.column_ids.size());
  return state;
}

void ReadBatch(duckdb::ClientContext& /*context*/, duckdb::TableFunctionInput& input,
               duckdb::DataChunk& chunk) {
  const auto& outputs = input.global_state->Cast<ScanState>().outputs;
  auto& state = input.local_state->Cast<ReaderState>();
  input.bind_data->Cast<Binding>().state.Guard([&] {
    const size_t rows = state.reader->Next();
    chunk.SetCardinality(rows);
    for (size_t i = 0; rows > 0 && i < outputs.size(); ++i) {
      if (const std::optional<size_t> output = outputs[i]) {
        state.lenders[i].Lend(state.reader->Output(*output), rows, chunk.data[i]);
      } else {
        chunk.data[i].Reference(duckdb::Value::Numeric(chunk.data[i].GetType(), 1));
      }
    }
  });
}

// DuckDB orders joins by the distinct counts, and with bounds it indexes where it would hash.
duckdb::unique_ptr<duckdb::BaseStatistics> ColumnStatistics(duckdb::ClientContext& /*context*/,
                                                            const duckdb::FunctionData* binding,
                                                            duckdb::column_t id) {
  const DuckTable& table = binding->Cast<Binding>().table();
  if (!table.summarise || id == 0 || id > table.types.size()) return nullptr;
  const ColumnSummary summary = table.summarise(static_cast<ColumnId>(id - 1));
  const duckdb::LogicalType type = DuckTypeOf(table.types[id - 1]);
  duckdb::BaseStatistics statistics = duckdb::BaseStatistics::CreateUnknown(type);
  if (!summary.may_have_nulls) statistics.Set(duckdb::StatsInfo::CANNOT_HAVE_NULL_VALUES);
  if (summary.bounds && type == duckdb::LogicalTypeId::BIGINT) {
    duckdb::NumericStats::SetMin(statistics, duckdb::Value::BIGINT(summary.bounds->min));
    duckdb::NumericStats::SetMax(statistics, duckdb::Value::BIGINT(summary.bounds->max));
  }
  statistics.SetDistinctCount(std::clamp<size_t>(table.estimated_rows, 1, summary.distinct));
  return statistics.ToUnique();
}

duckdb::TableFunction ScanFunction() {
  duckdb::TableFunction function("colonnade_scan", {duckdb::LogicalTypeId::BIGINT}, ReadBatch,
                                 BindScan, OpenScan, OpenReader);
  function.projection_pushdown = true;
  function.statistics = ColumnStatistics;
  function.cardinality = [](duckdb::ClientContext&, const duckdb::FunctionData* binding) {
    return duckdb::make_uniq<duckdb::NodeStatistics>(
        binding->Cast<Binding>().table().estimated_rows);
  };
  // With this, DuckDB restores table order after a parallel scan.
  function.get_partition_data = [](duckdb::ClientContext&,
                                   duckdb::TableFunctionGetPartitionInput& input) {
    return duckdb::OperatorPartitionData(input.local_state->Cast<ReaderState>().reader->piece());
  };
  return function;
}

duckdb::unique_ptr<duckdb::FunctionData> BindCall(
    duckdb::ClientContext& context, duckdb::ScalarFunction& function,
    duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& args) {
  const duckdb::Value index = duckdb::ExpressionExecutor::EvaluateScalar(context, *args[0]);
  auto binding = duckdb::make_uniq<Binding>(QueryState::Of(context), index.GetValue<uint64_t>());
  const Expr& body = *binding->function().body;
  function.SetReturnType(DuckTypeOf(body.type));
  if (AnyNode(body, [](const Expr& node) { return node.is_volatile; })) {
    function.SetStability(duckdb::FunctionStability::VOLATILE);
  }
  return binding;
}

void EvaluateCall(duckdb::DataChunk& args, duckdb::ExpressionState& state, duckdb::Vector& result) {
  const auto& call = state.expr.Cast<duckdb::BoundFunctionExpression>();
  const auto& binding = call.bind_info->Cast<Binding>();
  const DuckFunction& function = binding.function();
  const bool is_constant =
      args.AllConstant() && call.function.GetStability() != duckdb::FunctionStability::VOLATILE;
  binding.state.Guard([&] {
    Batch input{.rows = is_constant ? 1 : args.size()};
    for (size_t i = 0; i < function.parameters.size(); ++i) {
      input.columns.push_back(CopyFromDuck(args.data[i + 1], input.rows, function.parameters[i]));
    }
    CopyToDuck(Evaluate(*function.body, input), result);
  });
  if (is_constant) result.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
}

duckdb::ScalarFunction CallFunction() {
  duckdb::ScalarFunction function("colonnade_call", {duckdb::LogicalTypeId::INTEGER},
                                  duckdb::LogicalTypeId::ANY, EvaluateCall, BindCall);
  function.varargs = duckdb::LogicalTypeId::ANY;
  function.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  return function;
}

}  // namespace

QueryState& QueryState::Attach(duckdb::Connection& connection, DuckQuery query) {
  return *connection.context->registered_state->GetOrCreate<QueryState>(kStateKey,
                                                                        std::move(query));
}

QueryState& QueryState::Of(duckdb::ClientContext& context) {
  return *context.registered_state->Get<QueryState>(kStateKey);
}

void QueryState::RethrowFailure() {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

void RegisterCallbacks(duckdb::DuckDB& database) {
  duckdb::ExtensionLoader loader(*database.instance, "colonnade");
  loader.RegisterFunction(ScanFunction());
  loader.RegisterFunction(CallFunction());
}

}  // namespace colonnade
