#pragma once

// The public interface's tables, mutations and cells, as they travel.

#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "colonnade/database.h"
#include "remote/wire/codec.h"

namespace colonnade::remote {

template <>
inline constexpr std::optional kLastOf<TimeUnit> = TimeUnit::kNanoseconds;
template <>
inline constexpr std::optional kLastOf<Durability> = Durability::kRelaxed;
template <>
inline constexpr std::optional kLastOf<Op> = Op::kAppend;
template <>
inline constexpr std::optional kLastOf<Direction> = Direction::kReverse;

template <>
inline constexpr std::tuple kMembersOf<FamilyOptions> = {
    &FamilyOptions::name, &FamilyOptions::max_versions, &FamilyOptions::min_versions,
    &FamilyOptions::ttl_seconds, &FamilyOptions::access_group};
template <>
inline constexpr std::tuple kMembersOf<TableOptions> = {
    &TableOptions::families, &TableOptions::time_unit, &TableOptions::history_seconds};

template <>
inline constexpr std::tuple kMembersOf<RowMutation> = {&RowMutation::key, &RowMutation::cells};
template <>
inline constexpr std::tuple kMembersOf<CellCheck> = {&CellCheck::family, &CellCheck::qualifier,
                                                     &CellCheck::value};
template <>
inline constexpr std::tuple kMembersOf<CellResult> = {&CellResult::value, &CellResult::timestamp};

template <>
inline constexpr std::tuple kMembersOf<KeyRange> = {&KeyRange::begin, &KeyRange::end};
template <>
inline constexpr std::tuple kMembersOf<ColumnSelector> = {&ColumnSelector::family,
                                                          &ColumnSelector::qualifier};
template <>
inline constexpr std::tuple kMembersOf<ReadOptions> = {
    &ReadOptions::columns,  &ReadOptions::min_time,         &ReadOptions::max_time,
    &ReadOptions::versions, &ReadOptions::families_by_name, &ReadOptions::raw};
template <>
inline constexpr std::tuple kMembersOf<ScanOptions> = {&ScanOptions::rows, &ScanOptions::direction,
                                                       &ScanOptions::cells, &ScanOptions::filter};

// Leaves out the three numbers of an ordinary put.
template <>
struct Codec<CellMutation> {
  static void Put(std::string& out, const CellMutation& cell);
  static CellMutation Get(Decoder& in);
};

// A row that is read shares its frame's bytes.
template <>
struct Codec<Row> {
  static void Put(std::string& out, const Row& row);
  static Row Get(Decoder& in);
};

// Appends a run of cells, each without what it shares with the one before.
class CellEncoder {
 public:
  explicit CellEncoder(std::string& out) : out_(out) {}

  void Add(const Cell& cell);

 private:
  std::string& out_;
  bool started_ = false;
  uint32_t family_id_ = 0;
  int64_t timestamp_ = 0;
};

// Turns `cell`, which is the one before in the run, into the next. Its views are of `in`'s bytes.
void DecodeCell(ByteReader& in, Cell& cell);

}  // namespace colonnade::remote
