#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "cells/record_sorter.h"
#include "load/source_file.h"
#include "tablespace/format/schema.h"
#include "tablespace/generate/rows/row_packer.h"

namespace colonnade::tablespace::generate {

// How one table's rows become records: the columns that it is sorted by are in the key, and only
// there.
struct RowLayout {
  RowLayout(std::span<const Field> columns, std::vector<KeyColumn> insertion_order);

  std::vector<Type> types;
  std::vector<KeyColumn> order;
  std::vector<size_t> others;
};

// Deals the rows of all tables into streams, and sorts each, within Resources::sort_bytes() and
// segment_bytes().
// Rows that tie keep the order of their sources and lines, whatever the threads do.
class RowSorter {
 public:
  RowSorter(Resources& resources, size_t stream_count);

  // Thread-safe. `streams` has a stream for each row.
  void Add(const RowLayout& layout, size_t source, const Records& rows,
           std::span<const uint32_t> streams);
  void EndAdding();

  // After EndAdding, on any number of threads. Each batch lasts as long as the sorter.
  void Read(const RowLayout& layout, uint32_t stream,
            const std::function<void(const Batch&)>& consume) const;

 private:
  std::string PrefixOf(uint32_t stream) const;

  RowPacker& PackerOfThisThread();

  Resources& resources_;
  const size_t prefix_bytes_;
  RecordSorter sorter_;
  std::mutex mutex_;
  // A thread keeps its own, since it reads its file in order. Guarded by mutex_.
  std::map<std::thread::id, RowPacker> packers_;
};

}  // namespace colonnade::tablespace::generate
