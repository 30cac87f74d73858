#include <xxhash.h>

#include <cmath>
#include <limits>

#include "maintenance/check/digest.h"
#include "maintenance/check/inspection.h"
#include "manifest/rewriting.h"
#include "tables/warehouse_state.h"

namespace colonnade::maintenance {
namespace {

template <typename T>
uint64_t HashValue(T value, uint64_t seed) {
  if constexpr (std::is_same_v<T, std::string_view>) {
    return XXH3_64bits_withSeed(value.data(), value.size(), seed);
  } else {
    // A dictionary may keep one of two doubles that are equal.
    if constexpr (std::is_same_v<T, double>) {
      value = std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value + 0.0;
    }
    return XXH3_64bits_withSeed(&value, sizeof(value), seed);
  }
}

// The last column only says when to look at a row again, and depends on when it was read.
void AddRows(const Batch& rows, SetDigest& digest) {
  std::vector<uint64_t> hashes(rows.rows);
  for (const Vector& column : std::span(rows.columns).first(rows.columns.size() - 1)) {
    WithPhysical(column.type().physical(), [&]<typename T>(T) {
      for (size_t row = 0; row < rows.rows; ++row) {
        hashes[row] = column.IsNull(row) ? HashValue(uint8_t{0}, ~hashes[row])
                                         : HashValue(column.values<T>()[row], hashes[row]);
      }
    });
  }
  for (const uint64_t hash : hashes) digest.Add(hash);
}

// `open` gives the function that yields one share's rows.
template <typename Open>
SetDigest DigestOfRows(Job& job, size_t shares, const Open& open) {
  SetDigest all;
  job.pool().ForEach(shares, [&](size_t share, size_t /*worker*/) {
    SetDigest digest;
    const auto next = open(share);
    while (const std::optional<Batch> rows = next()) {
      job.Advance(0);
      AddRows(*rows, digest);
    }
    all.Merge(digest);
  });
  return all;
}

struct MirrorView {
  std::shared_ptr<const Snapshot> snapshot;
  std::shared_ptr<const TableData> data;
};

// As a query does, so it builds a mirror that is missing.
MirrorView ReadMirror(Inspection& inspection, Mirror& mirror) {
  const Mirror::Lock lock = mirror.LockForRead(inspection.job.cancel());
  const auto snapshot = inspection.moment.store().TakeSnapshot();
  return {snapshot, mirror.Read(lock, snapshot, inspection.job.cancel())};
}

std::optional<std::string> CompareWithCells(Inspection& inspection, Mirror& mirror) {
  Job& job = inspection.job;
  const MirrorLayout& layout = mirror.layout();
  const MirrorView view = ReadMirror(inspection, mirror);
  const SetDigest mirrored = DigestOfRows(job, view.data->parts.size(), [&](size_t part) {
    return [rows = ReadParts(layout.stored_types(), {view.data->parts[part]})] {
      return rows->Next();
    };
  });
  const WideTable& source = *mirror.source();
  const std::vector<KeyRange> ranges =
      job.Share(inspection.moment.store(), source.schema().groups.front().head_space);
  const SetDigest stored = DigestOfRows(job, ranges.size(), [&](size_t range) {
    return [&layout, rows = source.ScanNewest(layout.cells(), ranges[range], view.snapshot)] {
      return layout.ReadBatch(*rows);
    };
  });
  if (mirrored == stored) return std::nullopt;
  return fmt::format("Its {} rows differ from the {} that the cells make", mirrored.items,
                     stored.items);
}

std::optional<std::string> FindMirrorFault(Inspection& inspection, const Moment::Columns& mapped) {
  const std::vector<std::string> faults = inspection.CheckSegments(mapped).in_rows;
  if (!faults.empty()) {
    ++inspection.report.mirrors;
    return SomeOf(faults);
  }
  try {
    const std::shared_ptr<Mirror> mirror = inspection.warehouse.MirrorOf(*mapped.table);
    mirror->CatchUp(inspection.job.cancel());
    // One that no query has built is left so.
    if (!mirror->NeedsChangesAfter()) return std::nullopt;
    ++inspection.report.mirrors;
    return CompareWithCells(inspection, *mirror);
  } catch (const Error& error) {
    switch (error.code()) {
      case ErrorCode::kDamaged:
        return error.what();
      case ErrorCode::kInvalid:
      case ErrorCode::kNotFound:
      case ErrorCode::kConflict:
        return std::nullopt;  // The table is disabled, or was dropped or altered meanwhile.
      default:
        throw;
    }
  }
}

void RebuildMirror(Inspection& inspection, const SqlTable& table) {
  WarehouseState& warehouse = inspection.warehouse;
  {
    const WarehouseState::ChangeTurn turn(warehouse);
    const std::scoped_lock lock(warehouse.mutex);
    warehouse.tables.RemoveMirror(table);
  }
  const std::shared_ptr<Mirror> mirror = warehouse.MirrorOf(table);
  if (!mirror->source()->schema().enabled) return;
  ReadMirror(inspection, *mirror);
  mirror->Save();
}

}  // namespace

void CheckMirror(Inspection& inspection, const Moment::Columns& mapped) {
  if (const auto fault = FindMirrorFault(inspection, mapped)) {
    inspection.Repair("the mirror of " + mapped.label, *fault,
                      [&] { RebuildMirror(inspection, *mapped.table); });
  }
}

}  // namespace colonnade::maintenance
