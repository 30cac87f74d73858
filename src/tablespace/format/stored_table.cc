#include "tablespace/format/stored_table.h"

#include <sys/mman.h>
#include <unistd.h>

#include <utility>

namespace colonnade::tablespace {

void PartitionBytes::Fetch(uint64_t offset, uint64_t size) const {
  const uint64_t slack = offset % static_cast<uint64_t>(::getpagesize());
  ::madvise(const_cast<char*>(file.bytes().data()) + offset - slack, size + slack, MADV_WILLNEED);
}

void PartitionBytes::FailDamaged() const {
  Fail(ErrorCode::kDamaged, "The partition {} is damaged or incomplete. Generate it again.", name);
}

StoredRun::StoredRun(std::shared_ptr<const PartitionBytes> bytes, RunLayout layout)
    : bytes_(std::move(bytes)),
      layout_(std::move(layout)),
      first_rows_{0},
      slots_(layout_.segments.size()) {
  const size_t file_size = bytes_->file.bytes().size();
  for (const SegmentPlace& place : layout_.segments) {
    if (place.offset > file_size || place.size > file_size - place.offset ||
        place.rows > kBlockRows) {
      bytes_->FailDamaged();
    }
    first_rows_.push_back(first_rows_.back() + place.rows);
  }
}

const std::shared_ptr<const Segment>& StoredRun::segment(size_t segment) const {
  Slot& slot = slots_[segment];
  std::call_once(slot.opened, [&] {
    const SegmentPlace& place = layout_.segments[segment];
    bytes_->Fetch(place.offset, place.size);
    slot.segment = std::make_shared<const Segment>(
        bytes_, bytes_->file.bytes().substr(place.offset, place.size), bytes_->name);
  });
  return slot.segment;
}

void StoredRun::MakeReaders(size_t segment) const {
  const Segment& opened = *this->segment(segment);
  Slot& slot = slots_[segment];
  std::call_once(slot.making_readers, [&] {
    const size_t count = std::min(opened.column_count(), number_column() + 1);
    slot.readers = std::make_unique<std::optional<ColumnReader>[]>(count);
    for (size_t i = 0; i < count; ++i) {
      slot.readers[i].emplace(opened, i,
                              mixed(i) ? std::optional(number_column() + 1 + i) : std::nullopt);
    }
    slot.has_readers.store(true, std::memory_order_release);
  });
}

StoredIndex::StoredIndex(const std::shared_ptr<const PartitionBytes>& bytes, const StoredRun& table,
                         std::vector<KeyColumn> key, IndexLayout layout)
    : key_(std::move(key)),
      own_run_(layout.run.segments.empty()
                   ? nullptr
                   : std::make_unique<const StoredRun>(bytes, std::move(layout.run))),
      run_(own_run_ ? own_run_.get() : &table),
      distinct_(std::move(layout.distinct)),
      first_key_bytes_(layout.first_keys.begin(), layout.first_keys.end()) {
  for (ByteReader in({first_key_bytes_.data(), first_key_bytes_.size()}); !in.done();) {
    first_keys_.push_back(ReadDatum(in));
  }
  if (first_keys_.size() != run_->segment_count() * key_.size() ||
      distinct_.size() != key_.size() || run_->rows() != table.rows()) {
    bytes->FailDamaged();
  }
}

StoredTable::StoredTable(const std::shared_ptr<const PartitionBytes>& bytes,
                         const TableSchema& schema, TableLayout layout)
    : schema_(schema), staged_(layout.staged), run_(bytes, std::move(layout.run)) {
  for (std::vector<KeyColumn>& key : KeysOf(schema, staged_)) {
    if (indexes_.size() == layout.indexes.size()) bytes->FailDamaged();
    indexes_.emplace_back(bytes, run_, std::move(key), std::move(layout.indexes[indexes_.size()]));
  }
}

}  // namespace colonnade::tablespace
