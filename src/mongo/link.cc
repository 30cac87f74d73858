#include "mongo/link.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <thread>

#include "base/coding.h"
#include "base/error.h"
#include "base/random_bytes.h"
#include "mongo/transaction.h"

namespace colonnade::mongo {
namespace {

constexpr std::chrono::milliseconds kPauseBeforeResending(100);
constexpr int32_t kSelectionMillis = 10'000;
// Each of a server's threads may need one.
constexpr uint32_t kMaxConnections = 8192;

constexpr int64_t kUnauthorized = 13;
constexpr int64_t kAuthenticationFailed = 18;
constexpr int64_t kSnapshotTooOld = 239;
constexpr int64_t kStaleChunkHistory = 250;
// Of the network, elections, shutdowns, locks and ranges on the move.
constexpr std::array<int64_t, 25> kPassingCodes = {
    0,   6,   7,   24,  46,  63,  64,   89,    91,    107,   112,   117,  133,
    134, 150, 189, 202, 246, 262, 9001, 10107, 11600, 11602, 13435, 13436};

std::string Advice(int64_t code) {
  if (code != kSnapshotTooOld && code != kStaleChunkHistory) return "";
  return ". The read outlasted its snapshot. Try again, or raise MongoDB's "
         "minSnapshotHistoryWindowInSeconds";
}

void StartDriver() {
  static std::once_flag once;
  std::call_once(once, [] {
    mongoc_init();
    mongoc_log_set_handler(nullptr, nullptr);
  });
}

// The promises of a store leave the URL no say in these.
void InsistOnSafety(mongoc_uri_t* uri) {
  const Owned<mongoc_write_concern_t, mongoc_write_concern_destroy> majority(
      mongoc_write_concern_new());
  mongoc_write_concern_set_w(majority.get(), MONGOC_WRITE_CONCERN_W_MAJORITY);
  mongoc_uri_set_write_concern(uri, majority.get());
  const Owned<mongoc_read_prefs_t, mongoc_read_prefs_destroy> primary(
      mongoc_read_prefs_new(MONGOC_READ_PRIMARY));
  mongoc_uri_set_read_prefs_t(uri, primary.get());
  mongoc_uri_set_option_as_bool(uri, MONGOC_URI_RETRYWRITES, true);
}

}  // namespace

ServerError::ServerError(int64_t server_code, std::string_view message)
    : Error(server_code == kUnauthorized || server_code == kAuthenticationFailed
                ? ErrorCode::kDenied
                : ErrorCode::kIo,
            fmt::format("MongoDB: {:.500}{}", message, Advice(server_code))),
      server_code_(server_code) {}

ServerError ServerError::Of(const bson_error_t& error, Value reply) {
  if (error.domain == MONGOC_ERROR_CLIENT && error.code == MONGOC_ERROR_CLIENT_AUTHENTICATE) {
    return {kAuthenticationFailed, error.message};
  }
  const bool answered =
      error.domain == MONGOC_ERROR_SERVER || error.domain == MONGOC_ERROR_WRITE_CONCERN;
  return {answered ? error.code : reply["code"].Number(), error.message};
}

bool ServerError::is_passing() const {
  return std::ranges::binary_search(kPassingCodes, server_code_);
}

Value Reply::Checked(bool succeeded) const {
  const Value reply(document);
  if (!succeeded) throw ServerError::Of(error, reply);
  for (const Value failure : {reply["writeErrors"]["0"], reply["writeConcernError"]}) {
    if (failure.exists()) throw ServerError(failure["code"].Number(), failure["errmsg"].Bytes());
  }
  return reply;
}

Link::Client::Client(const Link& link)
    : link_(link), client_(mongoc_client_pool_pop(link.pool_.get())) {}

Link::Client::~Client() { mongoc_client_pool_push(link_.pool_.get(), client_); }

Owned<mongoc_collection_t, mongoc_collection_destroy> Link::Client::Collection(
    const char* name) const {
  return Owned<mongoc_collection_t, mongoc_collection_destroy>(
      mongoc_client_get_collection(client_, link_.database_.c_str(), name));
}

Link::Link(const std::string& url) {
  StartDriver();
  bson_error_t error{};
  const Owned<mongoc_uri_t, mongoc_uri_destroy> uri(mongoc_uri_new_with_error(url.c_str(), &error));
  const char* const database = uri ? mongoc_uri_get_database(uri.get()) : nullptr;
  if (database == nullptr) {
    Fail(ErrorCode::kInvalid,
         "A cluster's URL is mongodb://[user:password@]host[:port][,...]/DATABASE[?options]");
  }
  database_ = database;
  InsistOnSafety(uri.get());
  app_name_ = fmt::format("colonnade {:016x}", ByteReader(RandomBytes(8)).BigEndian());
  mongoc_uri_set_appname(uri.get(), app_name_.c_str());
  if (!mongoc_uri_has_option(uri.get(), MONGOC_URI_SERVERSELECTIONTIMEOUTMS)) {
    mongoc_uri_set_option_as_int32(uri.get(), MONGOC_URI_SERVERSELECTIONTIMEOUTMS,
                                   kSelectionMillis);
  }
  pool_.reset(mongoc_client_pool_new_with_error(uri.get(), &error));
  if (!pool_) throw ServerError::Of(error);
  mongoc_client_pool_set_error_api(pool_.get(), MONGOC_ERROR_API_VERSION_2);
  mongoc_client_pool_max_size(pool_.get(), kMaxConnections);
}

Bson Link::Run(const char* database, const Bson& command) const {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (true) {
    try {
      Reply reply;
      return Bson::CopyOf(reply.Checked(mongoc_client_command_simple(
          Client(*this).get(), database, command.get(), nullptr, &reply.document, &reply.error)));
    } catch (const ServerError& error) {
      if (!patient_ || !error.is_passing() || std::chrono::steady_clock::now() > deadline) throw;
    }
    std::this_thread::sleep_for(kPauseBeforeResending);
  }
}

Bson Link::Change(Bson command) const { return Run(command.Add("writeConcern", Majority())); }

std::vector<Value> Link::Found(const Bson& reply) { return reply["cursor"]["firstBatch"].Items(); }

Bson Link::Find(const char* collection, Value filter, Value fields) const {
  return Run({{"find", collection},
              {"filter", filter},
              {"projection", fields},
              {"batchSize", INT32_MAX},
              {"singleBatch", true}});
}

void Link::Upsert(const char* collection, Value document) const {
  const Bson update{{"q", One("_id", document["_id"])}, {"u", document}, {"upsert", true}};
  Change({{"update", collection}, {"updates", Bson::List({update})}});
}

std::optional<Bson> Link::Modify(const char* collection, Value filter, Value update,
                                 IfAbsent if_absent) const try {
  const Bson reply = Change({{"findAndModify", collection},
                             {"query", filter},
                             {"update", update},
                             {"new", true},
                             {"upsert", if_absent == IfAbsent::kInsert}});
  return reply["value"].is_document() ? std::optional(Bson::CopyOf(reply["value"])) : std::nullopt;
} catch (const ServerError& error) {
  if (error.server_code() != ServerError::kDuplicateKey) throw;
  return std::nullopt;
}

void Link::ModifyAll(const char* collection, Value filter, Value update) const {
  const Bson all{{"q", filter}, {"u", update}, {"multi", true}};
  Change({{"update", collection}, {"updates", Bson::List({all})}});
}

void Link::DeleteAll(const char* collection, Value filter) const {
  const Bson all{{"q", filter}, {"limit", 0}};
  Change({{"delete", collection}, {"deletes", Bson::List({all})}});
}

bool Link::Transact(const std::function<bool(Transaction&)>& work) const {
  return Transaction(*this).Run(work);
}

void Link::AbortTransactionsOf(std::string_view app_name) const {
  const Bson open{{"appName", app_name}, {"transaction", One("$exists", true)}};
  const Bson pipeline = Bson::List({One("$currentOp", One("idleSessions", true)),
                                    One("$match", open), One("$project", One("lsid.id", 1))});
  const Bson listed = RunAsAdmin(
      {{"aggregate", 1}, {"pipeline", pipeline}, {"cursor", One("batchSize", INT32_MAX)}});
  Bson sessions = Bson::List();
  for (const Value& operation : Found(listed)) sessions.Push(operation["lsid"]);
  if (sessions.pushed() > 0) RunAsAdmin(One("killSessions", sessions));
}

Bson Majority() { return One("w", "majority"); }

void FailInDoubt(const ServerError& error) {
  if (error.code() == ErrorCode::kDenied) throw error;
  Fail(ErrorCode::kIo, "{}. The write may or may not have been made", error.what());
}

}  // namespace colonnade::mongo
