#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "api/sql_session.h"
#include "support/temp_dir.h"
#include "support/test_cluster.h"
#include "types/text.h"

namespace colonnade {

using Lines = std::vector<std::string>;

inline constexpr const char* kStoredByHBase =
    "STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'";

// Each row as `a | b`, with no blanks at its end.
inline Lines RowsOf(const Result& result) {
  Lines rows;
  while (const std::optional<Batch> batch = result.Next()) {
    EXPECT_EQ(batch->columns.size(), result.columns.size());
    for (size_t i = 0; i < batch->columns.size(); ++i) {
      EXPECT_EQ(batch->columns[i].type().ToString(), result.columns.at(i).type.ToString());
    }
    for (size_t row = 0; row < batch->rows; ++row) {
      std::string text;
      for (size_t i = 0; i < batch->columns.size(); ++i) {
        const Vector& column = batch->columns[i];
        if (i > 0) text += " | ";
        column.IsNull(row) ? void(text += "NULL") : AppendDisplayText(text, column, row);
      }
      rows.push_back(text.substr(0, text.find_last_not_of(' ') + 1));
    }
  }
  return rows;
}

// A database in a temporary folder or on the test cluster, with a session and a clock that only the
// test moves.
class TestDatabase {
 public:
  explicit TestDatabase(size_t memory_bytes = size_t{1} << 30) : memory_bytes_(memory_bytes) {
    Open();
  }

  void Close() {
    session_.reset();
    database_.reset();
  }
  void Open() {
    Close();
    database_ = std::make_unique<Instance>(
        TestClusterUrl(folder_).value_or(folder()),
        DatabaseOptions{
            .threads = 3, .memory_bytes = memory_bytes_, .clock = [this] { return nanos.load(); }});
    session_ = std::make_unique<SqlSession>(*database_);
  }

  const std::filesystem::path& folder() const { return folder_.path(); }
  Instance& database() { return *database_; }
  Warehouse& warehouse() { return database_->warehouse(); }
  SqlSession& session() { return *session_; }

  Lines Rows(const std::string& sql) { return RowsOf(session_->Execute(sql)); }
  Lines RowsFromDuck(const std::string& sql) {
    SqlSession forced(*database_);
    forced.Execute("SET colonnade.engine=duckdb");
    return RowsOf(forced.Execute(sql));
  }

  std::atomic<int64_t> nanos = 1'700'000'000'000'000'000;

 private:
  TempDir folder_;
  size_t memory_bytes_;
  std::unique_ptr<Instance> database_;
  std::unique_ptr<SqlSession> session_;
};

}  // namespace colonnade
