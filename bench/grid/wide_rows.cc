#include <fmt/format.h>

#include <utility>

#include "colonnade/database.h"
#include "row_store.h"

namespace colonnade::bench {
namespace {

class WideRows final : public RowStore {
 public:
  WideRows(std::shared_ptr<Table> table, std::vector<std::string> columns)
      : table_(std::move(table)), columns_(std::move(columns)) {}

  void Put(std::span<const Record> rows) override {
    std::vector<RowMutation> batch;
    for (const Record& record : rows) {
      RowMutation& row = batch.emplace_back(record.front());
      for (size_t i = 1; i < record.size(); ++i) {
        if (!record[i].empty()) row.Put("d", columns_[i - 1], record[i]);
      }
    }
    table_->Batch(batch);
  }

  void Delete(std::span<const std::string> keys) override {
    std::vector<RowMutation> batch;
    for (const std::string& key : keys) batch.emplace_back(key).Delete(Op::kDeleteRow);
    table_->Batch(batch);
  }

  void Get(const std::string& key, ValueDigest& digest) override {
    const Row row = table_->Get(key);
    for (const Cell& cell : row.cells) digest.Add(cell.value);
  }

  void Scan(const std::string& end, const std::string& k, ValueDigest& digest) override {
    ScanOptions options{.rows = {"", end}};
    if (!k.empty()) {
      options.filter = fmt::format("SingleColumnValueFilter('d','k',=,'binary:{}',true,true)", k);
    }
    for (const Cell& cell : table_->Scan(options)) digest.Add(cell.value);
  }

 private:
  std::shared_ptr<Table> table_;
  std::vector<std::string> columns_;
};

}  // namespace

std::unique_ptr<RowStore> OpenWideRows(const std::string& folder, size_t threads,
                                       std::vector<std::string> columns) {
  return std::make_unique<WideRows>(Database::Open(folder, {.threads = threads})->OpenTable("t"),
                                    std::move(columns));
}

}  // namespace colonnade::bench
