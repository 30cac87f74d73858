#include "http_api/http_api.h"

#include "base/sleep.h"
#include "http_api/fields.h"
#include "http_api/replies.h"

namespace colonnade {
namespace {

constexpr std::string_view kOpenApi =
#include "openapi.json.inc"
    ;

constexpr size_t kMaxDownloads = 256;
constexpr size_t kMaxUploads = 256;

}  // namespace

HttpApi::HttpApi(Service& service, Router& router)
    : sessions_("session", service.limits().sessions, std::chrono::hours(24)),
      downloads_("download", kMaxDownloads, std::chrono::minutes(1)),
      uploads_("upload", kMaxUploads, std::chrono::hours(1)),
      cleaner_([this](const std::stop_token& stop) { ExpireUntilStopped(stop); }) {
  http_api::AddScriptRoutes(router, service, sessions_, downloads_);
  http_api::AddCatalogRoutes(router, service);
  http_api::AddRowRoutes(router, service);
  http_api::AddUploadRoutes(router, service, uploads_);
  http_api::AddSavedQueryRoutes(router, service);
  http_api::AddSampleRoute(router, service);
  http_api::AddLoginRoutes(router, service);
  http_api::AddStatusRoutes(router, service);
  router.Describe(kOpenApi);
  router.Add("GET", "/api/openapi.json", {.is_link = true}, [&router](const HttpCall& call) {
    http_api::Reply(call,
                    http_api::Json::Verbatim(http_api::MergeDocuments(router.descriptions())));
  });
}

void HttpApi::ExpireUntilStopped(const std::stop_token& stop) {
  while (SleepUnlessStopped(stop, std::chrono::minutes(1))) {
    downloads_.Expire();
    sessions_.Expire();
    uploads_.Expire();
  }
}

}  // namespace colonnade
