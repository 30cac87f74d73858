// A record's key is the head and tail of its first row, and its order the size of that head. Its
// place is kAlone, with the row's payload, or kPack, with an entry for each row. An entry is a byte
// for the size of the tail, two for that of the payload, and then both.

#include "tablespace/generate/rows/row_packer.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace colonnade::tablespace::generate {
namespace {

constexpr uint64_t kAlone = 0;
constexpr uint64_t kPack = 1;
constexpr size_t kEntryHeaderBytes = 3;
constexpr ptrdiff_t kPackBytes = 64 << 10;
constexpr size_t kMaxPackerBytes = size_t{64} << 20;
// With fewer rows for each record than this, the next rows go unpacked, so many times as many.
constexpr size_t kMinRowsPerRecord = 3;
constexpr size_t kPassFactor = 8;

size_t EntryBytes(const EncodedRow& row) {
  return kEntryHeaderBytes + row.tail.size() + row.payload.size();
}

EncodedRow EntryAt(std::string_view head, const char* entry) {
  const auto tail_bytes = static_cast<uint8_t>(*entry);
  uint16_t payload_bytes = 0;
  std::memcpy(&payload_bytes, entry + 1, sizeof(payload_bytes));
  const char* tail = entry + kEntryHeaderBytes;
  return {head, {tail, tail_bytes}, {tail + tail_bytes, payload_bytes}};
}

const char* EndOf(const EncodedRow& row) { return row.payload.data() + row.payload.size(); }

// Two tails always differ before either ends, and lie in padded memory.
bool TailPrecedes(std::string_view a, std::string_view b) {
  uint64_t first = 0;
  uint64_t second = 0;
  for (size_t at = 0; first == second && at < a.size(); at += sizeof(uint64_t)) {
    std::memcpy(&first, a.data() + at, sizeof(first));
    std::memcpy(&second, b.data() + at, sizeof(second));
  }
  return __builtin_bswap64(first) < __builtin_bswap64(second);
}

constexpr auto kLaterPack = [](const auto& a, const auto& b) {
  return TailPrecedes(b.row.tail, a.row.tail);
};

}  // namespace

// The memory holds the entries twice, and as much again for the heads and their numbers.
RowPacker::RowPacker(RecordSorter& sorter, size_t memory_bytes)
    : sorter_(sorter),
      capacity_(std::min(memory_bytes / 4, kMaxPackerBytes)),
      arrived_(Buffer<char>::Sparse(capacity_)),
      grouped_(Buffer<char>::Sparse(capacity_ + sizeof(uint64_t))) {}

void RowPacker::Add(std::span<const EncodedRow> rows) {
  size_t bytes = 0;
  bool fit = true;
  for (const EncodedRow& row : rows) {
    bytes += EntryBytes(row);
    fit &= row.tail.size() <= UINT8_MAX && row.payload.size() <= UINT16_MAX;
  }
  if (!fit || bytes > capacity_) return AddAlone(rows);
  if (used_ + bytes > capacity_ || heads_.bytes() > capacity_ / 2) Flush();
  if (rows_to_pass_ > 0) {
    rows_to_pass_ -= std::min(rows_to_pass_, rows.size());
    return AddAlone(rows);
  }
  Vector heads(TypeId::kString, rows.size());
  auto* head = heads.mutable_values<std::string_view>();
  char* out = &arrived_[used_];
  for (const EncodedRow& row : rows) {
    *head++ = row.head;
    *out = static_cast<char>(row.tail.size());
    const auto payload_bytes = static_cast<uint16_t>(row.payload.size());
    std::memcpy(out + 1, &payload_bytes, sizeof(payload_bytes));
    out = std::copy(row.tail.data(), EndOf(row), out + kEntryHeaderBytes);
  }
  used_ += bytes;
  groups_.resize(groups_.size() + rows.size());
  heads_.Intern(heads, groups_.data() + groups_.size() - rows.size());
}

void RowPacker::AddAlone(std::span<const EncodedRow> rows) {
  sorter_.Add(rows.size(), [rows](size_t i) {
    const EncodedRow& row = rows[i];
    return SortRecord{{row.head.data(), row.payload.data()}, row.head.size(), kAlone, row.payload};
  });
}

