#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "mongo/layout.h"
#include "store/store.h"
#include "store/timeline.h"

namespace colonnade::mongo {

// Which state of the collections a read sees.
struct View {
  // With writes that a majority does not have yet.
  static View Latest() { return {"local"}; }
  static View Committed() { return {"majority"}; }
  static View At(Position position) { return {"snapshot", position}; }

  Bson ReadConcern() const;

  const char* level;
  Position position = 0;
};

// Turns entries into documents and back, and reads them. Thread-safe. The times of what it reads
// advance the timeline.
class Entries {
 public:
  static constexpr size_t kMaxInlineBytes = size_t{2} << 20;
  // Of the keys in one request.
  static constexpr size_t kFullKeyListBytes = size_t{1} << 20;

  Entries(const Link& link, Timeline& timeline, Store& ids)
      : link_(link), timeline_(timeline), ids_(ids) {}

  const Link& link() const { return link_; }

  // Writes a long value's pieces at once, which needs a pin until the document is written too.
  // One in kEntriesPerSample of the values of `draw` makes it a sample.
  Bson DocumentOf(SpaceId space, std::string_view key, std::string_view value, uint64_t draw,
                  SpaceId log = 0) const;
  // The update that adds an amendment to an entry's document, or makes one.
  Bson AmendmentOf(SpaceId space, std::string_view key, std::string_view amendment, uint64_t draw,
                   SpaceId log) const;
  // Lasts as long as the document and `buffer` do.
  std::string_view ValueOf(Value document, View view, std::string& buffer) const;

  void Witness(Value document) const { timeline_.Witness(document["t"].Number()); }

  // The reply's documents are in the order of `_id`. IsCutShort tells whether there may be more.
  Bson Find(Value filter, View view, int64_t limit,
            Direction direction = Direction::kForward) const;
  static Bson FindCommand(Value filter, int64_t limit, Direction direction = Direction::kForward);
  static bool IsCutShort(const Bson& reply, size_t found, int64_t limit);

  void MultiGet(SpaceId space, std::span<const std::string_view> keys, View view,
                const Store::Found& found) const;
  std::optional<std::string> Get(SpaceId space, std::string_view key, View view) const;
  std::unique_ptr<StoreCursor> Scan(SpaceId space, const KeyRange& range, View view,
                                    Store::ScanOptions options) const;

  void DeleteSpace(SpaceId space) const;
  // Removes the pieces, made before `time`, of values that are gone.
  void RemoveLoosePieces(int64_t time) const;

 private:
  std::string_view BaseOf(Value document, View view, std::string& buffer) const;

  const Link& link_;
  Timeline& timeline_;
  Store& ids_;
};

int64_t WeightOf(std::string_view amendment);
// Adds to `filter` that the entry reads as `value`, which is not long enough for pieces.
void RequireValue(Bson& filter, std::string_view value);

// The filter for the values of `field` in a space.
Bson InSpace(const char* field, SpaceId space);

}  // namespace colonnade::mongo
