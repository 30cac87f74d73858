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
  std::shared_ptr<ScriptSession> session;
  ResultFormat format = ResultFormat::kJson;
  std::string file_name;  // Empty unless a browser is to save it.
};

namespace {

ResultFormat ResultFormatOf(std::string_view name, size_t choices = kResultFormatNames.size()) {
  return static_cast<ResultFormat>(
      Choose("format", name, std::span(kResultFormatNames).first(choices)));
}

struct ScriptRoutes {
  std::shared_ptr<ScriptSession> SessionFor(const std::optional<std::string>& id,
                                            const HttpCall& call) const {
    return id ? sessions.Require(*id, call.access)
              : std::make_shared<ScriptSession>(service, call.access);
  }

  ScriptRequest RequestOf(const Fields& fields, Language language, const HttpCall& call) const {
    ScriptRequest request{{language, fields.RequiredText("text"), fields.Text("database"),
                           fields.Parameters("parameters")},
                          SessionFor(fields.Text("session"), call)};
    request.script.max_rows = fields.Count("maxRows").value_or(request.script.max_rows);
    return request;
  }

  ScriptRequest ReadJsonRequest(const HttpCall& call, Language language) const {
    const Fields fields(JsonBody(call),
                        {"text", "session", "database", "parameters", "maxRows", "format"});
    ScriptRequest request = RequestOf(fields, language, call);
    request.format = ResultFormatOf(fields.Text("format").value_or("json"));
    return request;
  }

  ScriptRequest ReadPlainRequest(const HttpCall& call, Language language) const {
    constexpr std::array<std::string_view, 4> kNames = {"format", "session", "database", "maxRows"};
    for (const auto& [name, value] : call.http.query())
      Choose("an option in the URL", name, kNames);
    ScriptRequest request{{language, call.http.ReadBody(service.limits().message_bytes),
                           QueryOption(call, "database")},
                          SessionFor(QueryOption(call, "session"), call),
                          ResultFormatOf(QueryOption(call, "format").value_or("json"))};
    const std::optional<std::string> max_rows = QueryOption(call, "maxRows");
    if (max_rows && !absl::SimpleAtoi(*max_rows, &request.script.max_rows)) {
      Fail(ErrorCode::kInvalid, "`maxRows` must be an integer from 0");
    }
    return request;
  }

  static void Answer(const ScriptRequest& request, const HttpCall& call) {
    const std::unique_ptr<ScriptOutput> output =
        request.format == ResultFormat::kEvents
            ? NewEventOutput(call)
            : NewFileOutput(call, request.session->state(), request.format, request.file_name);
    request.session->Run(request.script, call, *output);
  }

  void Run(Language language, const HttpCall& call) const {
    const bool is_json = absl::StartsWithIgnoreCase(call.http.Header("Content-Type"), kJsonType);
    Answer(is_json ? ReadJsonRequest(call, language) : ReadPlainRequest(call, language), call);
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
        std::make_shared<ScriptRequest>(RequestOf(fields, static_cast<Language>(language), call));
    download->format =
        ResultFormatOf(fields.RequiredText("format"), static_cast<size_t>(ResultFormat::kEvents));
    download->file_name = FirstChars(fields.Text("name").value_or(""), kMaxNameChars);
    if (download->file_name.empty()) download->file_name = "result";
    // So that the user can go on working during a long download.
    if (auto fork = download->session->Fork(download->script.language))
      download->session = std::move(fork);
    download->session->RequireQuery(download->script);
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
