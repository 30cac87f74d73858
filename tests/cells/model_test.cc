#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <map>

#include "cells/bulk_writer.h"
#include "cells/random_table.h"
#include "cells/table_copy.h"
#include "cells/test_table.h"
#include "colonnade/table.h"
#include "support/errors.h"

namespace colonnade {
namespace {

class ModelRun : RandomTable {
 public:
  ModelRun(Mix mix, TimeUnit unit, uint64_t seed)
      : RandomTable(mix, unit, seed), model_(db_.schema) {
    db_.table->TrackChanges(true);
    saved_ = db_.store->TakeSnapshot()->position();
  }

  void Step() {
    Advance();
    const int choice = Below(100);
    if (choice < 5 && mix_ == Mix::kChanging) {
      ChangeTable();
    } else if (choice < 64) {
      WriteRows();
    } else if (choice < 70) {
      WriteCellsInBulk();
    } else if (choice < 78) {
      CheckAndWrite();
    } else if (choice < 84) {
      WriteInBulk();
    } else if (choice < 88) {
      WriteLargeRow();
    } else if (choice < 91) {
      CompactBeneathSnapshot();
    } else if (choice < 93) {
      db_.Restart();
    } else {
      VerifyChanges();
    }
    Advance();
    VerifyGet(Key());
    if (Below(8) == 0) VerifyScan();
    if (Below(8) == 0) VerifyNewest();
    if (Below(4) == 0) VerifySkips();
    if (mix_ != Mix::kChanging) return;
    if (Below(3) == 0) VerifyIndex();
    if (Below(3) == 0) VerifyPast();
  }

 private:
  void Advance() { db_.now += 1'000'000 + Below(kSecond / 8); }
  int64_t TimeOf(size_t mutation) const { return db_.now + (tick_ == 1 ? mutation : 0); }

  // Runs `write` on the model, and notes whether it visibly changed the row.
  void Track(const std::string& key, const std::function<void()>& write) {
    const ReadOptions everything = {.versions = 0};
    const bool listed = changed_.contains(key);
    const auto before = listed ? std::vector<ModelCell>() : model_.Get(key, everything, db_.now);
    write();
    written_.insert(key);
    if (!listed && before != model_.Get(key, everything, db_.now)) changed_.insert(key);
  }

  void Write(const std::vector<RowMutation>& rows) {
    std::vector<CellResult> expected;
    for (size_t i = 0; i < rows.size(); ++i) {
      Track(rows[i].key, [&] {
        std::ranges::copy(model_.Apply(rows[i], TimeOf(i)), std::back_inserter(expected));
      });
    }
    ASSERT_EQ(db_.table->Apply(rows, Durability::kRelaxed), expected);
  }

  void WriteRows() {
    std::vector<RowMutation> rows(1 + Below(5));
    for (RowMutation& row : rows) row = AnyRow();
    Write(rows);
  }

  void WriteLargeRow() {
    if (mix_ == Mix::kUpserts || mix_ == Mix::kPlain) return;
    RowMutation row = {Key()};
    const FamilySchema& family = Family();
    const bool wide = Below(2) == 0;
    for (int count = Below(3) == 0 ? 2600 : 300; count > 0; --count) {
      const std::string qualifier = wide ? "w" + Text(5000) : "q";
      row.Put(family.name, qualifier, Value(family), Timestamp() + Below(200));
    }
    Write({row});
  }

  void CheckAndWrite() {
    const RowMutation row = AnyRow();
    CellCheck check = {Family().name, Qualifier()};
    const auto current = model_.Newest(row.key, {check.family, check.qualifier}, db_.now);
    if (current && Below(3) != 0) check.value = current->value;
    bool expected = false;
    Track(row.key, [&] { expected = model_.CheckAndApply(check, row, db_.now); });
    ASSERT_EQ(db_.table->CheckAndApply(check, row, Durability::kRelaxed), expected);
  }

