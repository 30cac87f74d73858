#include "mongo/entries.h"

#include <algorithm>
#include <deque>
#include <vector>

#include "store/amendments.h"

namespace colonnade::mongo {
namespace {

// A reply ends before it would pass 16 MiB, and no document is much over kMaxInlineBytes.
constexpr size_t kMaybeFullReplyBytes = size_t{8} << 20;

std::string PieceId(int64_t value, size_t number) { return fmt::format("{} {}", value, number); }

bool IsSample(uint64_t draw) { return draw % kEntriesPerSample == kEntriesPerSample / 2; }

// Reads pages that grow while they are read to their end. The server keeps nothing in between.
class PagedCursor final : public StoreCursor {
 public:
  PagedCursor(const Entries& entries, SpaceId space, const KeyRange& range, View view,
              Store::ScanOptions options)
      : entries_(entries),
        space_(space),
        view_(view),
        direction_(options.direction),
        first_limit_(options.one_pass ? 1024 : 16),
        begin_(EntryId(space, range.begin)),
        end_(range.end.empty() ? EndOfSpace(space) : EntryId(space, range.end)) {}

  const KeyValue* Next() override {
    if (limit_ == 0) {
      Fetch(begin_, end_, first_limit_);
    }
    while (next_ == page_.size() && has_more_) {
      const int64_t limit = std::min(kMaxLimit, limit_ * 4);
      if (direction_ == Direction::kReverse) {
        Fetch(begin_, std::string(IdOf(page_.back())), limit);
      } else {
        const std::string from = page_to_;
        Fetch(from, limit < kMaxLimit ? end_ : BoundAfter(from), limit);
      }
    }
    if (next_ == page_.size()) return nullptr;
    const Value& document = page_[next_++];
    key_.clear();
    AppendKeyOf(IdOf(document), key_);
    entry_ = {key_, entries_.ValueOf(document, view_, long_value_)};
    return &entry_;
  }

  const KeyValue* Seek(std::string_view key) override {
    const std::string id = std::max(begin_, EntryId(space_, key));
    if (limit_ == 0 || id < page_from_ || (has_more_ && id >= page_to_)) {
      Fetch(id, end_, first_limit_);
    }
    next_ = std::ranges::lower_bound(page_, std::string_view(id), {}, IdOf) - page_.begin();
    return Next();
  }

 private:
  static constexpr int64_t kMaxLimit = 16'384;

  static std::string_view IdOf(const Value& document) { return document["_id"].Bytes(); }

  // With no near bound, a page would ask every later shard too, and one that has just given a range
  // away would pass over all of that each time. So long scans take bounds from the samples.
  std::string BoundAfter(const std::string& from) {
    constexpr size_t kSamplesInPage = kMaxLimit / kEntriesPerSample * 3 / 4;
    while (!bounds_.empty() && bounds_.front() <= from) bounds_.pop_front();
    if (!bounds_.empty()) return bounds_.front();
    const Bson reply =
        entries_.link().Run({{"find", kEntries},
                             {"filter", One("s", Bson{{"$gt", from}, {"$lt", end_}})},
                             {"projection", One("_id", 1)},
                             {"sort", One("s", 1)},
                             {"limit", kMaxLimit},
                             {"batchSize", kMaxLimit},
                             {"singleBatch", true}});
    const std::vector<Value> samples = Link::Found(reply);
    for (size_t i = kSamplesInPage; i < samples.size(); i += kSamplesInPage) {
      bounds_.emplace_back(IdOf(samples[i]));
    }
    if (bounds_.empty()) bounds_.push_back(end_);
    return bounds_.front();
  }

  void Fetch(std::string from, const std::string& to, int64_t limit) {
    reply_ = entries_.Find(One("_id", Bson{{"$gte", from}, {"$lt", to}}), view_, limit, direction_);
    page_ = Link::Found(reply_);
    page_from_ = std::move(from);
    limit_ = limit;
    const bool is_cut = Entries::IsCutShort(reply_, page_.size(), limit);
    page_to_ = is_cut ? std::string(IdOf(page_.back())) + '\1' : to;
    has_more_ = is_cut || (direction_ == Direction::kForward && to != end_);
    next_ = 0;
  }

