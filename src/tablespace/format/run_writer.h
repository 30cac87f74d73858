#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "columns/segment_writer.h"
#include "tablespace/format/directory.h"
#include "tablespace/format/running_checksum.h"
#include "tablespace/format/stored_table.h"

namespace colonnade::tablespace {

// A partition's file as it grows. Unless Finish has returned, the destructor removes it.
class PartitionOutput {
 public:
  explicit PartitionOutput(std::filesystem::path path);
  ~PartitionOutput();

  // Returns its offset.
  uint64_t AddSegment(std::string_view segment);
  // Reads a run that has been added.
  StoredRun Reread(const RunLayout& layout);
  void Finish(const Directory& directory);

 private:
  void Write(std::string_view bytes);

  std::filesystem::path path_;
  std::ofstream out_;
  RunningChecksum checksum_;
  uint64_t size_ = 0;
  bool finished_ = false;
};

// Cuts rows into the segments of one run.
class RunWriter {
 public:
  // Which of the stored columns of directory.h the run has.
  enum class Shape : uint8_t { kValues, kNumbered, kWithMisfits };

  RunWriter(PartitionOutput& output, std::vector<Type> value_types, Shape shape);

  // Takes all the stored columns.
  void Append(const Batch& rows);
  // For a run with numbers.
  void AppendRow(std::span<const Datum> values, int64_t number);
  RunLayout Finish() &&;

 private:
  void AppendPending();
  void CloseSegment();

  PartitionOutput& output_;
  Shape shape_;
  std::vector<Type> types_;
  RunLayout layout_;
  std::vector<VectorBuilder> pending_;  // What AppendRow has gathered.
  size_t pending_bytes_ = 0;
  std::optional<SegmentWriter> segment_;
};

}  // namespace colonnade::tablespace