  void WriteInBulk() {
    std::vector<ColumnName> columns;
    for (int i = 0; i < 5; ++i) {
      const ColumnName column = {Family().name, Qualifier()};
      if (std::ranges::count(columns, column) == 0) columns.push_back(column);
    }
    std::vector<std::vector<RowMutation>> batches(1 + Below(3));
    const bool large = Below(2) == 0;
    const CancelToken cancel;
    BulkWriter writer(*db_.table, columns, cancel);
    // Batches arrive in the opposite of their order.
    for (size_t order = batches.size(); order-- > 0;) {
      batches[order] = AddBatch(writer, columns, order, large ? 150 : Below(5));
    }
    writer.Commit();
    may_be_unlisted_ = true;

    size_t place = 0;
    for (const auto& batch : batches) {
      for (const RowMutation& row : batch) {
        Track(row.key, [&] { model_.Apply(row, TimeOf(place++)); });
      }
    }
  }

  // Returns the same writes as mutations.
  std::vector<RowMutation> AddBatch(BulkWriter& writer, const std::vector<ColumnName>& columns,
                                    uint64_t order, size_t count) {
    std::vector<RowMutation> rows(count);
    std::vector<std::string_view> keys;
    std::vector<int64_t> timestamps;
    for (RowMutation& row : rows) {
      keys.push_back(row.key = Key());
      timestamps.push_back(Below(4) == 0 ? Timestamp() : kNow);
      row.cells.reserve(columns.size());
    }
    BulkRows batch = {.keys = keys, .timestamps = timestamps, .order = order};
    std::vector<std::vector<std::string_view>> values(columns.size());
    for (size_t i = 0; i < columns.size(); ++i) {
      const auto& [family, qualifier, is_prefix] = columns[i];
      const bool missing_deletes = Below(2) == 0;
      values[i].resize(count);
      for (size_t row = 0; row < count; ++row) {
        if (Below(5) != 0) {
          const std::string value = Value(db_.schema.families[FindFamily(db_.schema, family) - 1]);
          values[i][row] =
              rows[row].Put(family, qualifier, value, timestamps[row]).cells.back().value;
        } else if (missing_deletes) {
          rows[row].Delete(Op::kDeleteColumn, family, qualifier, timestamps[row]);
        }
      }
      batch.columns.push_back({values[i], missing_deletes});
    }
    writer.Add(batch);
    return rows;
  }

  void WriteCellsInBulk() {
    std::vector<RowMutation> rows(Below(2) == 0 ? 900 : Below(8));
    const bool one_column = mix_ != Mix::kUpserts && Below(3) == 0;
    const FamilySchema& family = Family();
    std::vector<BulkCell> cells;
    for (RowMutation& row : rows) {
      row.key = !cells.empty() && (one_column || Below(3) != 0) ? cells.back().row : Key();
      CellMutation& cell = row.cells.emplace_back(Mutation());
      if (cell.op > Op::kPut || (one_column && Below(50) != 0)) {
        cell = {Op::kPut, family.name, "q", Value(family), Timestamp() + Below(2000)};
      }
      cell.ttl_millis = 0;
      cells.push_back({row.key, FindFamily(db_.schema, cell.family), cell.qualifier, cell.value,
                       cell.timestamp, cell.op});
    }
    const CancelToken cancel;
    BulkWriter writer(*db_.table, cancel);
    const size_t cut = Below(cells.size() + 1);
    writer.Add(std::span(cells).subspan(cut), 7);
    writer.Add(std::span(cells).first(cut), 3);
    writer.Commit();
    may_be_unlisted_ = true;
    for (size_t i = 0; i < rows.size(); ++i) {
      written_.insert(rows[i].key);
      model_.Apply(rows[i], TimeOf(i));
    }
  }

  void ChangeTable() {
    const int choice = Below(12);
    if (choice == 0) {
      db_.table->RebuildIndexes(CancelToken());
    } else if (choice == 1) {
      db_.schema = CopyTable(*db_.store, db_.resources, db_.schema, *db_.store->TakeSnapshot(), {});
      db_.Restart();
      may_be_unlisted_ = true;
      history_since_ = db_.now;
      db_.table->TrackChanges(true);
    } else {
      AlterSchema();
    }
  }

