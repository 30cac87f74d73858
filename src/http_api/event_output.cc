#include "http_api/replies.h"
#include "http_api/script_output.h"

namespace colonnade::http_api {
namespace {

class EventOutput final : public ScriptOutput {
 public:
  explicit EventOutput(const HttpCall& call) : events_(call) {}

  void Answer(const std::function<void()>& script) override { events_.Conclude(script); }

  void Begin(const ScriptStatement& statement, Activity::Statement& listed,
             bool /*is_last*/) override {
    listed_ = &listed;
    events_.Send({{"type", "statement"},
                  {"id", listed.id()},
                  {"line", statement.origin.line},
                  {"column", statement.origin.column},
                  {"text", statement.text}});
  }

  void Columns(std::span<const Field> columns) override {
    Send({{"type", "columns"}, {"columns", Json::Columns(columns)}});
  }
  void Rows(const Batch& batch) override { Send({{"type", "rows"}, {"rows", Json::Rows(batch)}}); }
  void Text(std::string_view lines) override { Send({{"type", "text"}, {"text", lines}}); }
  void Notice(std::string_view text) override { Send({{"type", "notice"}, {"text", text}}); }

  void Done(const Summary& summary) override {
    Send({{"type", "done"},
          {"rows", summary.rows},
          {"truncated", summary.truncated},
          {"rowsAffected", summary.rows_affected},
          {"seconds", summary.seconds},
          {"database", summary.database}});
  }

  void Tick() override { events_.Tick(); }

 private:
  void Send(Json::Members event) {
    events_.Send(event);
    if (events_.body().full()) listed_->WaitForClient([this] { events_.body().Flush(); });
  }

  EventStream events_;
  Activity::Statement* listed_ = nullptr;
};

}  // namespace

std::unique_ptr<ScriptOutput> NewEventOutput(const HttpCall& call) {
  return std::make_unique<EventOutput>(call);
}

}  // namespace colonnade::http_api
