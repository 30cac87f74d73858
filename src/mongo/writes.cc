#include "mongo/writes.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "base/checksum.h"
#include "mongo/change_stream.h"
#include "store/amendments.h"

namespace colonnade::mongo {
namespace {

// What a batch does to one entry, and expects of it.
struct Touch {
  bool is_checked() const { return expected != nullptr || written_by.has_value(); }

  SpaceId space = 0;
  std::string_view key;
  bool is_written = false;
  std::optional<std::string_view> value;
  const std::optional<std::string>* expected = nullptr;
  std::optional<int64_t> written_by;
  SpaceId log = 0;
  Bson document;
};

class PlannedBatch {
 public:
  PlannedBatch(const Entries& entries, const WriteBatch& batch) : entries_(entries) {
    absl::flat_hash_map<std::string_view, Touch*> by_key;
    batch.ForEachWrite([&](SpaceId space, std::string_view key, auto value) {
      Touch& touch = TouchOf(space, key);
      touch.is_written = true;
      touch.value = value;
      by_key[key] = &touch;
    });
    for (const auto& [space, key, value] : batch.conditions()) {
      const auto* const earlier = std::exchange(TouchOf(space, key).expected, &value);
      is_impossible_ |= earlier != nullptr && *earlier != value;
    }
    for (const auto& [space, key, time] : batch.precedences()) {
      TouchOf(space, key).written_by = time;
    }
    for (const auto& [log, sized_keys] : batch.changes()) {
      for (ByteReader keys(sized_keys); !keys.done();) {
        const std::string_view key = keys.Sized();
        Touch* const same = by_key[key];
        if (same != nullptr && same->value && (same->log == 0 || same->log == log)) {
          same->log = log;
        } else {
          other_changes_.Record(log, key);
        }
      }
    }
    for (auto& [id, touch] : touches_) {
      if (!touch.value) continue;
      touch.document =
          entries.DocumentOf(touch.space, touch.key, *touch.value, Checksum(touch.key), touch.log);
    }
  }

  bool Apply(const std::function<void(Transaction&)>& more) const {
    if (is_impossible_) return false;
    const auto& [id, first] = *touches_.begin();
    const bool is_one_put = !more && touches_.size() == 1 && first.value &&
                            other_changes_.empty() &&
                            (first.expected == nullptr || !*first.expected ||
                             (*first.expected)->size() <= Entries::kMaxInlineBytes);
    if (!is_one_put) {
      return entries_.link().Transact([&](Transaction& transaction) {
        if (!Make(transaction)) return false;
        if (more) more(transaction);
        return true;
      });
    }
    if (PutAlone(id, first)) return true;
    // This advances the clock past the entry's.
    if (first.expected == nullptr) entries_.Find(One("_id", id), View::Latest(), 1);
    return false;
  }

 private:
  Touch& TouchOf(SpaceId space, std::string_view key) {
    Touch& touch = touches_[EntryId(space, key)];
    touch.space = space;
    touch.key = key;
    return touch;
  }

  bool PutAlone(const std::string& id, const Touch& touch) const try {
    const Link::Client client(entries_.link());
    const auto collection = client.Collection(kEntries);
    Reply reply;
    if (touch.expected != nullptr && !*touch.expected) {
      reply.Checked(mongoc_collection_insert_one(collection.get(), touch.document.get(), nullptr,
                                                 &reply.document, &reply.error));
      return true;
    }
    // An upsert that finds no match but finds the `_id` taken fails, as it should.
    const bool upserts = touch.expected == nullptr;
    Bson filter = One("_id", id);
    if (touch.written_by) filter.Add("t", One("$lte", *touch.written_by));
    if (!upserts) RequireValue(filter, **touch.expected);
    const Value counts = reply.Checked(
        mongoc_collection_replace_one(collection.get(), filter.get(), touch.document.get(),
                                      One("upsert", upserts).get(), &reply.document, &reply.error));
    return upserts || counts["matchedCount"].Number() > 0;
  } catch (const ServerError& error) {
    if (error.server_code() != ServerError::kDuplicateKey) FailInDoubt(error);
    return !touch.is_checked() && PutAlone(id, touch);
  }

  bool Holds(const Touch& touch, Value stored) const {
    if (!stored.exists()) return touch.expected == nullptr || !*touch.expected;
    entries_.Witness(stored);
    std::string buffer;
    return (!touch.written_by || stored["t"].Number() <= *touch.written_by) &&
           (touch.expected == nullptr ||
            *touch.expected == entries_.ValueOf(stored, View::Latest(), buffer));
  }