  void AlterSchema() {
    const std::string key = Key();
    const auto snapshot = db_.store->TakeSnapshot();
    const auto expected = model_.Get(key, {.versions = 0}, db_.now);
    const TableSchema old = db_.schema;
    const uint32_t index = FindFamily(old, Family().name) - 1;
    db_.Alter([&](TableSchema& schema) { EditSchema(schema, schema.families[index]); });
    model_.Alter(db_.schema, db_.now);
    ASSERT_EQ(db_.schema.generation, old.generation + 1);

    history_since_ = std::max(history_since_, db_.now - old.history_seconds * kSecond);
    const FamilySchema& family = db_.schema.families[index];
    if (family.dropped || family.ttl_seconds != old.families[index].ttl_seconds ||
        family.min_versions != old.families[index].min_versions) {
      expiry_changed_[index] = db_.now;
    }
    Advance();
    if (Below(2) == 0) db_.table->Compact();
    ASSERT_EQ(Drain(db_.table->Get(key, {.versions = 0}, snapshot)), expected);
  }

  void CompactBeneathSnapshot() {
    const std::string key = Key();
    const auto snapshot = Below(2) == 0 ? db_.store->TakeSnapshot() : nullptr;
    const auto expected = model_.Get(key, {.versions = 0}, db_.now);
    db_.now += 5 * kSecond;
    WriteRows();
    db_.table->Compact();
    if (snapshot) {
      ASSERT_EQ(Drain(db_.table->Get(key, {.versions = 0}, snapshot)), expected);
    }
  }

  std::vector<std::string> KeysIn(const KeyRange& range) const {
    std::vector<std::string> keys = model_.Keys();
    std::erase_if(keys, [&](const std::string& key) {
      return key < range.begin || (!range.end.empty() && key >= range.end);
    });
    return keys;
  }

  void VerifyGet(const std::string& key) {
    const ReadOptions options = Options();
    ASSERT_EQ(Drain(db_.table->Get(key, options)), model_.Get(key, options, db_.now));
    const ReadOptions usual = {.families_by_name = options.families_by_name};
    if (const std::optional<Row> row = db_.table->TryGetWhole(key, usual)) {
      std::vector<ModelCell> cells;
      for (const Cell& cell : row->cells) {
        ASSERT_EQ(cell.starts_row, cells.empty());
        cells.push_back(Copy(cell));
      }
      ASSERT_EQ(cells, model_.Get(key, usual, db_.now));
    }
  }

  void VerifyScan() {
    const ReadOptions options = Options();
    const KeyRange range = Range();
    const Direction direction = Below(2) == 0 ? Direction::kForward : Direction::kReverse;
    std::vector<std::string> keys = KeysIn(range);
    if (direction == Direction::kReverse) std::ranges::reverse(keys);
    std::vector<ModelCell> expected;
    for (const std::string& key : keys) {
      std::ranges::move(model_.Get(key, options, db_.now), std::back_inserter(expected));
    }
    ASSERT_EQ(Drain(db_.table->Scan(range, options, direction)), expected);
  }

  void VerifySkips() {
    ReadOptions options = Options();
    options.raw = false;
    std::vector<std::string> keys = {Key(), Key()};
    if (keys[0] >= keys[1]) keys.pop_back();
    const std::vector<std::string_view> views(keys.begin(), keys.end());
    const auto cursor = db_.table->GetRows(views, options);
    for (const std::string& key : keys) {
      std::function<bool(const ModelCell&)> skipped = [](const ModelCell&) { return false; };
      for (const ModelCell& expected : model_.Get(key, options, db_.now)) {
        if (skipped(expected)) continue;
        const Cell* cell = cursor->Next();
        ASSERT_NE(cell, nullptr);
        ASSERT_EQ(Copy(*cell), expected);
        std::string bound = expected.qualifier + '\0';
        if (const int choice = Below(4); choice == 0) {
          cursor->SkipColumn();
        } else if (choice == 1) {
          cursor->SkipToQualifier(bound = std::max(bound, Qualifier()));
        } else if (choice == 2) {
          cursor->SkipFamily();
          bound = "\xff";
        } else {
          continue;
        }
        skipped = [bound, family = expected.family](const ModelCell& later) {
          return later.family == family && later.qualifier < bound;
        };
      }
    }
    ASSERT_EQ(cursor->Next(), nullptr);
  }

