// A user's saved queries are the file saved-queries/HASH.json of the database folder, where HASH is
// the SHA-256 of the user's name, in hex. It is sealed with a checksum, and replaced whole, by
// renaming. Format version 1:
//
//   {"version": 1, "queries": [SavedQuery, ...]}

#include <absl/strings/escaping.h>
#include <openssl/sha.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "http_api/fields.h"
#include "http_api/replies.h"
#include "http_api/routes.h"
#include "http_api/script_session.h"
#include "load/utf8.h"
#include "node/shared_files.h"
#include "service/sealed_json.h"

namespace colonnade::http_api {
namespace {

constexpr uint64_t kSavedQueriesVersion = 1;
constexpr size_t kMaxSavedBytes = 16 << 20;
constexpr size_t kMaxSavedNameBytes = 1000;

Json SavedQuery(const std::string& name, const Fields& fields, uint64_t saved_at) {
  const size_t language = Choose("language", fields.RequiredText("language"), kLanguageNames);
  return Json::Object(
      {{"name", name},
       {"language", kLanguageNames.at(language)},
       {"text", fields.RequiredText("text")},
       {"database", fields.Text("database").value_or(std::string(kDefaultDatabase))},
       {"savedAt", saved_at}});
}

class SavedQueries {
 public:
  explicit SavedQueries(Service& service)
      : folder_(service.folder() / "saved-queries"), files_(service.instance().files()) {}

  void List(const HttpCall& call) const {
    files_.Refresh();
    Reply(call, InOrder(Read(call.access)));
  }

  void Save(const HttpCall& call) {
    const std::string& name = call.path[0];
    if (name.size() > kMaxSavedNameBytes || !IsUtf8(name)) {
      Fail(ErrorCode::kInvalid, "A query's name is UTF-8, of up to {} bytes", kMaxSavedNameBytes);
    }
    const Json query = SavedQuery(name, Fields(JsonBody(call), {"language", "text", "database"}),
                                  SystemNanos() / 1'000'000);
    Edit(call.access, [&](Queries& queries) { queries.insert_or_assign(name, query); });
    Reply(call, query);
  }

  void Delete(const HttpCall& call) {
    Edit(call.access, [&](Queries& queries) {
      if (queries.erase(call.path[0]) > 0) return;
      Fail(ErrorCode::kNotFound, "There is no saved query '{}'", call.path[0]);
    });
    ReplyDone(call);
  }

 private:
  using Queries = std::map<std::string, Json>;

  static Json InOrder(const Queries& queries) {
    std::vector<Json> list;
    for (const auto& [name, query] : queries) list.push_back(query);
    return list;
  }

  std::filesystem::path FileOf(const Access& access) const {
    std::string hash(SHA256_DIGEST_LENGTH, '\0');
    SHA256(reinterpret_cast<const unsigned char*>(access.user.data()), access.user.size(),
           reinterpret_cast<unsigned char*>(hash.data()));
    return folder_ / (absl::BytesToHexString(hash) + ".json");
  }

  Queries Read(const Access& access) const {
    const std::filesystem::path path = FileOf(access);
    Queries queries;
    if (!std::filesystem::exists(path)) return queries;
    const std::string text = ReadSealedJson(path, "Restore it, or remove it");
    try {
      const Fields file(text, {"version", "queries"});
      file.Count("version", kSavedQueriesVersion, kSavedQueriesVersion);
      for (const Fields& query :
           file.Objects("queries", {"name", "language", "text", "database", "savedAt"})) {
        const std::string name = query.RequiredText("name");
        queries.emplace(name, SavedQuery(name, query, query.Count("savedAt").value_or(0)));
      }
    } catch (const Error& error) {
      Fail(ErrorCode::kDamaged, "{} is damaged, or of a later version: {}", path.string(),
           error.what());
    }
    return queries;
  }

  void Edit(const Access& access, const std::function<void(Queries&)>& edit) {
    const std::scoped_lock lock(mutex_);
    files_.Edit([&] { Rewrite(access, edit); });
  }

  void Rewrite(const Access& access, const std::function<void(Queries&)>& edit) const {
    Queries queries = Read(access);
    edit(queries);
    const Json file =
        Json::Object({{"version", kSavedQueriesVersion}, {"queries", InOrder(queries)}});
    if (file.text().size() > kMaxSavedBytes) {
      Fail(ErrorCode::kLimit, "A user's saved queries may take {} MiB. Delete some",
           kMaxSavedBytes >> 20);
    }
    if (std::filesystem::create_directory(folder_)) {
      std::filesystem::permissions(folder_, std::filesystem::perms::owner_all);
      SyncDirectory(folder_.parent_path());
    }
    const std::filesystem::path draft = folder_ / "draft";
    std::filesystem::remove(draft);
    WriteSyncedFile(draft, SealJson(file.text()));
    std::filesystem::rename(draft, FileOf(access));
    SyncDirectory(folder_);
  }

  const std::filesystem::path folder_;
  SharedFiles& files_;
  std::mutex mutex_;  // Writers take turns.
};

}  // namespace

void AddSavedQueryRoutes(Router& router, Service& service) {
  const auto saved = std::make_shared<SavedQueries>(service);
  router.Add("GET", "/api/v1/saved-queries", std::bind_front(&SavedQueries::List, saved));
  router.Add("PUT", "/api/v1/saved-queries/{name}", std::bind_front(&SavedQueries::Save, saved));
  router.Add("DELETE", "/api/v1/saved-queries/{name}",
             std::bind_front(&SavedQueries::Delete, saved));
}

}  // namespace colonnade::http_api
