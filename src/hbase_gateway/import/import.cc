// The table `NAME.importing` has one row, `state`, whose family `import` holds the `source`, the
// key `next` before which all rows are copied, and the counts of their `rows` and `cells`, as text.

#include "hbase_gateway/import/import.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "base/error.h"
#include "hbase_gateway/import/source.h"
#include "hbase_rules/names.h"

namespace colonnade {
namespace {

constexpr const char* kStateKey = "state";
constexpr const char* kStateFamily = "import";
constexpr size_t kBatchBytes = size_t{4} << 20;
constexpr size_t kBytesPerCell = 160;

class Copy final : public hbase::SourceTable::Sink {
 public:
  Copy(Database& database, hbase::SourceTable& source, const std::string& table,
       const CancelToken& cancel, const std::function<void(const HbaseImportState&)>& progress)
      : database_(database),
        source_(source),
        cancel_(cancel),
        progress_(progress),
        ledger_name_(table + ".importing"),
        state_{.table = table} {}

  HbaseImportState Run() {
    database_.HasTable(ledger_name_) ? Resume() : Begin();
    target_ = database_.HasTable(state_.table)
                  ? database_.OpenTable(state_.table)
                  : database_.CreateTable(state_.table, source_.options());
    source_.Read(std::string(next_), *this);
    CountRowsBefore(nullptr);
    // Dropping a table is synced, and so covers these rows.
    WriteBatch();
    database_.DropTable(ledger_name_);
    return state_;
  }

 private:
  void Begin() {
    if (database_.HasTable(state_.table)) {
      Fail(ErrorCode::kAlreadyExists, "Table {} exists. Drop it, or name another with --table",
           state_.table);
    }
    if (const size_t colon = state_.table.find(':'); colon != std::string::npos) {
      const std::string space = state_.table.substr(0, colon);
      if (std::ranges::count(database_.ListNamespaces(), space) == 0) {
        database_.CreateNamespace(space);
      }
    }
    ledger_ = database_.CreateTable(ledger_name_, {.families = {{.name = kStateFamily}}});
    SaveState();
  }

  void Resume() {
    ledger_ = database_.OpenTable(ledger_name_);
    const Row saved = ledger_->Get(kStateKey);
    const auto field = [&](std::string_view name) {
      return saved.Value(kStateFamily, name).value_or("");
    };
    // If the table has been dropped, the copy starts again.
    if (!database_.HasTable(state_.table)) return SaveState();
    if (field("source") != source_.identity() || !absl::SimpleAtoi(field("rows"), &state_.rows) ||
        !absl::SimpleAtoi(field("cells"), &state_.cells)) {
      Fail(ErrorCode::kConflict,
           "Table {} is half copied from '{}'. Finish that, or drop it and {}", state_.table,
           field("source"), ledger_name_);
    }
    next_ = field("next");
    state_.resumed = true;
  }

  void SaveState() {
    ledger_->Apply(RowMutation{kStateKey}
                       .Put(kStateFamily, "source", source_.identity())
                       .Put(kStateFamily, "next", next_)
                       .Put(kStateFamily, "rows", std::to_string(state_.rows))
                       .Put(kStateFamily, "cells", std::to_string(state_.cells)));
  }

  void Add(const std::string& key, const std::string& name, std::string value,
           int64_t timestamp) override {
    if (batch_.empty() || batch_.back().key != key) batch_.push_back({key});
    ++uncounted_[key];
    batch_bytes_ += kBytesPerCell + name.size() + value.size();
    ColumnSelector column = hbase::ParseColumn(name);
    batch_.back().Put(std::move(column.family), std::move(column.qualifier).value_or(""),
                      std::move(value), timestamp);
    if (batch_bytes_ >= kBatchBytes) WriteBatch();
  }

  void Reached(const std::string& key) override {
    cancel_.ThrowIfCancelled();
    CountRowsBefore(&key);
    if (!unsaved_) return;
    WriteBatch();
    next_ = key;
    SaveState();  // Its sync covers the rows.
    unsaved_ = false;
    progress_(state_);
  }

  // A row that a run leaves unfinished is copied again, so it is counted only when it is whole.
  void CountRowsBefore(const std::string* key) {
    while (!uncounted_.empty() && (key == nullptr || uncounted_.begin()->first < *key)) {
      ++state_.rows;
      state_.cells += uncounted_.extract(uncounted_.begin()).mapped();
    }
  }

  void WriteBatch() {
    target_->Batch(batch_, Durability::kRelaxed);
    batch_.clear();
    batch_bytes_ = 0;
    unsaved_ = true;
  }

  Database& database_;
  hbase::SourceTable& source_;
  const CancelToken& cancel_;
  const std::function<void(const HbaseImportState&)>& progress_;
  const std::string ledger_name_;
  std::shared_ptr<Table> ledger_;
  std::shared_ptr<Table> target_;
  HbaseImportState state_;
  std::string next_;
  std::map<std::string, uint64_t> uncounted_;  // Cells, by row.
  std::vector<RowMutation> batch_;
  size_t batch_bytes_ = 0;
  bool unsaved_ = false;  // Whether rows were written since the state was.
};

}  // namespace

HbaseImportState ImportFromHbase(Database& database, std::string_view url, const std::string& table,
                                 const CancelToken& cancel,
                                 const std::function<void(const HbaseImportState&)>& progress) {
  hbase::SourceTable source(url);
  return Copy(database, source, table.empty() ? source.name() : table, cancel, progress).Run();
}

}  // namespace colonnade