  // The stored documents of the entries that are checked, which point into `replies`.
  std::map<std::string_view, Value> ReadChecked(Transaction& transaction,
                                                std::vector<Bson>& replies) const {
    std::map<std::string_view, Value> stored;
    for (auto next = touches_.begin(); next != touches_.end();) {
      Bson ids = Bson::List();
      for (; next != touches_.end() && ids.bytes() < Entries::kFullKeyListBytes; ++next) {
        if (next->second.is_checked()) ids.Push(next->first);
      }
      const auto count = static_cast<int64_t>(ids.pushed());
      if (count == 0) break;
      const Bson& reply = replies.emplace_back(
          transaction.Command(Entries::FindCommand(One("_id", One("$in", ids)), count)));
      const std::vector<Value> found = Link::Found(reply);
      for (const Value& document : found) stored[document["_id"].Bytes()] = document;
      if (Entries::IsCutShort(reply, found.size(), count)) {
        next = touches_.upper_bound(found.back()["_id"].Bytes());
      }
    }
    return stored;
  }

  bool Make(Transaction& transaction) const {
    std::vector<Bson> held;
    std::map<std::string_view, Value> stored = ReadChecked(transaction, held);
    std::vector<Value> inserts;
    std::vector<Value> puts;
    std::vector<Value> deletes;
    std::vector<Value> locks;
    bool all_hold = true;
    for (const auto& [id, touch] : touches_) {
      const Value old = stored[id];
      all_hold &= Holds(touch, old);
      const bool is_absent = touch.is_checked() && !old.exists();
      if (touch.value) {
        (is_absent ? inserts : puts).push_back(touch.document);
      } else if (is_absent) {
        // Only a write keeps others off an entry until the commit.
        inserts.push_back(held.emplace_back(One("_id", id)));
        deletes.emplace_back(id);
      } else if (touch.is_written) {
        deletes.emplace_back(id);
      } else {
        locks.push_back(
            held.emplace_back(Bson{{"q", One("_id", id)}, {"u", One("$inc", One("t", 1))}}));
      }
    }
    if (!all_hold) return false;
    InsertEntries(transaction, inserts);
    PutEntries(transaction, puts);
    DeleteEntries(transaction, deletes);
    transaction.WriteAll("update", kEntries, "updates", locks);
    const std::vector<Bson> notes = other_changes_.Documents();
    NoteChanges(transaction, std::vector<Value>(notes.begin(), notes.end()));
    return true;
  }

  const Entries& entries_;
  std::map<std::string, Touch, std::less<>> touches_;  // By `_id`.
  ChangeNotes other_changes_;
  bool is_impossible_ = false;
};

void WriteEach(Transaction& transaction, const char* verb, const char* field,
               std::span<const Value> items, Bson (*statement)(Value)) {
  std::vector<Bson> statements;
  std::ranges::transform(items, std::back_inserter(statements), statement);
  transaction.WriteAll(verb, kEntries, field,
                       std::vector<Value>(statements.begin(), statements.end()));
}

}  // namespace

bool ApplyBatch(const Entries& entries, const WriteBatch& batch,
                const std::function<void(Transaction&)>& more) {
  return PlannedBatch(entries, batch).Apply(more);
}

bool AmendEntry(const Entries& entries, SpaceId space, std::string_view key,
                std::string_view amendment, int64_t time, SpaceId log) try {
  const int64_t most_before = int64_t{Amender::kRoom} - WeightOf(amendment);
  if (most_before < 0) return false;
  const Bson filter{{"_id", EntryId(space, key)},
                    {"t", One("$lte", time)},
                    {"w", One("$not", One("$gt", most_before))}};
  const Bson update = entries.AmendmentOf(space, key, amendment, Checksum(key), log);
  const Link::Client client(entries.link());
  Reply reply;
  reply.Checked(mongoc_collection_update_one(client.Collection(kEntries).get(), filter.get(),
                                             update.get(), One("upsert", true).get(),
                                             &reply.document, &reply.error));
  return true;
} catch (const ServerError& error) {
  if (error.server_code() != ServerError::kDuplicateKey) FailInDoubt(error);
  return false;
}

void InsertEntries(Transaction& transaction, std::span<const Value> documents) {
  transaction.WriteAll("insert", kEntries, "documents", documents);
}

void PutEntries(Transaction& transaction, std::span<const Value> documents) {
  WriteEach(transaction, "update", "updates", documents, [](Value document) {
    return Bson{{"q", One("_id", document["_id"])}, {"u", document}, {"upsert", true}};
  });
}

void DeleteEntries(Transaction& transaction, std::span<const Value> ids) {
  WriteEach(transaction, "delete", "deletes", ids,
            [](Value id) { return Bson{{"q", One("_id", id)}, {"limit", 1}}; });
}

}  // namespace colonnade::mongo