void RowPacker::Flush() {
  const auto for_each_entry = [&](const auto& visit) {
    const char* entry = arrived_.data();
    for (size_t i = 0; i < groups_.size(); ++i) {
      const std::string_view bytes(entry, EndOf(EntryAt({}, entry)));
      visit(i, bytes);
      entry += bytes.size();
    }
  };
  std::vector<uint32_t> ends(heads_.size());
  for_each_entry([&](size_t i, std::string_view entry) { ends[groups_[i]] += entry.size(); });
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), uint32_t{0});
  for_each_entry([&](size_t i, std::string_view entry) {
    constexpr size_t kLookAhead = 16;
    __builtin_prefetch(
        grouped_.data() + ends[groups_[std::min(i + kLookAhead, groups_.size() - 1)]], 1);
    ends[groups_[i]] += entry.copy(&grouped_[ends[groups_[i]]], entry.size());
  });

  const Vector heads = heads_.values();
  size_t records = 0;
  for (size_t group = 0, begin = 0; group < ends.size(); begin = ends[group++]) {
    records +=
        AddGroup(heads.values<std::string_view>()[group], {&grouped_[begin], ends[group] - begin});
  }
  if (records * kMinRowsPerRecord > groups_.size()) rows_to_pass_ = kPassFactor * groups_.size();
  heads_ = ValueIndex(TypeId::kString);
  groups_.clear();
  used_ = 0;
}

size_t RowPacker::AddGroup(std::string_view head, std::string_view entries) {
  const char* const end = entries.data() + entries.size();
  size_t count = 1;
  bool ascends = true;
  cuts_.assign(1, entries.data());
  for (EncodedRow row = EntryAt(head, entries.data()); EndOf(row) != end; ++count) {
    if (EndOf(row) - cuts_.back() >= kPackBytes) cuts_.push_back(EndOf(row));
    const EncodedRow next = EntryAt(head, EndOf(row));
    ascends &= TailPrecedes(row.tail, next.tail);
    row = next;
  }
  const bool packs = ascends && count > 1;
  const size_t records = packs ? cuts_.size() : count;
  cuts_.push_back(end);
  const char* next = entries.data();
  sorter_.Add(records, [&](size_t i) {
    const EncodedRow first = EntryAt(head, next);
    key_.assign(head).append(first.tail);
    next = packs ? cuts_[i + 1] : EndOf(first);
    return packs ? SortRecord{key_, head.size(), kPack, {cuts_[i], next}}
                 : SortRecord{key_, head.size(), kAlone, first.payload};
  });
  return records;
}

std::span<const EncodedRow> RowUnpacker::Next() {
  rows_.clear();
  while (rows_.size() < kBatchRows) {
    if (records_.empty()) records_ = merger_.NextBatch();
    if (records_.empty()) {
      if (open_.empty()) break;
      TakeStreak(std::nullopt);
      continue;
    }
    const SortRecord& record = records_.front();
    const EncodedRow row{record.key.substr(0, record.order), record.key.substr(record.order),
                         record.payload};
    if (!open_.empty() && open_.front().row.head != row.head) {
      TakeStreak(std::nullopt);
    } else if (!open_.empty() && TailPrecedes(open_.front().row.tail, row.tail)) {
      TakeStreak(row.tail);
    } else {
      records_ = records_.subspan(1);
      if (record.place == kAlone) {
        rows_.push_back(row);
        continue;
      }
      open_.push_back({EntryAt(row.head, row.payload.data()), EndOf(row)});
      std::ranges::push_heap(open_, kLaterPack);
    }
  }
  return rows_;
}

void RowUnpacker::TakeStreak(std::optional<std::string_view> limit) {
  std::ranges::pop_heap(open_, kLaterPack);
  Pack& pack = open_.back();
  if (open_.size() > 1 && (!limit || TailPrecedes(open_.front().row.tail, *limit)))
    limit = open_.front().row.tail;
  EncodedRow row = pack.row;
  do {
    rows_.push_back(row);
    if (EndOf(row) == pack.end) return open_.pop_back();
    row = EntryAt(row.head, EndOf(row));
  } while (rows_.size() < kBatchRows && (!limit || TailPrecedes(row.tail, *limit)));
  pack.row = row;
  std::ranges::push_heap(open_, kLaterPack);
}

}  // namespace colonnade::tablespace::generate