  void VerifyIndex() {
    const FamilySchema& family = Family();
    const bool by_value = Below(2) == 0;
    IndexLookup lookup = {
        .family = family.name,
        .index = by_value ? IndexLookup::Index::kValue : IndexLookup::Index::kQualifier,
        .prefix = by_value ? Value(family) : Qualifier(),
        .exact = Below(3) == 0};
    if (!lookup.exact) lookup.prefix.resize(Below(lookup.prefix.size() + 1));
    const bool odd_only = Below(3) == 0;
    if (odd_only) lookup.matches = [](const Cell& cell) { return cell.value.ends_with('1'); };
    if (!(by_value ? family.value_index : family.qualifier_index)) {
      ASSERT_EQ(ErrorOf([&] { db_.table->FindRows({lookup}); }), ErrorCode::kInvalid);
      return;
    }
    const KeyRange range = Below(2) == 0 ? Range() : KeyRange();
    std::vector<std::string> keys = KeysIn(range);
    std::erase_if(keys, [&](const std::string& key) {
      const auto cells = model_.Get(key, {.columns = {{family.name}}, .versions = 0}, db_.now);
      return std::ranges::none_of(cells, [&](const ModelCell& cell) {
        const std::string& text = by_value ? cell.value : cell.qualifier;
        return (lookup.exact ? text == lookup.prefix : text.starts_with(lookup.prefix)) &&
               (!odd_only || cell.value.ends_with('1'));
      });
    });
    ASSERT_EQ(Drain(db_.table->FindRows({lookup, lookup}, range)), keys);
  }

  void VerifyPast() {
    if (past_.empty() || Below(4) == 0) past_.emplace_back(db_.now, model_);
    if (past_.size() > 10) past_.pop_front();
    const auto& [time, then] = past_[Below(past_.size())];
    int64_t earliest = std::max(history_since_, db_.now - db_.schema.history_seconds * kSecond);
    std::vector<ColumnName> columns;
    std::vector<ColumnName> columns_then;
    for (int count = 1 + Below(5); count > 0; --count) {
      const ColumnName& column = columns.emplace_back(Family().name, Qualifier());
      const size_t index = FindFamily(db_.schema, column.family) - 1;
      const std::vector<FamilySchema>& families = then.schema().families;
      columns_then.push_back(
          {index < families.size() ? families[index].name : "", column.qualifier});
      for (const auto& [changed, when] : expiry_changed_) {
        if (db_.schema.families[changed].name == column.family) earliest = std::max(earliest, when);
      }
    }
    const KeyRange range = Range();
    const auto scan = [&] { return db_.table->ScanAsOf(time, columns, range, nullptr); };
    if (time < earliest || db_.schema.history_seconds == 0) {
      ASSERT_EQ(ErrorOf(scan), ErrorCode::kInvalid);
    } else {
      VerifyNewest(*scan(), then, time, columns_then, KeysIn(range));
    }
  }

  void VerifyNewest() {
    std::vector<ColumnName> columns = {{"no such family", "q"}};
    for (int count = Below(8); count > 0; --count) columns.push_back({Family().name, Qualifier()});
    const KeyRange range = Range();
    std::vector<std::string> keys = KeysIn(range);
    VerifyNewest(*db_.table->ScanNewest(columns, range, db_.store->TakeSnapshot()), model_, db_.now,
                 columns, keys);

    std::erase_if(keys, [&](const std::string&) { return Below(3) == 0; });
    keys.insert(keys.begin(), "\1 absent");
    const std::vector<std::string_view> views(keys.begin(), keys.end());
    VerifyNewest(*db_.table->GetNewest(columns, views, db_.store->TakeSnapshot()), model_, db_.now,
                 columns, keys);
  }

