#include "flight/host/client_call.h"

#include "arrow_io/arrow_arrays.h"
#include "arrow_io/arrow_import.h"
#include "base/error.h"
#include "flight/host/listings.h"
#include "sql/parse/names.h"
#include "sql/parse/parser.h"
#include "sql/statements/statement_text.h"
#include "sql/statements/write/ingest.h"
#include "sql/statements/write/insertion.h"

namespace colonnade::flight {
namespace {

using ParameterRows = std::vector<std::vector<Parameter>>;
using Prepared = ClientSession::Prepared;

constexpr const char* kDatabaseOption = "schema";
constexpr const char* kTimeUnitOption = "timestamp_unit";

// Some statements cannot be analysed until their parameters are known, such as one that gives a
// function a `?` where it needs a constant.
StatementShape ShapeOf(const Prepared& statement, SessionState& state) try {
  return ParsedStatement::Describe(statement.text, statement.parameters, state);
} catch (const SqlError& error) {
  if (error.code() != ErrorCode::kInvalid ||
      error.cause().fault == StatementError::Fault::kSyntax) {
    throw;
  }
  const size_t count =
      ParseUnbound(StatementText(statement.text, state.settings).text(), {}).second;
  if (count == statement.parameters.size()) throw;
  return {.parameters = count};
}

class ClientCall final : public Call {
 public:
  ClientCall(Link::Use link, Host::Request request)
      : link_(std::move(link)),
        commons_(link_->commons()),
        is_cancelled_(std::move(request.is_cancelled)),
        login_(link_->LogIn(request.authorization, request.is_handshake)),
        session_(*login_.session),
        new_token_(request.authorization.ends_with(login_.token) ? "" : login_.token) {}

  const std::string& new_token() const override { return new_token_; }

  Described Describe(const StatementName& name) override {
    const StatementShape shape = Examine(Find(name));
    return {"", shape.parameters, SchemaOf(shape.columns)};
  }
  Described Prepare(const std::string& text) override {
    const StatementShape shape = Examine({text});
    return {session_.Prepare(text), shape.parameters, SchemaOf(shape.columns)};
  }
  void Bind(const std::string& handle, ArrowArrayStream& parameters) override {
    ParameterRows rows = ReadParameters(parameters);
    if (rows.size() != 1) {
      Fail(ErrorCode::kUnsupported,
           "A query takes one row of parameters, not {}. Run a write with many as an update",
           rows.size());
    }
    session_.Bind(handle, std::move(rows.front()));
  }
  void Unprepare(const std::string& handle) override { session_.Unprepare(handle); }

  Started Start(const StatementName& name) override {
    const Prepared statement = Find(name);
    const std::shared_ptr<Running> running = Begin(statement.text);
    Result result = Execute(*running, statement);
    const std::vector<Field> columns = result.columns;
    Started started{.rows_affected =
                        result.rows_affected ? static_cast<int64_t>(*result.rows_affected) : -1};
    if (!columns.empty()) {
      running->rows.emplace(std::move(result), Forms(), kLargeArrowBatch);
      started.ticket = link_->Hold(running);
    }
    started.columns = SchemaOf(columns);
    return started;
  }

  std::unique_ptr<Rows> Open(const std::string& ticket) override {
    std::shared_ptr<Running> running = commons_.results.Require(ticket, session_.access());
    if (running->opened.exchange(true)) Fail(ErrorCode::kInvalid, "A result can be read only once");
    return std::make_unique<OpenRows>(*this, ticket, std::move(running));
  }
  void Cancel(const std::string& ticket) override {
    commons_.results.Take(ticket, session_.access())->listing->Kill();
  }

  uint64_t Update(const StatementName& name, ArrowArrayStream* parameters) override {
    ParameterRows rows = parameters != nullptr ? ReadParameters(*parameters) : ParameterRows(1);
    const std::string text = Find(name).text;
    const std::shared_ptr<Running> running = Begin(text);
    if (rows.size() == 1) {
      return Execute(*running, {text, std::move(rows.front())}).rows_affected.value_or(0);
    }
    uint64_t count = 0;
    WorkInSession(*running, [&](SessionState& state) {
      count = ParsedStatement::RunForEach(text, rows, state);
    });
    return count;
  }

  uint64_t Ingest(const std::string& table, ArrowArrayStream& rows,
                  const IngestOptions& options) override {
    std::shared_ptr<Running> running;
    const auto feed =
        ImportArrowStream(rows, [&](const auto& wait) { running->listing->WaitForClient(wait); });
    running = Begin("ingest " + table);
    uint64_t count = 0;
    Work(*running, [&] {
      // The session's other statements need not wait for the rows.
      IngestTarget target;
      running->statement.InSession([&](SessionState& state) {
        target = PlanIngest(table, feed->columns(), options, state);
      });
      count = RunIngest(target, *feed, running->statement.state());
    });
    return count;
  }

