#include <absl/strings/str_replace.h>

#include "base/error.h"
#include "http_api/fields.h"
#include "http_api/replies.h"
#include "http_api/routes.h"
#include "load/import.h"
#include "load/import_target.h"
#include "load/preview.h"
#include "service/http_errors.h"
#include "store/scratch_dir.h"
#include "types/utf8.h"

namespace colonnade::http_api {

// Its file is deleted with it.
struct Upload {
  Upload(Service& service, std::string name)
      : name(std::move(name)),
        quota(service.upload_bytes(), 0),
        folder(service.instance().resources().temp_dir) {}

  // With the user's name for the file in place of its path.
  std::string Reworded(std::string_view message) const {
    return absl::StrReplaceAll(message, {{path, name}});
  }
  Error RewordedError(const Error& error) const { return {error.code(), Reworded(error.what())}; }

  const std::string name;
  Quota::Share quota;
  ScratchDir folder;
  std::string path;
};

namespace {

// In the order of FileFormat.
constexpr std::array<std::string_view, 5> kFileFormatNames = {"csv", "tsv", "jsonl", "parquet",
                                                              "orc"};
const Fields::Names kFileOptionNames = {"format", "delimiter", "encoding", "header",
                                        "quotes", "skipLines", "nullTexts"};

PreviewOptions PreviewOptionsOf(const Fields& fields) {
  PreviewOptions options{.null_texts = fields.Texts("nullTexts")};
  if (const std::optional<std::string> format = fields.Text("format")) {
    options.file.format = static_cast<FileFormat>(Choose("format", *format, kFileFormatNames));
  }
  options.file.delimiter = fields.Text("delimiter").value_or("");
  options.file.encoding = fields.Text("encoding").value_or("");
  options.file.quotes = fields.Flag("quotes").value_or(true);
  options.file.skip_lines = fields.Count("skipLines").value_or(0);
  options.header = fields.Flag("header");
  return options;
}

Json FileOptionsJson(const FileOptions& file, const std::vector<std::string>& null_texts) {
  std::optional<std::string_view> format;
  if (file.format) format = kFileFormatNames.at(static_cast<size_t>(*file.format));
  const auto given = [](const std::string& text) {
    return text.empty() ? std::nullopt : std::optional(text);
  };
  return Json::Object({{"format", format},
                       {"delimiter", given(file.delimiter)},
                       {"encoding", given(file.encoding)},
                       {"header", file.header},
                       {"quotes", file.quotes},
                       {"skipLines", file.skip_lines},
                       {"nullTexts", null_texts}});
}

// Gives the names and types that the user chose to the columns that the preview showed.
void ApplyChoices(std::span<const Fields> choices, std::span<const Field> shown,
                  ImportOptions& options) {
  if (!choices.empty() && choices.size() != shown.size()) {
    Fail(ErrorCode::kInvalid, "The file has {} columns, but `columns` lists {}", shown.size(),
         choices.size());
  }
  for (size_t i = 0; i < choices.size(); ++i) {
    const std::string written = choices[i].RequiredText("name");
    const std::string name = ColumnNameOf(written);
    if (name.empty()) Fail(ErrorCode::kInvalid, "Column {} needs a name with a letter", i + 1);
    if (name != shown[i].name) options.file_options.renames[shown[i].name] = name;
    if (const std::optional<std::string> type = choices[i].Text("type")) {
      options.types.push_back(fmt::format("{}={}", name, *type));
    }
  }
}

struct UploadRoutes {
  void Receive(const HttpCall& call) const {
    constexpr size_t kMaxNameChars = 255;
    if (std::ranges::none_of(call.access.grants,
                             [](const auto& grant) { return grant.second >= Right::kWrite; })) {
      Fail(ErrorCode::kDenied, "Uploading needs the write right on some database");
    }
    const auto upload = std::make_shared<Upload>(
        service,
        std::string(FirstChars(QueryOption(call, "name").value_or("the upload"), kMaxNameChars)));
    ScratchFile file(upload->folder);
    upload->path = file.path();
    uint64_t bytes = 0;
    call.http.StreamBody(service.limits().upload_bytes, [&](std::string_view part) {
      upload->quota.Add(part.size());
      file.Append(part);
      bytes += part.size();
    });
    Reply(call, Json::Object({{"id", uploads.Add(upload, call.access)},
                              {"name", upload->name},
                              {"bytes", bytes}}));
  }

  void Delete(const HttpCall& call) const {
    uploads.Take(call.path[0], call.access);
    ReplyDone(call);
  }

