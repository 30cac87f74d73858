#include "mongo/change_stream.h"

#include <charconv>

#include "base/coding.h"
#include "base/random_bytes.h"
#include "mongo/entries.h"

namespace colonnade::mongo {
namespace {

constexpr size_t kMaxNotedBytes = size_t{8} << 20;
// Past this a rebuild is as quick, and needs no memory for keys.
constexpr size_t kMaxListedBytes = size_t{64} << 20;
constexpr int64_t kHistoryLost = 286;

class ListedChanges final : public ChangeCursor {
 public:
  explicit ListedChanges(std::string sized_keys) : sized_keys_(std::move(sized_keys)) {}

  std::optional<std::string_view> Next() override {
    return rest_.done() ? std::nullopt : std::optional(rest_.Sized());
  }

 private:
  const std::string sized_keys_;
  ByteReader rest_{sized_keys_};
};

// How far a stream has read. A resume token is in hex, and starts with a tag and that time.
Position PositionOf(const bson_t* token) {
  constexpr std::string_view kTimestampTag = "82";
  constexpr size_t kDigits = 16;
  if (token == nullptr) return 0;
  const std::string_view hex = Value(*token)["_data"].Bytes();
  if (!hex.starts_with(kTimestampTag) || hex.size() < kTimestampTag.size() + kDigits) {
    Fail(ErrorCode::kUnsupported, "This version of MongoDB has resume tokens of an unknown form");
  }
  Position position = 0;
  const char* const digits = hex.data() + kTimestampTag.size();
  std::from_chars(digits, digits + kDigits, position, 16);
  return position;
}

// Returns false if the log is broken there.
bool AppendChanges(Value event, std::string& sized_keys) {
  if (event["ns"]["coll"].Bytes() == kEntries) {
    std::string key;
    AppendKeyOf(event["documentKey"]["_id"].Bytes(), key);
    AppendSized(sized_keys, key);
    return true;
  }
  const Value keys = event["fullDocument"]["k"];
  sized_keys += keys.Bytes();
  return keys.exists();
}

}  // namespace

void ChangeNotes::Record(SpaceId log, std::string_view key) {
  std::optional<std::string>& keys = sized_keys_.try_emplace(log, "").first->second;
  if (keys) AppendSized(*keys, key);
  if (keys && keys->size() > kMaxNotedBytes) Break(log);
}

std::vector<Bson> ChangeNotes::Documents() const {
  std::vector<Bson> documents;
  for (const auto& [log, keys] : sized_keys_) {
    documents.push_back({{"_id", Value::Binary(RandomBytes(16))}, {"l", int64_t{log}}});
    if (keys) documents.back().Add("k", Value::Binary(*keys));
  }
  return documents;
}

void NoteChanges(Transaction& transaction, std::span<const Value> documents) {
  transaction.WriteAll("insert", kChanges, "documents", documents);
  for (const Value& document : documents) {
    const Bson again{{"q", One("_id", document["_id"])}, {"limit", 1}};
    transaction.Command({{"delete", kChanges}, {"deletes", Bson::List({again})}});
  }
}

// A stream that is left open lags a second or more behind idle shards, so each call has its own.
std::unique_ptr<ChangeCursor> ReadChanges(const Link& link, SpaceId log, Position from,
                                          Position to) {
  const Link::Client client(link);
  const Owned<mongoc_database_t, mongoc_database_destroy> database(
      mongoc_client_get_database(client.get(), link.database().c_str()));
  const Bson put{{"operationType", One("$in", Bson::List({"insert", "replace"}))},
                 {"fullDocument.l", int64_t{log}}};
  const Bson wanted =
      One("$or", Bson::List({put, InSpace("updateDescription.updatedFields.a", log)}));
  const Bson fields{{"clusterTime", 1}, {"ns.coll", 1}, {"documentKey", 1}, {"fullDocument.k", 1}};
  const Bson pipeline =
      One("pipeline", Bson::List({One("$match", wanted), One("$project", fields)}));
  const Bson options{{"startAtOperationTime", Value::Timestamp(from + 1)}, {"maxAwaitTimeMS", 1}};
  const Owned<mongoc_change_stream_t, mongoc_change_stream_destroy> stream(
      mongoc_database_watch(database.get(), pipeline.get(), options.get()));

  std::string sized_keys;
  Position reached = 0;
  for (auto deadline = std::chrono::steady_clock::now() + kPatience; reached <= to;) {
    const bson_t* event = nullptr;
    const bson_t* reply = nullptr;
    bson_error_t error{};
    const bool has_event = mongoc_change_stream_next(stream.get(), &event);
    if (!has_event && mongoc_change_stream_error_document(stream.get(), &error, &reply)) {
      const ServerError failure =
          ServerError::Of(error, reply != nullptr ? Value(*reply) : Value());
      if (failure.server_code() == kHistoryLost) return nullptr;
      throw ServerError(failure);
    }
    const Position position = has_event
                                  ? static_cast<Position>(Value(*event)["clusterTime"].Number())
                                  : PositionOf(mongoc_change_stream_get_resume_token(stream.get()));
    if (has_event && position <= to &&
        (!AppendChanges(*event, sized_keys) || sized_keys.size() > kMaxListedBytes)) {
      return nullptr;
    }
    const auto now = std::chrono::steady_clock::now();
    if (std::exchange(reached, position) != position) deadline = now + kPatience;
    if (now > deadline) Fail(ErrorCode::kIo, "A shard of MongoDB does not answer");
  }
  return std::make_unique<ListedChanges>(std::move(sized_keys));
}

}  // namespace colonnade::mongo
