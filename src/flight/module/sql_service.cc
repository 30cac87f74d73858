#include "flight/module/sql_service.h"

#include <absl/strings/str_split.h>
#include <arrow/type.h>

#include "flight/module/catalog_service.h"

namespace colonnade::flight {
namespace {

void RefuseTransaction(const std::string& id) {
  if (id.empty()) return;
  throw Error(ErrorCode::kUnsupported,
              "There are no transactions: each statement commits by itself");
}

template <typename Command>
StatementName TextOf(const Command& command) {
  RefuseTransaction(command.transaction_id);
  return {command.query};
}

template <typename Command>
StatementName HandleOf(const Command& command) {
  return {command.prepared_statement_handle, true};
}

IngestMode ModeOf(const sql::TableDefinitionOptions& options) {
  using IfAbsent = sql::TableDefinitionOptionsTableNotExistOption;
  using IfPresent = sql::TableDefinitionOptionsTableExistsOption;
  const auto& [if_absent, if_present] = options;
  if (if_absent == IfAbsent::kCreate) {
    if (if_present == IfPresent::kFail) return IngestMode::kCreate;
    if (if_present == IfPresent::kAppend) return IngestMode::kCreateOrAppend;
    if (if_present == IfPresent::kReplace) return IngestMode::kReplace;
  }
  if (if_absent == IfAbsent::kFail && if_present == IfPresent::kAppend) return IngestMode::kAppend;
  throw Error(ErrorCode::kUnsupported, "An ingest must create, append, do either, or replace");
}

IngestOptions OptionsOf(const sql::StatementIngest& command) {
  RefuseTransaction(command.transaction_id.value_or(""));
  if (!command.catalog.value_or("").empty()) {
    throw Error(ErrorCode::kNotFound, "There are no catalogs. A database is a schema");
  }
  IngestOptions options{ModeOf(command.table_definition_options), command.temporary};
  for (const auto& [name, value] : command.options) {
    if (name == "key") {
      options.key = value;
    } else if (name == "partition_by") {
      options.partition_by = absl::StrSplit(value, ',', absl::SkipEmpty());
    } else {
      throw Error(ErrorCode::kUnsupported,
                  "An ingest takes the options key and partition_by, and not " + name);
    }
  }
  return options;
}

class SqlService final : public CatalogService {
 public:
  using CatalogService::CatalogService;
  using Count = arrow::Result<int64_t>;
  using SchemaResult = arrow::Result<std::unique_ptr<af::SchemaResult>>;

  Info GetFlightInfoStatement(Context context, const sql::StatementQuery& command,
                              Descriptor descriptor) override {
    return Guarded([&] { return Start(context, TextOf(command), descriptor); });
  }
  Info GetFlightInfoPreparedStatement(Context context, const sql::PreparedStatementQuery& command,
                                      Descriptor descriptor) override {
    return Guarded([&] { return Start(context, HandleOf(command), descriptor); });
  }
  Stream DoGetStatement(Context context, const sql::StatementQueryTicket& command) override {
    return Guarded(
        [&]() -> Stream { return StreamOf(CallOf(context).Open(command.statement_handle)); });
  }
  arrow::Result<af::CancelFlightInfoResult> CancelFlightInfo(
      Context context, const af::CancelFlightInfoRequest& request) override {
    return Guarded([&]() -> arrow::Result<af::CancelFlightInfoResult> {
      if (!request.info || request.info->endpoints().empty()) {
        return af::CancelFlightInfoResult(af::CancelStatus::kNotCancellable);
      }
      CallOf(context).Cancel(request.info->endpoints().front().app_metadata);
      return af::CancelFlightInfoResult(af::CancelStatus::kCancelled);
    });
  }

  SchemaResult GetSchemaStatement(Context context, const sql::StatementQuery& command,
                                  Descriptor /*descriptor*/) override {
    return Guarded([&] { return Describe(context, TextOf(command)); });
  }
  SchemaResult GetSchemaPreparedStatement(Context context,
                                          const sql::PreparedStatementQuery& command,
                                          Descriptor /*descriptor*/) override {
    return Guarded([&] { return Describe(context, HandleOf(command)); });
  }