  std::vector<Record> ListDatabases(const Pattern& databases) override {
    return WithState(
        [&](SessionState& state) { return DatabaseRecords(state.names(), databases); });
  }
  std::vector<Record> ListTables(const Pattern& databases, const Pattern& tables,
                                 const std::vector<std::string>& kinds) override {
    return WithState(
        [&](SessionState& state) { return TableRecords(state.names(), databases, tables, kinds); });
  }
  std::vector<Record> ListTypes() override { return TypeRecords(); }
  std::vector<Record> ListPrimaryKeys(const std::string& database,
                                      const std::string& table) override {
    return WithState(
        [&](SessionState& state) { return PrimaryKeyRecords(state.names(), database, table); });
  }
  ArrowSchema ColumnsOf(const std::string& database, const std::string& table) override {
    return SchemaOf(WithState([&](SessionState& state) {
      return FieldsOf(state.names().RequireTable({{database}, {table}})->columns);
    }));
  }

  Record Options() override {
    return {
        {kDatabaseOption, WithState([](SessionState& state) { return state.current_database; })},
        {kTimeUnitOption, session_.time_unit == ArrowTime::kNanoseconds ? "ns" : "us"}};
  }
  bool SetOption(const std::string& name, const std::string& value) override {
    if (name == kDatabaseOption) {
      WithState([&](SessionState& state) {
        state.current_database = state.names().RequireDatabase({LowerName(value)});
      });
    } else if (name == kTimeUnitOption) {
      if (value != "ns" && value != "us") Fail(ErrorCode::kInvalid, "The unit is ns or us");
      session_.time_unit = value == "ns" ? ArrowTime::kNanoseconds : ArrowTime::kMicroseconds;
    }
    return name == kDatabaseOption || name == kTimeUnitOption;
  }
  void CloseSession() override { link_->EndSession(login_.token); }

 private:
  class OpenRows final : public Rows {
   public:
    OpenRows(ClientCall& call, std::string ticket, std::shared_ptr<Running> running)
        : call_(call), ticket_(std::move(ticket)), running_(std::move(running)) {}
    ~OpenRows() override { call_.commons_.results.Remove(ticket_); }

    ArrowSchema Schema() override { return running_->rows->Schema(); }
    ArrowArray Next() override {
      ArrowArray array{};
      call_.Work(*running_, [&] { array = running_->rows->Next(); });
      return array;
    }

   private:
    ClientCall& call_;
    const std::string ticket_;
    const std::shared_ptr<Running> running_;
  };

  template <typename Use>
  std::invoke_result_t<Use, SessionState&> WithState(const Use& use) {
    return session_.sql().WithState(use);
  }

  // No message of gRPC needs large offsets.
  ArrowForms Forms() const { return {session_.time_unit, /*large_strings=*/false}; }

  ArrowSchema SchemaOf(const std::vector<Field>& columns) const {
    return ExportArrowSchema(columns, Forms());
  }

  Prepared Find(const StatementName& name) {
    return name.is_handle ? session_.FindPrepared(name.text) : Prepared{name.text};
  }

  // Clients send a stream without columns when there are no parameters.
  ParameterRows ReadParameters(ArrowArrayStream& stream) const {
    const auto feed = ImportArrowStream(stream);
    ParameterRows rows = ReadParameterRows(*feed, commons_.service.limits().message_bytes);
    if (feed->columns().empty() && rows.empty()) rows.resize(1);
    return rows;
  }

  std::shared_ptr<Running> Begin(std::string_view text) {
    return std::make_shared<Running>(commons_.service, login_.session, text);
  }

  void Work(Running& running, const std::function<void()>& work) const {
    running.listing->Run(work, &link_->connection(), [&] {
      if (is_cancelled_()) running.listing->Kill();
    });
  }
  void WorkInSession(Running& running, const std::function<void(SessionState&)>& work) const {
    Work(running, [&] { running.statement.InSession(work); });
  }

  StatementShape Examine(const Prepared& statement) {
    StatementShape shape;
    WorkInSession(*Begin(statement.text),
                  [&](SessionState& state) { shape = ShapeOf(statement, state); });
    return shape;
  }

  Result Execute(Running& running, const Prepared& statement) const {
    Result result;
    Work(running, [&] {
      running.statement.Compile(statement.text, statement.parameters);
      result = running.statement.Run();
    });
    return result;
  }

  const Link::Use link_;
  Commons& commons_;
  const std::function<bool()> is_cancelled_;
  const Link::Login login_;
  ClientSession& session_;
  const std::string new_token_;
};

}  // namespace

std::unique_ptr<Call> NewClientCall(Link::Use link, Host::Request request) {
  return std::make_unique<ClientCall>(std::move(link), std::move(request));
}

}  // namespace colonnade::flight
