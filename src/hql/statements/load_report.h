#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "hql/statements/host.h"

namespace colonnade::hql {

// What came of some consecutive lines.
struct LoadTally {
  uint64_t first_line = 1;
  uint64_t end_line = 1;
  uint64_t bytes = 0;
  uint64_t cells = 0;
  uint64_t key_bytes = 0;  // Counted for each cell.
  uint64_t value_bytes = 0;
  uint64_t skipped_lines = 0;
  std::string warnings;  // A line for each of those.
};

// Tells the user how a LOAD goes. Thread-safe.
class LoadReport {
 public:
  // `file_bytes` is 0 for a pipe, which gets no progress bar. Data begins at `first_line`.
  LoadReport(Host& host, uint64_t file_bytes, uint64_t first_line);

  void ShowProgress(double fraction_read);
  // In any order. Warnings come out in the order of the file.
  void Add(LoadTally tally);
  void Finish(bool into_table);
  // Ends the progress bar's line, so that an error can follow.
  void Abandon();

 private:
  void DrawBar(size_t stars);
  void EndLine();

  Host& host_;
  const uint64_t file_bytes_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();

  std::mutex mutex_;  // Guards the host, and the fields below.
  LoadTally total_;
  std::map<uint64_t, LoadTally> early_;  // By first line.
  size_t stars_on_line_ = 0;
};

}  // namespace colonnade::hql
