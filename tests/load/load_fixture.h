#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "load/load_context.h"
#include "tables/table_writer.h"
#include "types/text.h"

namespace colonnade {

using TextRow = std::vector<std::optional<std::string>>;

// Keeps what it is given as text, in order.
class RowCollector final : public TableWriter {
 public:
  void Append(const Batch& batch, uint64_t order) override {
    std::vector<TextRow> rows(batch.rows);
    for (const Vector& column : batch.columns) {
      for (size_t row = 0; row < batch.rows; ++row) {
        std::optional<std::string>& text = rows[row].emplace_back();
        if (!column.IsNull(row)) AppendDisplayText(text.emplace(), column, row);
      }
    }
    const std::scoped_lock lock(mutex_);
    EXPECT_TRUE(batches_.emplace(order, std::move(rows)).second);
  }
  void Commit() override { ADD_FAILURE() << "The caller commits"; }

  std::vector<TextRow> rows() const {
    std::vector<TextRow> all;
    for (const auto& [order, rows] : batches_) all.insert(all.end(), rows.begin(), rows.end());
    return all;
  }

 private:
  std::mutex mutex_;
  std::map<uint64_t, std::vector<TextRow>> batches_;
};

class LoadFixture : public testing::Test {
 protected:
  LoadFixture() { std::filesystem::create_directories(folder_); }
  ~LoadFixture() override { std::filesystem::remove_all(folder_); }

  std::string Write(const std::string& name, const std::string& bytes) const {
    std::ofstream(folder_ / name, std::ios::binary) << bytes;
    return folder_ / name;
  }

  // Returns the message of the Error that `action` must throw.
  static std::string ErrorOf(const std::function<void()>& action) {
    try {
      action();
    } catch (const Error& error) {
      return error.what();
    }
    return "no error";
  }

  const std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / fmt::format("colonnade-load-{}", ::getpid());
  Resources resources_{4, size_t{256} << 20, folder_};
  DuckEngine duck_{resources_};
  CancelToken cancel_;
  const LoadContext context_{resources_, duck_, cancel_};
};

}  // namespace colonnade