  const Entries& entries_;
  const SpaceId space_;
  const View view_;
  const Direction direction_;
  const int64_t first_limit_;
  const std::string begin_;
  const std::string end_;
  Bson reply_;
  std::vector<Value> page_;
  // Forwards, the page has all from the first of these up to the second.
  std::string page_from_;
  std::string page_to_;
  std::deque<std::string> bounds_;
  int64_t limit_ = 0;  // Of the page, if there is one.
  bool has_more_ = false;
  size_t next_ = 0;
  std::string key_;
  std::string long_value_;
  KeyValue entry_;
};

}  // namespace

Bson View::ReadConcern() const {
  Bson concern = One("level", level);
  if (position != 0) concern.Add("atClusterTime", Value::Timestamp(position));
  return concern;
}

Bson InSpace(const char* field, SpaceId space) {
  return One(field, Bson{{"$gte", EntryId(space, "")}, {"$lt", EndOfSpace(space)}});
}

int64_t WeightOf(std::string_view amendment) {
  return static_cast<int64_t>(std::max(amendment.size(), Amender::kLeastWeight));
}

void RequireValue(Bson& filter, std::string_view value) {
  const auto as_put = [&](Bson& into) -> Bson& {
    return into.Add("v", Value::Binary(value)).Add("p", One("$exists", false));
  };
  const std::optional<AmendedValue> amended = AmendedValue::Parse(value);
  if (!amended) {
    as_put(filter);
    return;
  }
  Bson amendments = Bson::List();
  for (const std::string_view each : amended->amendments) amendments.Push(Value::Binary(each));
  Bson whole;
  const Bson in_parts{{"v", Value::Binary(amended->base)}, {"p", amendments}};
  filter.Add("$or", Bson::List({in_parts, as_put(whole)}));
}

Bson Entries::DocumentOf(SpaceId space, std::string_view key, std::string_view value, uint64_t draw,
                         SpaceId log) const {
  const std::string id = EntryId(space, key);
  Bson document{{"_id", id}, {"t", timeline_.latest()}};
  if (log != 0) document.Add("l", int64_t{log});
  if (IsSample(draw)) document.Add("s", id);
  if (value.size() <= kMaxInlineBytes) return std::move(document.Add("v", Value::Binary(value)));

  const int64_t owner = ids_.NewId();
  for (size_t number = 0; number * kMaxInlineBytes < value.size(); ++number) {
    const Value piece = Value::Binary(value.substr(number * kMaxInlineBytes, kMaxInlineBytes));
    link_.Upsert(kPieces,
                 Bson{{"_id", PieceId(owner, number)}, {"b", owner}, {"e", id}, {"v", piece}});
  }
  return std::move(document.Add("b", owner).Add("n", static_cast<int64_t>(value.size())));
}

Bson Entries::AmendmentOf(SpaceId space, std::string_view key, std::string_view amendment,
                          uint64_t draw, SpaceId log) const {
  Bson if_new{{"v", Value::Binary("")}, {"l", int64_t{log}}};
  if (IsSample(draw)) if_new.Add("s", EntryId(space, key));
  const std::string change = EntryId(log, fmt::format("{:x}", ids_.NewId()));
  return {{"$push", One("p", Value::Binary(amendment))},
          {"$inc", One("w", WeightOf(amendment))},
          {"$set", Bson{{"a", change}, {"t", timeline_.latest()}}},
          {"$setOnInsert", if_new}};
}

std::string_view Entries::ValueOf(Value document, View view, std::string& buffer) const {
  AmendedValue value{.base = BaseOf(document, view, buffer)};
  const Value amendments = document["p"];
  if (!amendments.exists()) return value.base;
  for (const Value& each : amendments.Items()) value.amendments.push_back(each.Bytes());
  return buffer = value.Encode();
}

std::string_view Entries::BaseOf(Value document, View view, std::string& buffer) const {
  if (const Value value = document["v"]; value.exists()) return value.Bytes();
  buffer.clear();
  for (size_t number = 0; std::ssize(buffer) < document["n"].Number(); ++number) {
    // Pieces never change, and a majority had them before their entry was written.
    const Bson reply =
        link_.Run({{"find", kPieces},
                   {"filter", One("_id", PieceId(document["b"].Number(), number))},
                   {"readConcern", (view.position != 0 ? view : View::Latest()).ReadConcern()}});
    const std::vector<Value> found = Link::Found(reply);
    if (found.empty()) Fail(ErrorCode::kDamaged, "MongoDB lacks a piece of a long value");
    buffer += found.front()["v"].Bytes();
  }
  return buffer;
}

Bson Entries::FindCommand(Value filter, int64_t limit, Direction direction) {
  Bson find{{"find", kEntries}, {"filter", filter}, {"limit", limit}, {"singleBatch", true}};
  // Either would keep the read of one key from MongoDB's fastest path.
  if (limit > 1) {
    find.Add("batchSize", limit).Add("sort", One("_id", direction == Direction::kForward ? 1 : -1));
  }
  return find;
}

Bson Entries::Find(Value filter, View view, int64_t limit, Direction direction) const {
  Bson reply =
      link_.Run(FindCommand(filter, limit, direction).Add("readConcern", view.ReadConcern()));
  // What is written because of a snapshot's pages is written under a latch, which brings the time.
  if (view.position == 0 || limit == 1) {
    for (const Value& document : Link::Found(reply)) Witness(document);
  }
  return reply;
}

bool Entries::IsCutShort(const Bson& reply, size_t found, int64_t limit) {
  return std::cmp_equal(found, limit) || reply.bytes() > kMaybeFullReplyBytes;
}

void Entries::MultiGet(SpaceId space, std::span<const std::string_view> keys, View view,
                       const Store::Found& found) const {
  std::string buffer;
  for (size_t done = 0; done < keys.size();) {
    std::vector<std::string> ids;
    Bson list = Bson::List();
    while (done + ids.size() < keys.size() && list.bytes() < kFullKeyListBytes) {
      list.Push(ids.emplace_back(EntryId(space, keys[done + ids.size()])));
    }
    const Bson reply =
        Find(ids.size() == 1 ? One("_id", ids.front()) : One("_id", One("$in", list)), view,
             std::ssize(ids));
    const std::vector<Value> documents = Link::Found(reply);
    size_t passed = 0;
    for (const Value& document : documents) {
      const std::string_view id = document["_id"].Bytes();
      for (; passed < ids.size() && ids[passed] <= id; ++passed) {
        if (ids[passed] == id) found(done + passed, ValueOf(document, view, buffer));
      }
    }
    done += IsCutShort(reply, documents.size(), std::ssize(ids)) ? passed : ids.size();
  }
}

std::optional<std::string> Entries::Get(SpaceId space, std::string_view key, View view) const {
  std::optional<std::string> value;
  MultiGet(space, {&key, 1}, view, [&](size_t, std::string_view bytes) { value = bytes; });
  return value;
}

std::unique_ptr<StoreCursor> Entries::Scan(SpaceId space, const KeyRange& range, View view,
                                           Store::ScanOptions options) const {
  return std::make_unique<PagedCursor>(*this, space, range, view, options);
}

// A range at a time, so that no request is long.
void Entries::DeleteSpace(SpaceId space) const {
  constexpr int kEntriesAtOnce = 20'000;
  for (std::string from = EntryId(space, ""); from < EndOfSpace(space);) {
    const Bson ahead =
        link_.Run({{"find", kEntries},
                   {"filter", One("_id", Bson{{"$gte", from}, {"$lt", EndOfSpace(space)}})},
                   {"projection", One("_id", 1)},
                   {"sort", One("_id", 1)},
                   {"skip", kEntriesAtOnce},
                   {"limit", 1}});
    const std::vector<Value> found = Link::Found(ahead);
    std::string to = found.empty() ? EndOfSpace(space) : std::string(found[0]["_id"].Bytes());
    link_.DeleteAll(kEntries, One("_id", Bson{{"$gte", from}, {"$lt", to}}));
    from = std::move(to);
  }
}

void Entries::RemoveLoosePieces(int64_t time) const {
  const Bson old = link_.Find(kPieces, One("b", One("$lt", time)), One("v", 0));
  for (const Value& piece : Link::Found(old)) {
    const Bson owner = link_.Run({{"find", kEntries},
                                  {"filter", Bson{{"_id", piece["e"]}, {"b", piece["b"]}}},
                                  {"readConcern", View::Committed().ReadConcern()}});
    if (Link::Found(owner).empty()) link_.DeleteAll(kPieces, One("_id", piece["_id"]));
  }
}

}  // namespace colonnade::mongo
