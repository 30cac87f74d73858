#include "tablespace/format/index_builder.h"

#include <algorithm>
#include <numeric>

#include "cells/record_sorter.h"

namespace colonnade::tablespace {
namespace {

// Compares each row of a segment with the one before it, in one column of a key.
class NeighbourOrder {
 public:
  NeighbourOrder(const StoredRun& run, size_t segment, const KeyColumn& part)
      : reader_(run.Read(segment, part.column)), part_(part) {
    const BlockValues* coded = reader_.coded();
    if (coded == nullptr) return;
    codes_.resize(kBlockRows);
    for (size_t row = 0; row < run.segment(segment)->rows(); row += kBatchRows) {
      coded->column().ReadCodes(row / kBatchRows, &codes_[row]);
    }
    for (uint32_t code = 0; code < coded->column().code_count(); ++code) {
      dictionary_.push_back(coded->OfCode(code));
    }
  }

  Datum At(size_t row) const { return reader_.At(row); }
  // Below zero if they are in order.
  int Order(const Datum& earlier, const Datum& later) const {
    return part_.descending ? Compare(later, earlier, part_.collation)
                            : Compare(earlier, later, part_.collation);
  }
  int OrderAt(size_t row) const {
    if (codes_.empty()) return Order(At(row - 1), At(row));
    return codes_[row - 1] == codes_[row]
               ? 0
               : Order(dictionary_[codes_[row - 1]], dictionary_[codes_[row]]);
  }

 private:
  const ColumnReader& reader_;
  KeyColumn part_;
  std::vector<uint32_t> codes_;
  std::vector<Datum> dictionary_;
};

// Describes a run as an index on its stored columns `key`, or nothing if it is out of order.
std::optional<IndexLayout> Survey(const StoredRun& run, std::span<const KeyColumn> key,
                                  const CancelToken& cancel) {
  IndexLayout layout{.distinct = std::vector<uint64_t>(key.size())};
  std::vector<Datum> last(key.size());
  for (size_t segment = 0; segment < run.segment_count(); ++segment) {
    cancel.ThrowIfCancelled();
    std::vector<NeighbourOrder> parts;
    for (const KeyColumn& part : key) {
      AppendDatum(layout.first_keys, parts.emplace_back(run, segment, part).At(0));
    }
    const size_t rows = run.segment(segment)->rows();
    for (size_t row = 0; row < rows; ++row) {
      for (size_t i = 0; i < parts.size(); ++i) {
        const int order = row > 0       ? parts[i].OrderAt(row)
                          : segment > 0 ? parts[i].Order(last[i], parts[i].At(0))
                                        : -1;
        if (order == 0) continue;
        if (order > 0) return std::nullopt;
        ++layout.distinct[i];
        break;
      }
    }
    for (size_t i = 0; i < parts.size(); ++i) last[i] = parts[i].At(rows - 1);
  }
  std::partial_sum(layout.distinct.begin(), layout.distinct.end(), layout.distinct.begin());
  return layout;
}

// Each record's order is the row's position, and its payload the key's values.
void AddEntries(const StoredRun& table, std::span<const KeyColumn> key, RecordSorter& sorter,
                const CancelToken& cancel) {
  std::string sort_key;
  std::string values;
  for (size_t segment = 0; segment < table.segment_count(); ++segment) {
    cancel.ThrowIfCancelled();

    sorter.Add(table.segment(segment)->rows(), [&](size_t row) {
      sort_key.clear();
      values.clear();
      for (size_t i = 0; i < key.size(); ++i) {
        const Datum value = table.Read(segment, key[i].column).At(row);
        AppendSortKey(sort_key, value, key[i].collation, key[i].descending);
        AppendDatum(values, value);
      }
      return SortRecord{
          .key = sort_key, .order = table.first_row(segment) + row, .payload = values};
    });
  }
}

void WriteEntries(RecordSorter& sorter, size_t width, RunWriter& writer,
                  const CancelToken& cancel) {
  std::vector<Datum> values(width);
  const auto write = [&](std::span<const SortRecord> records) {
    cancel.ThrowIfCancelled();
    for (const SortRecord& record : records) {
      ByteReader in(record.payload);
      for (Datum& value : values) value = ReadDatum(in);
      writer.AppendRow(values, static_cast<int64_t>(record.order));
    }
    return !records.empty();
  };
  if (const auto few = sorter.TakeIfFew()) {
    write(*few);
    return;
  }
  for (const KeyRange& range : sorter.Partition()) {
    RecordSorter::Merger merger(sorter, range);
    while (write(merger.NextBatch())) {
    }
  }
}

}  // namespace

void BuildIndexes(const TableSchema& schema, TableLayout& layout, PartitionOutput& output,
                  Resources& resources, const CancelToken& cancel) {
  const StoredRun table = output.Reread(layout.run);
  const auto build = [&](std::vector<KeyColumn> key) {
    if (auto clustered = Survey(table, key, cancel)) return *std::move(clustered);
    RecordSorter sorter(resources);
    AddEntries(table, key, sorter, cancel);
    std::vector<Type> types;
    for (KeyColumn& part : key) {
      types.push_back(schema.columns.at(part.column).type());
      part.column = types.size() - 1;
    }
    RunWriter writer(output, std::move(types),
                     layout.staged ? RunWriter::Shape::kWithMisfits : RunWriter::Shape::kNumbered);
    WriteEntries(sorter, key.size(), writer, cancel);
    RunLayout run = std::move(writer).Finish();
    IndexLayout index = Survey(output.Reread(run), key, cancel).value();
    index.run = std::move(run);
    return index;
  };

  const std::vector<std::vector<KeyColumn>> keys = KeysOf(schema, layout.staged);
  for (const std::vector<KeyColumn>& key : keys) {
    const size_t same = std::ranges::find(keys, key) - keys.begin();
    layout.indexes.push_back(same < layout.indexes.size() ? layout.indexes[same] : build(key));
  }
}

}  // namespace colonnade::tablespace