  // Runs `work` as a statement that can be listed and killed.
  void Load(const HttpCall& call, const std::string& text, EventStream* events,
            const std::function<void(const LoadContext&)>& work) const {
    CancelToken cancel;
    LoadContext context{service.instance().resources(), service.instance().duck(), cancel};
    std::function<void()> tick;
    if (events != nullptr) {
      context.progress = std::bind_front(&EventStream::SetStage, events);
      tick = std::bind_front(&EventStream::Tick, events);
    }
    service.activity()
        .Begin("http", call.access, text, [&] { cancel.Cancel(); })
        ->Run([&] { work(context); }, &call.http.connection(), tick);
  }

  void ShowPreview(const HttpCall& call) const {
    const std::shared_ptr<Upload> upload = uploads.Require(call.path[0], call.access);
    const PreviewOptions options = PreviewOptionsOf(Fields(JsonBody(call), kFileOptionNames));
    Preview preview;
    Load(call, "Preview " + upload->name, nullptr, [&](const LoadContext& context) {
      preview = PreviewFile(upload->path, options, context);
    });
    for (std::string& notice : preview.notices) notice = upload->Reworded(notice);
    std::optional<Json> error;
    if (preview.error) error = Json::Verbatim(ErrorJson(upload->RewordedError(*preview.error)));
    Reply(call, Json::Object({{"options", FileOptionsJson(preview.options, options.null_texts)},
                              {"columns", Json::Columns(preview.columns)},
                              {"rows", Json::Rows(preview.rows)},
                              {"notices", preview.notices},
                              {"error", error}}));
  }

  void RequireTarget(const TableName& name, bool append, const Access& access) const {
    access.Require(append ? Right::kWrite : Right::kAdmin, name.database);
    const bool exists = service.instance().warehouse().FindTable(name) != nullptr;
    if (exists && !append) {
      Fail(ErrorCode::kAlreadyExists, "Table {}.{} exists already", name.database, name.name);
    }
    if (!exists && append) {
      Fail(ErrorCode::kNotFound, "There is no table {}.{}", name.database, name.name);
    }
  }

  void ImportUpload(const HttpCall& call) const {
    const auto start = std::chrono::steady_clock::now();
    const std::shared_ptr<Upload> upload = uploads.Require(call.path[0], call.access);
    const Fields fields(JsonBody(call),
                        {"database", "table", "append", "comment", "options", "columns", "key"});
    const PreviewOptions asked = PreviewOptionsOf(fields.Object("options", kFileOptionNames));
    const std::vector<Fields> choices = fields.Objects("columns", {"name", "type"});
    const bool append = fields.Flag("append").value_or(false);
    ImportOptions options{
        .files = {upload->path},
        .table =
            fmt::format("{}.{}", fields.Text("database").value_or(std::string(kDefaultDatabase)),
                        fields.RequiredText("table")),
        .key = fields.Texts("key"),
        .null_texts = asked.null_texts,
        .comment = fields.Text("comment").value_or("")};
    const TableName name = ParseTableName(options.table);
    RequireTarget(name, append, call.access);

    ImportReport report;
    const auto import = [&](const LoadContext& context) {
      const Preview preview = PreviewFile(upload->path, asked, context);
      if (preview.error) throw Error(*preview.error);
      options.file_options = preview.options;
      ApplyChoices(choices, preview.columns, options);
      // It may have waited long for its turn.
      RequireTarget(name, append, call.access);
      report = Import(options, service.instance().warehouse(), context);
    };
    EventStream events(call);
    events.Conclude([&] {
      try {
        Load(call, fmt::format("Import {} into {}", upload->name, options.table), &events, import);
      } catch (const Error& error) {
        throw upload->RewordedError(error);
      }
      uploads.Remove(call.path[0]);
      for (const std::string& notice : report.notices) {
        events.Send({{"type", "notice"}, {"text", upload->Reworded(notice)}});
      }
      events.Send({{"type", "imported"},
                   {"database", name.database},
                   {"table", name.name},
                   {"rows", report.rows},
                   {"seconds", SecondsSince(start)}});
    });
  }

  Service& service;
  Held<Upload>& uploads;
};

}  // namespace

void AddUploadRoutes(Router& router, Service& service, Held<Upload>& uploads) {
  const UploadRoutes routes{service, uploads};
  router.Add("POST", "/api/v1/uploads", std::bind_front(&UploadRoutes::Receive, routes));
  router.Add("DELETE", "/api/v1/uploads/{id}", std::bind_front(&UploadRoutes::Delete, routes));
  router.Add("POST", "/api/v1/uploads/{id}/preview",
             std::bind_front(&UploadRoutes::ShowPreview, routes));
  router.Add("POST", "/api/v1/uploads/{id}/import",
             std::bind_front(&UploadRoutes::ImportUpload, routes));
}

}  // namespace colonnade::http_api