  arrow::Result<sql::ActionCreatePreparedStatementResult> CreatePreparedStatement(
      Context context, const sql::ActionCreatePreparedStatementRequest& request) override {
    return Guarded([&]() -> arrow::Result<sql::ActionCreatePreparedStatementResult> {
      const Described prepared = CallOf(context).Prepare(TextOf(request).text);
      // A parameter takes its type from its value.
      arrow::FieldVector parameters;
      while (parameters.size() < prepared.parameters) {
        parameters.push_back(arrow::field(std::to_string(parameters.size()), arrow::null()));
      }
      return sql::ActionCreatePreparedStatementResult{ImportSchema(prepared.columns),
                                                      arrow::schema(parameters), prepared.handle};
    });
  }
  arrow::Status DoPutPreparedStatementQuery(Context context,
                                            const sql::PreparedStatementQuery& command,
                                            af::FlightMessageReader* reader,
                                            af::FlightMetadataWriter* /*writer*/) override {
    return Guarded([&] {
      ArrowArrayStream parameters = UploadOf(*reader);
      CallOf(context).Bind(command.prepared_statement_handle, parameters);
      return arrow::Status::OK();
    });
  }
  arrow::Status ClosePreparedStatement(
      Context context, const sql::ActionClosePreparedStatementRequest& request) override {
    CallOf(context).Unprepare(request.prepared_statement_handle);
    return arrow::Status::OK();
  }

  Count DoPutCommandStatementUpdate(Context context, const sql::StatementUpdate& command) override {
    return Guarded([&]() -> Count { return CallOf(context).Update(TextOf(command), nullptr); });
  }
  Count DoPutPreparedStatementUpdate(Context context, const sql::PreparedStatementUpdate& command,
                                     af::FlightMessageReader* reader) override {
    return Guarded([&]() -> Count {
      ArrowArrayStream parameters = UploadOf(*reader);
      return CallOf(context).Update(HandleOf(command), &parameters);
    });
  }
  Count DoPutCommandStatementIngest(Context context, const sql::StatementIngest& command,
                                    af::FlightMessageReader* reader) override {
    return Guarded([&]() -> Count {
      const IngestOptions options = OptionsOf(command);
      const std::string database = command.schema.value_or("");
      const std::string table = database.empty() ? command.table : database + "." + command.table;
      ArrowArrayStream rows = UploadOf(*reader);
      return CallOf(context).Ingest(table, rows, options);
    });
  }

  arrow::Result<af::GetSessionOptionsResult> GetSessionOptions(
      Context context, const af::GetSessionOptionsRequest& /*request*/) override {
    const Record options = CallOf(context).Options();
    af::GetSessionOptionsResult result;
    result.session_options.insert(options.begin(), options.end());
    return result;
  }
  arrow::Result<af::SetSessionOptionsResult> SetSessionOptions(
      Context context, const af::SetSessionOptionsRequest& request) override {
    using Fault = af::SetSessionOptionErrorValue;
    af::SetSessionOptionsResult result;
    for (const auto& [name, value] : request.session_options) {
      const auto* text = std::get_if<std::string>(&value);
      try {
        if (text == nullptr) {
          result.errors[name] = {Fault::kInvalidValue};
        } else if (!CallOf(context).SetOption(name, *text)) {
          result.errors[name] = {Fault::kInvalidName};
        }
      } catch (const Error&) {
        result.errors[name] = {Fault::kInvalidValue};
      }
    }
    return result;
  }
  arrow::Result<af::CloseSessionResult> CloseSession(
      Context context, const af::CloseSessionRequest& /*request*/) override {
    CallOf(context).CloseSession();
    return af::CloseSessionResult(af::CloseSessionStatus::kClosed);
  }

 private:
  static Info Start(Context context, const StatementName& statement, Descriptor descriptor) {
    const Started started = CallOf(context).Start(statement);
    const std::shared_ptr<arrow::Schema> columns = ImportSchema(started.columns);
    std::vector<af::FlightEndpoint> endpoints(started.ticket.empty() ? 0 : 1);
    for (af::FlightEndpoint& endpoint : endpoints) {
      endpoint.ticket.ticket = Require(sql::CreateStatementQueryTicket(started.ticket));
      endpoint.app_metadata = started.ticket;
    }
    return std::make_unique<af::FlightInfo>(Require(af::FlightInfo::Make(
        *columns, descriptor, endpoints, started.rows_affected, -1, /*ordered=*/true)));
  }

  static SchemaResult Describe(Context context, const StatementName& statement) {
    return af::SchemaResult::Make(*ImportSchema(CallOf(context).Describe(statement).columns));
  }
};

}  // namespace

std::unique_ptr<af::FlightServerBase> NewSqlService(const std::string& version) {
  return std::make_unique<SqlService>(version);
}

}  // namespace colonnade::flight
