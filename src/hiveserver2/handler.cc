#include "hiveserver2/handler.h"

#include <re2/re2.h>

#include "base/error.h"
#include "hive_wire/Calls.h"
#include "hiveserver2/encoding.h"
#include "hiveserver2/metadata.h"

namespace colonnade::hive {
namespace {

// Versions count from 0.
constexpr int kFirstColumnarVersion = 5;
constexpr int kPythonsVersion = 5;
constexpr int kNewestVersion = 9;

enum class OperationKind : uint8_t {
  kStatement,
  kTypeInfo,
  kCatalogs,
  kSchemas,
  kTables,
  kTableTypes,
  kColumns,
  kFunctions,
};

std::string InfoText(int key) {
  // Drivers check the names, and choose their SQL by the version.
  switch (key) {
    case 13:
      return "Hive";
    case 17:
      return "Apache Hive";
    case 18:
      return "3.1.3";
    case 10006:  // The keywords that ODBC lacks.
      return "ARRAY,BIGINT,BINARY,BOOLEAN,CLUSTER,CUBE,DATABASE,DATABASES,DISTRIBUTE,EXPLAIN,"
             "LATERAL,LIMIT,LOAD,LOCATION,MACRO,MAP,MERGE,OVER,OVERWRITE,PARTITION,PARTITIONED,"
             "QUALIFY,REGEXP,RLIKE,ROLLUP,SEMI,SHOW,SORT,STORED,STRING,STRUCT,TABLES,TABLESAMPLE,"
             "TBLPROPERTIES,TINYINT,TRUNCATE,USE,WINDOW";
    default:
      Fail(ErrorCode::kUnsupported, "GetInfo has no key {}", key);
  }
}

// The id in Hive's `KILL QUERY 'id'`.
std::optional<uint64_t> QueryToKill(const std::string& text) {
  static const RE2 statement(R"((?i)\s*kill\s+query\s+['"](\d+)['"]\s*;?\s*)");
  uint64_t id = 0;
  return RE2::FullMatch(text, statement, &id) ? std::optional(id) : std::nullopt;
}

class Handler final : public wire::CallsIf {
 public:
  Handler(Service& service, Sessions& sessions, const Caller& caller)
      : service_(service), sessions_(sessions), caller_(caller) {}

  void OpenSession(wire::OpenReply& reply, const wire::OpenRequest& request) override {
    reply.version = std::clamp(request.version, 0, kNewestVersion);
    Answer("OpenSession", reply.status, [&] {
      const Access access = caller_.login
                                ? *caller_.login
                                : service_.LogIn(caller_.connection,
                                                 net::Credentials{request.user, request.password});
      auto sql = std::make_shared<SharedSession>(service_.instance(), access);
      sql->WithState([&](SessionState& state) { ApplySettings(request.settings, state); });
      reply.session.id.secret = sessions_.Add(std::make_shared<Session>(
          reply.version, std::move(sql), caller_.over_http ? nullptr : &caller_.connection));
      // Clients log this half, so it says nothing.
      reply.session.id.guid.resize(reply.session.id.secret.size());
      reply.__isset.session = true;
      reply.settings = {{"hive.server2.thrift.resultset.default.fetch.size", "10000"}};
    });
  }

  void CloseSession(wire::Reply& reply, const wire::SessionRequest& request) override {
    Answer("CloseSession", reply.status, [&] {
      SessionOf(request.session.id);
      sessions_.Close(request.session.id.secret);
    });
  }

  void SetClientInfo(wire::Reply& reply, const wire::SessionRequest& request) override {
    Answer("SetClientInfo", reply.status, [&] { SessionOf(request.session.id); });
  }

  void GetInfo(wire::InfoReply& reply, const wire::InfoRequest& request) override {
    reply.info.__isset.text = true;
    Answer("GetInfo", reply.status, [&] {
      SessionOf(request.session.id);
      reply.info.text = InfoText(request.key);
    });
  }

  void ExecuteStatement(wire::OperationReply& reply, const wire::ExecuteRequest& request) override {
    Start("ExecuteStatement", OperationKind::kStatement, reply, request.session,
          [&](const Session& session) {
            if (const std::optional<uint64_t> id = QueryToKill(request.text)) {
              service_.activity().Kill(*id, session.sql()->access());
              return std::make_shared<Operation>(Result(), sessions_.rewind_budget());
            }
            // PyHive's executemany fetches after each INSERT. impyla's, which is asynchronous,
            // refuses a result.
            const RunOptions options{request.is_async,
                                     std::chrono::seconds(request.timeout_seconds),
                                     session.version() == kPythonsVersion};
            return std::make_shared<Operation>(session.sql(), request.text, request.settings,
                                               options, service_.activity(),
                                               sessions_.rewind_budget(), caller_.connection);
          });
  }

  void GetOperationStatus(wire::StateReply& reply, const wire::OperationRequest& request) override {
    Answer("GetOperationStatus", reply.status, [&] {
      const auto session = SessionOf(request.operation.id);
      // JDBC polls without a pause.
      auto progress = session->Find(request.operation.id.guid)->Await(std::chrono::seconds(1));
      if (progress.state == Operation::State::kTimedOut && session->version() <= kPythonsVersion) {
        progress.state = Operation::State::kFailed;
      }
      reply.__set_state(static_cast<int32_t>(progress.state));
      reply.__set_has_result_set(progress.has_result_set);
      if (progress.rows_changed) reply.__set_rows_changed(*progress.rows_changed);
      try {
        if (progress.failure) std::rethrow_exception(progress.failure);
      } catch (const std::exception& failure) {
        const wire::Status status = EncodeFailure(failure);
        reply.__set_sql_state(status.sql_state);
        reply.__set_error_code(status.error_code);
        reply.__set_message(status.message);
      }
    });
  }

  void GetResultSetMetadata(wire::SchemaReply& reply,
                            const wire::OperationRequest& request) override {
    Answer("GetResultSetMetadata", reply.status, [&] {
      const auto operation = OperationOf(request.operation);
      reply.__set_schema(operation->Await({}).has_result_set ? EncodeSchema(operation->Columns())
                                                             : wire::Schema());
    });
  }

  void FetchResults(wire::FetchReply& reply, const wire::FetchRequest& request) override {
    Answer("FetchResults", reply.status, [&] {
      constexpr int kFromFirst = 4;
      constexpr int kOfLog = 1;
      constexpr size_t kDefaultRows = 10'000;
      const bool rewind = request.orientation == kFromFirst;
      if (request.orientation != 0 && !rewind) {
        Fail(ErrorCode::kUnsupported, "Rows can be fetched only from the first or from the next");
      }
      const auto session = SessionOf(request.operation.id);
      const auto operation = session->Find(request.operation.id.guid);
      const bool columnar = session->version() >= kFirstColumnarVersion;
      const PageSize size{
          request.max_rows > 0 ? static_cast<size_t>(request.max_rows) : kDefaultRows,
          columnar ? sizeof(std::string) : sizeof(wire::Cell)};
      const bool of_log = request.kind == kOfLog;
      const Page page = of_log ? operation->FetchLog(size.rows, rewind)
                               : operation->Fetch(size, rewind, caller_.connection);
      static const std::vector<Field> log_columns = {{"operation_log", TypeId::kString}};
      reply.rows = (columnar ? EncodeColumns : EncodeRows)(
          of_log ? log_columns : operation->Columns(), page.batches);
      reply.rows.offset = static_cast<int64_t>(page.offset);
      reply.__isset.rows = true;
      reply.__set_has_more(page.has_more);
    });
  }

  // The reply has no status, so a failure becomes Thrift's own exception.
  void GetQueryId(wire::QueryIdReply& reply, const wire::OperationRequest& request) override {
    reply.id = fmt::to_string(OperationOf(request.operation)->query_id());
  }

  void CancelOperation(wire::Reply& reply, const wire::OperationRequest& request) override {
    Answer("CancelOperation", reply.status, [&] {
      const auto session = SessionOf(request.operation.id);
      try {
        session->Find(request.operation.id.guid)->Cancel();
      } catch (const Error&) {
        // It has been closed, which is as good.
      }
    });
  }

  void CloseOperation(wire::Reply& reply, const wire::OperationRequest& request) override {
    Answer("CloseOperation", reply.status,
           [&] { SessionOf(request.operation.id)->Close(request.operation.id.guid); });
  }

  void GetTypeInfo(wire::OperationReply& reply, const wire::SessionRequest& request) override {
    List("GetTypeInfo", OperationKind::kTypeInfo, reply, request.session,
         [](const NameLookup&) { return metadata::TypeInfo(); });
  }

  void GetCatalogs(wire::OperationReply& reply, const wire::SessionRequest& request) override {
    List("GetCatalogs", OperationKind::kCatalogs, reply, request.session,
         [](const NameLookup&) { return metadata::Catalogs(); });
  }

  void GetSchemas(wire::OperationReply& reply, const wire::ObjectsRequest& request) override {
    List("GetSchemas", OperationKind::kSchemas, reply, request.session,
         [&](const NameLookup& names) { return metadata::Schemas(names, request.database); });
  }

  void GetTables(wire::OperationReply& reply, const wire::TablesRequest& request) override {
    List("GetTables", OperationKind::kTables, reply, request.session, [&](const NameLookup& names) {
      return metadata::Tables(names, {request.database, request.name}, request.kinds);
    });
  }

  void GetTableTypes(wire::OperationReply& reply, const wire::SessionRequest& request) override {
    List("GetTableTypes", OperationKind::kTableTypes, reply, request.session,
         [](const NameLookup&) { return metadata::TableTypes(); });
  }

  void GetColumns(wire::OperationReply& reply, const wire::ObjectsRequest& request) override {
    List("GetColumns", OperationKind::kColumns, reply, request.session,
         [&](const NameLookup& names) {
           return metadata::Columns(names, {request.database, request.name, request.column});
         });
  }

  void GetFunctions(wire::OperationReply& reply, const wire::ObjectsRequest& request) override {
    List("GetFunctions", OperationKind::kFunctions, reply, request.session,
         [&](const NameLookup&) { return metadata::Functions(request.name); });
  }

  // The protocol has no kinds for these two, and Hive gives them that of GetFunctions.
  void GetPrimaryKeys(wire::OperationReply& reply, const wire::ObjectsRequest& request) override {
    List("GetPrimaryKeys", OperationKind::kFunctions, reply, request.session,
         [&](const NameLookup& names) {
           return metadata::PrimaryKeys(names, request.database, request.name);
         });
  }

  void GetCrossReference(wire::OperationReply& reply,
                         const wire::SessionRequest& request) override {
    List("GetCrossReference", OperationKind::kFunctions, reply, request.session,
         [](const NameLookup&) { return metadata::CrossReference(); });
  }

 private:
  void Answer(std::string_view method, wire::Status& status, const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    try {
      work();
    } catch (const std::exception& failure) {
      status = EncodeFailure(failure);
    }
    Metrics::Requests*& requests = requests_[method];
    if (requests == nullptr) requests = &service_.metrics().RequestsOf("hive", method);
    requests->Record(std::chrono::steady_clock::now() - start, status.code != 0);
  }

  void Start(std::string_view method, OperationKind kind, wire::OperationReply& reply,
             const wire::SessionHandle& handle,
             const std::function<std::shared_ptr<Operation>(const Session&)>& start) {
    Answer(method, reply.status, [&] {
      const auto session = SessionOf(handle.id);
      session->MakeRoom();
      const std::shared_ptr<Operation> operation = start(*session);
      reply.operation.id.guid = session->Add(operation);
      reply.operation.id.secret = handle.id.secret;
      reply.operation.kind = static_cast<int32_t>(kind);
      reply.operation.has_result_set = operation->Await({}).has_result_set;
      reply.__isset.operation = true;
    });
  }

  void List(std::string_view method, OperationKind kind, wire::OperationReply& reply,
            const wire::SessionHandle& handle,
            const std::function<Result(const NameLookup&)>& list) {
    Start(method, kind, reply, handle, [&](const Session& session) {
      return std::make_shared<Operation>(
          session.sql()->WithState([&](SessionState& state) { return list(state.names()); }),
          sessions_.rewind_budget());
    });
  }

  // A session's handle and those of its operations share its secret.
  std::shared_ptr<Session> SessionOf(const wire::Identifier& id) {
    std::shared_ptr<Session> session = sessions_.Find(id.secret);
    // One over HTTP outlives a change of its user's rights, so those are checked at every call.
    const Access& owner = session->sql()->access();
    const std::optional<Access>& login = caller_.login;
    if (login ? login->user != owner.user || login->grants != owner.grants
              : session->connection() == nullptr) {
      Fail(ErrorCode::kDenied, "Invalid SessionHandle: it was opened with other rights");
    }
    return session;
  }

  std::shared_ptr<Operation> OperationOf(const wire::OperationHandle& handle) {
    return SessionOf(handle.id)->Find(handle.id.guid);
  }

  Service& service_;
  Sessions& sessions_;
  const Caller& caller_;
  std::map<std::string_view, Metrics::Requests*> requests_;
};

}  // namespace

std::unique_ptr<apache::thrift::TProcessor> MakeProcessor(Service& service, Sessions& sessions,
                                                          const Caller& caller) {
  return std::make_unique<wire::CallsProcessor>(
      std::make_shared<Handler>(service, sessions, caller));
}

}  // namespace colonnade::hive
