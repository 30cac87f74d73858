#include <absl/strings/match.h>
#include <absl/strings/numbers.h>

#include "base/error.h"
#include "http_api/fields.h"
#include "http_api/replies.h"
#include "http_api/routes.h"
#include "http_api/script_session.h"
#include "types/utf8.h"

namespace colonnade::http_api {

struct ScriptRequest {
  Script script;
  std::optional<std::string> session;
  ResultFormat format = ResultFormat::kJson;
  std::string file_name;  // Empty unless a browser is to save it.
};

namespace {

ResultFormat ResultFormatOf(std::string_view name, size_t choices = kResultFormatNames.size()) {
  return static_cast<ResultFormat>(
      Choose("format", name, std::span(kResultFormatNames).first(choices)));
}

ScriptRequest RequestOf(const Fields& fields, Language language) {
  ScriptRequest request{.script = {language, fields.RequiredText("text"), fields.Text("database"),
                                   fields.Parameters("parameters")},
                        .session = fields.Text("session")};
  request.script.max_rows = fields.Count("maxRows").value_or(request.script.max_rows);
  return request;
}

ScriptRequest ReadRequest(const HttpCall& call, Language language, size_t max_bytes) {
  if (absl::StartsWithIgnoreCase(call.http.Header("Content-Type"), kJsonType)) {
    const Fields fields(JsonBody(call),
                        {"text", "session", "database", "parameters", "maxRows", "format"});
    ScriptRequest request = RequestOf(fields, language);
    request.format = ResultFormatOf(fields.Text("format").value_or("json"));
    return request;
  }
  ScriptRequest request{.script = {language, call.http.ReadBody(max_bytes)}};
  for (const auto& [name, value] : call.http.query()) {
    constexpr std::array<std::string_view, 4> kNames = {"format", "session", "database", "maxRows"};
    Choose("an option in the URL", name, kNames);
    if (name == "format") request.format = ResultFormatOf(value);
    if (name == "session") request.session = value;
    if (name == "database") request.script.database = value;
    if (name == "maxRows" && !absl::SimpleAtoi(value, &request.script.max_rows)) {
      Fail(ErrorCode::kInvalid, "`maxRows` must be an integer from 0");
    }
  }
  return request;
}

struct ScriptRoutes {
  std::shared_ptr<ScriptSession> SessionFor(const ScriptRequest& request,
                                            const HttpCall& call) const {
    return request.session ? sessions.Require(*request.session, call.access)
                           : std::make_shared<ScriptSession>(service, call.access);
  }

  void Answer(const ScriptRequest& request, const HttpCall& call) const {
    const std::shared_ptr<ScriptSession> session = SessionFor(request, call);
    const std::unique_ptr<ScriptOutput> output =
        request.format == ResultFormat::kEvents
            ? NewEventOutput(call)
            : NewFileOutput(call, service.instance(), request.format, request.file_name);
    session->Run(request.script, call, *output);
  }

  void Run(Language language, const HttpCall& call) const {
    Answer(ReadRequest(call, language, service.limits().message_bytes), call);
  }

  void OpenSession(const HttpCall& call) const {
    const auto session = std::make_shared<ScriptSession>(service, call.access);
    Reply(call, Json::Object({{"id", sessions.Add(session, call.access)}}));
  }

  void CloseSession(const HttpCall& call) const {
    sessions.Take(call.path[0], call.access);
    ReplyDone(call);
  }

  void PrepareDownload(const HttpCall& call) const {
    constexpr size_t kMaxRequestBytes = 1 << 20;
    constexpr size_t kMaxNameChars = 100;
    const Fields fields(
        call.http.ReadBody(kMaxRequestBytes),
        {"language", "text", "session", "database", "parameters", "maxRows", "format", "name"});
    const size_t language =
        Choose("language", fields.Text("language").value_or("sql"), kLanguageNames);
    auto download =
        std::make_shared<ScriptRequest>(RequestOf(fields, static_cast<Language>(language)));
    download->format =
        ResultFormatOf(fields.RequiredText("format"), static_cast<size_t>(ResultFormat::kEvents));
    download->file_name = FirstChars(fields.Text("name").value_or(""), kMaxNameChars);
    if (download->file_name.empty()) download->file_name = "result";
    SessionFor(*download, call)->RequireQuery(download->script);
    const std::string id = downloads.Add(std::move(download), call.access);
    Reply(call, Json::Object({{"url", "/api/v1/downloads/" + id}}));
  }

  void SendDownload(const HttpCall& call) const {
    Answer(*downloads.Take(call.path[0], call.access), call);
  }

  Service& service;
  Held<ScriptSession>& sessions;
  Held<ScriptRequest>& downloads;
};

}  // namespace

void AddScriptRoutes(Router& router, Service& service, Held<ScriptSession>& sessions,
                     Held<ScriptRequest>& downloads) {
  const ScriptRoutes routes{service, sessions, downloads};
  router.Add("POST", "/api/v1/sql", std::bind_front(&ScriptRoutes::Run, routes, Language::kSql));
  router.Add("POST", "/api/v1/hql", std::bind_front(&ScriptRoutes::Run, routes, Language::kHql));
  router.Add("POST", "/api/v1/sessions", std::bind_front(&ScriptRoutes::OpenSession, routes));
  router.Add("DELETE", "/api/v1/sessions/{id}",
             std::bind_front(&ScriptRoutes::CloseSession, routes));
  router.Add("POST", "/api/v1/downloads", std::bind_front(&ScriptRoutes::PrepareDownload, routes));
  router.Add("GET", "/api/v1/downloads/{id}", {.is_link = true},
             std::bind_front(&ScriptRoutes::SendDownload, routes));
}

}  // namespace colonnade::http_api