  static void VerifyNewest(NewestCursor& cursor, const CellModel& model, int64_t time,
                           const std::vector<ColumnName>& columns,
                           const std::vector<std::string>& keys) {
    for (const std::string& key : keys) {
      const auto newest_at = [&](int64_t now) {
        std::vector<std::optional<CellResult>> cells;
        for (const ColumnName& column : columns) cells.push_back(model.Newest(key, column, now));
        return cells;
      };
      const auto expected = newest_at(time);
      if (std::ranges::count(expected, std::optional<CellResult>()) == std::ssize(columns))
        continue;
      const NewestCursor::Row* row = cursor.Next();
      ASSERT_NE(row, nullptr);
      ASSERT_EQ(row->key, key);
      int64_t timestamp = 0;
      for (size_t i = 0; i < columns.size(); ++i) {
        ASSERT_EQ(row->values[i].data() != nullptr, expected[i].has_value());
        if (!expected[i]) continue;
        ASSERT_EQ(row->values[i], expected[i]->value);
        timestamp = std::max(timestamp, expected[i]->timestamp);
      }
      ASSERT_EQ(row->timestamp, timestamp);
      ASSERT_EQ(newest_at(row->expires_at - 1), expected);
      ASSERT_TRUE(row->expires_at == NewestCursor::kNever ||
                  newest_at(row->expires_at) != expected);
    }
    ASSERT_EQ(cursor.Next(), nullptr);
  }

  void VerifyChanges() {
    const auto snapshot = db_.store->TakeSnapshot();
    if (const auto cursor = db_.table->ChangedRows(saved_, *snapshot)) {
      const std::set<std::string> listed = Drain(cursor);
      ASSERT_TRUE(std::ranges::includes(listed, changed_));
      ASSERT_TRUE(std::ranges::includes(written_, listed));
    } else {
      ASSERT_TRUE(may_be_unlisted_);
    }
    saved_ = snapshot->position();
    if (Below(2) == 0) db_.table->TrimChanges(saved_);
    changed_.clear();
    written_.clear();
    may_be_unlisted_ = false;
  }

  CellModel model_;
  int64_t history_since_ = 0;
  std::map<size_t, int64_t> expiry_changed_;  // When, by family index.
  std::deque<std::pair<int64_t, CellModel>> past_;
  // What has happened since `saved_`.
  Position saved_ = 0;
  std::set<std::string> written_;
  std::set<std::string> changed_;
  bool may_be_unlisted_ = false;
};

// --gtest_shuffle with --gtest_repeat runs other seeds.
void RunModel(Mix mix, TimeUnit unit, int steps) {
  const int seed = GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 1;
  ModelRun run(mix, unit, seed + static_cast<int>(unit));
  for (int step = 0; step < steps && !testing::Test::HasFailure(); ++step) {
    SCOPED_TRACE(fmt::format("seed {}, step {}", seed, step));
    run.Step();
  }
}

TEST(CellModel, AgreesInMilliseconds) { RunModel(Mix::kEverything, TimeUnit::kMilliseconds, 500); }
TEST(CellModel, AgreesInNanoseconds) { RunModel(Mix::kEverything, TimeUnit::kNanoseconds, 500); }
TEST(CellModel, AgreesWhileChanging) { RunModel(Mix::kChanging, TimeUnit::kNanoseconds, 500); }
TEST(CellModel, AgreesOnPlainRows) { RunModel(Mix::kPlain, TimeUnit::kNanoseconds, 500); }
TEST(CellModel, AgreesOnUpserts) { RunModel(Mix::kUpserts, TimeUnit::kMilliseconds, 600); }

}  // namespace
}  // namespace colonnade
