// A write waits to be sorted under its space id, in big-endian, and its key. Its payload is empty
// for a delete, and otherwise one byte and the value.

#include "cells/table_staging.h"

#include <string>
#include <utility>
#include <vector>

#include "cells/history.h"

namespace colonnade {
namespace {

constexpr size_t kLotBytes = size_t{64} << 10;

void Replay(const SortRecord& write, WriteSink& sink) {
  ByteReader key(write.key);
  const auto space = static_cast<SpaceId>(key.BigEndian(sizeof(SpaceId)));
  if (write.payload.empty()) {
    sink.Delete(space, key.rest());
  } else {
    sink.Put(space, key.rest(), write.payload.substr(1));
  }
}

}  // namespace

// Sends index entries to the sorter, and all else to `ordered` if there is one.
class TableStaging::Sink final : public WriteSink {
 public:
  Sink(TableStaging& owner, WriteSink* ordered)
      : owner_(owner), ordered_(ordered), index_space_(owner.table_.schema.index_space) {}

  void Put(SpaceId space, std::string_view key, std::string_view value) override {
    SinkFor(space).Put(space, key, value);
  }
  void Delete(SpaceId space, std::string_view key) override { SinkFor(space).Delete(space, key); }
  void RecordChange(SpaceId log, std::string_view key) override {
    ordered_->RecordChange(log, key);
  }

  void Flush() {
    owner_.cancel_.ThrowIfCancelled();
    SortRecord record = {.order = owner_.lots_++};
    std::string full_key;
    std::string payload;
    std::exchange(lot_, {}).ForEachWrite(
        [&](SpaceId space, std::string_view key, std::optional<std::string_view> value) {
          full_key.clear();
          AppendBigEndian(full_key, space, sizeof(SpaceId));
          record.key = full_key.append(key);
          record.payload = value ? payload.assign(1, '\0').append(*value) : std::string_view();
          ++record.place;
          owner_.unordered_.Add(1, [&](size_t) { return record; });
        });
  }

 private:
  WriteSink& SinkFor(SpaceId space) {
    if (ordered_ != nullptr && space != index_space_) return *ordered_;
    if (lot_.write_bytes() > kLotBytes) Flush();
    return lot_;
  }

  TableStaging& owner_;
  WriteSink* const ordered_;
  const SpaceId index_space_;
  WriteBatch lot_;
};

TableStaging::TableStaging(const TableState& table, int64_t time, const CancelToken& cancel)
    : table_(table),
      time_(time),
      cancel_(cancel),
      staged_(table.store.Stage()),
      unordered_(table.resources) {}

void TableStaging::AddRows(const Fill& fill) {
  staged_->AddPart([&](WriteSink& part) {
    HistoryRecorder history(table_, time_, part);
    Sink sink(*this, &history.sink());
    fill(sink);
    sink.Flush();
  });
}

void TableStaging::AddUnordered(const Fill& fill) {
  Sink sink(*this, nullptr);
  fill(sink);
  sink.Flush();
}

StagedCommit& TableStaging::Finish() {
  const std::vector<KeyRange> ranges = unordered_.Partition();
  table_.resources.pool.ForEach(ranges.size(), [&](size_t range, size_t /*worker*/) {
    staged_->AddPart([&](WriteSink& part) {
      RecordSorter::Merger merger(unordered_, ranges[range]);
      SortRecord last;
      for (auto batch = merger.NextBatch(); !batch.empty(); batch = merger.NextBatch()) {
        cancel_.ThrowIfCancelled();
        for (const SortRecord& write : batch) {
          if (!last.key.empty() && last.key != write.key) Replay(last, part);
          last = write;
        }
      }
      if (!last.key.empty()) Replay(last, part);
    });
  });
  cancel_.ThrowIfCancelled();
  return *staged_;
}

}  // namespace colonnade
