#include "concurrency/client.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <random>

#include "base/coding.h"
#include "concurrency/arena.h"

namespace colonnade::races {
namespace {

using Rows = std::vector<size_t>;

std::string KeyOf(size_t row) { return fmt::format("r{}", row % kRowsInTable); }

size_t RowOf(size_t table, std::string_view key) {
  return table * kRowsInTable + std::stoul(std::string(key.substr(1)));
}

Rows AllRowsOf(size_t table) {
  Rows rows;
  for (size_t i = 0; i < kRowsInTable; ++i) rows.push_back(table * kRowsInTable + i);
  return rows;
}

// The terms of a list, one for each row. `{0}` in `term` is its key.
std::string ForEachKey(const Rows& rows, std::string_view term, std::string_view separator) {
  std::vector<std::string> terms;
  for (const size_t row : rows) terms.push_back(fmt::format(fmt::runtime(term), KeyOf(row)));
  return fmt::to_string(fmt::join(terms, separator));
}

// The cells of the rows that a read asked for. Those that it did not give are missing.
class Reading {
 public:
  void Expect(const Rows& rows) {
    for (const size_t row : rows) {
      for (const size_t column : {kV, kW, kC}) values_[{row, column}] = 0;
    }
  }

  void Add(size_t row, size_t column, int64_t value) {
    if (std::exchange(values_.at({row, column}), value) != 0) {
      throw std::logic_error(fmt::format("A read gave row {} twice", row));
    }
  }

  void Add(size_t table, const Cell& cell) {
    const auto column = std::ranges::find(kColumns, cell.family) - kColumns.begin();
    Add(RowOf(table, cell.row), static_cast<size_t>(column),
        cell.family == kColumns[kC] ? static_cast<int64_t>(ByteReader(cell.value).BigEndian())
                                    : std::stoll(std::string(cell.value)));
  }

  // Its columns are the table's number, k, v, w and c.
  void Add(ResultSet& result) {
    while (result.Next()) {
      const size_t row =
          RowOf(static_cast<size_t>(result.Integer(0).value()), result.Text(1).value());
      for (const size_t column : {kV, kW, kC}) {
        Add(row, column, result.Integer(2 + column).value_or(0));
      }
    }
  }

  std::vector<Sight> sights() const {
    std::vector<Sight> sights;
    for (const auto& [at, value] : values_) sights.push_back({{at.first, at.second}, value});
    return sights;
  }

 private:
  std::map<std::pair<size_t, size_t>, int64_t> values_;
};

class Client {
 public:
  struct Kind {
    std::string_view name;
    void (Client::*make)();
    size_t weight;
  };
  static const std::vector<Kind>& Kinds();

  Client(Database& database, size_t number, uint64_t seed)
      : session_(database.NewSession()),
        random_(seed * 1000 + number),
        last_value_(static_cast<int64_t>(number) * 1'000'000'000'000) {
    for (size_t i = 0; i < kWideTables; ++i) wide_.push_back(database.OpenTable(kTables[i]));
    for (const Kind& kind : Kinds()) lots_.insert(lots_.end(), kind.weight, kind);
  }

  std::optional<Step> Make(const Kind& kind) {
    step_ = {fmt::format("{}:", kind.name), Step::Time::clock::now()};
    may_be_disabled_ = may_vanish_ = false;
    try {
      (this->*kind.make)();
    } catch (const Error& error) {
      if ((may_be_disabled_ && IsDisabled(error)) || (may_vanish_ && HasVanished(error))) {
        return std::nullopt;
      }
      throw Error(error.code(), step_.name + "\n" + error.what());
    }
    step_.returned = Step::Time::clock::now();
    for (const Sight& sight : step_.saw) {
      if (sight.equal && sight.place.column == kV) last_seen_[sight.place.row] = sight.value;
    }
    return step_;
  }

  const Kind& AnyKind() { return lots_[Below(lots_.size())]; }

  void SelectEverything() {
    Reading reading;
    std::vector<std::string> parts;
    for (size_t table = 0; table < kTables.size(); ++table) {
      parts.push_back(Select(table, kTables[table], /*by_keys=*/false, reading));
    }
    Query(parts, reading);
  }

 private:
  size_t Below(size_t bound) { return random_() % bound; }
  // Far enough apart that what UPDATE adds seldom makes one into another.
  int64_t NewValue() { return last_value_ += 1000; }
  int64_t Amount() { return static_cast<int64_t>(1 + Below(9)); }
  Durability AnyDurability() { return Below(2) == 0 ? Durability::kSynced : Durability::kRelaxed; }

  size_t Use(size_t table) {
    may_be_disabled_ |= kTables[table] == "switched";
    return table;
  }
  size_t AnyWide() { return Use(Below(kWideTables)); }
  size_t AnyManaged() { return kWideTables + Below(kTables.size() - kWideTables); }
  size_t AnyTable() { return Use(Below(kTables.size())); }
  size_t AnyRow(size_t table) { return table * kRowsInTable + Below(kRowsInTable); }
  Rows SomeRows(size_t table) {
    Rows rows = AllRowsOf(table);
    std::ranges::shuffle(rows, random_);
    rows.resize(1 + Below(rows.size()));
    return rows;
  }

  // Now and then the mapping that comes and goes.
  std::string_view SqlName(size_t table) {
    if (table != 0 || Below(4) != 0) return kTables[table];
    may_vanish_ = true;
    return "passing";
  }

  // Naming keys reads a mapped table's cells, and a range reads its mirror.
  std::pair<Rows, std::string> Condition(size_t table, bool by_keys) {
    if (!by_keys) return {AllRowsOf(table), fmt::format("k < '{}'", kFirstFillerKey)};
    const Rows rows = SomeRows(table);
    return {rows, fmt::format("k IN ({})", ForEachKey(rows, "'{}'", ", "))};
  }

  std::unique_ptr<ResultSet> Execute(const std::string& statement) {
    step_.name += " " + statement;
    return session_->Execute(statement);
  }

  void Set(RowMutation& mutation, size_t row, size_t column) {
    step_.did.push_back({{row, column}, NewValue()});
    mutation.Put(std::string(kColumns[column]), std::string(kQualifier),
                 std::to_string(last_value_));
  }

  void Clear(size_t row) {
    for (const size_t column : {kV, kW, kC}) step_.did.push_back({{row, column}, 0});
  }

  RowMutation AnyChange(size_t row) {
    RowMutation mutation{KeyOf(row)};
    const size_t choice = Below(8);
    if (choice == 0) {
      mutation.Delete(Op::kDeleteRow);
      Clear(row);
    } else if (choice == 1) {
      mutation.Delete(Op::kDeleteColumn, std::string(kColumns[kV]), std::string(kQualifier));
      step_.did.push_back({{row, kV}, 0});
    } else {
      Set(mutation, row, kV);
    }
    if (Below(2) == 0) Set(mutation, row, kW);
    return mutation;
  }

  void PutOrDelete() {
    const size_t table = AnyWide();
    wide_[table]->Apply(AnyChange(AnyRow(table)), AnyDurability());
  }

  void Batch() {
    const size_t table = AnyWide();
    std::vector<RowMutation> mutations;
    for (const size_t row : SomeRows(table)) mutations.push_back(AnyChange(row));
    wide_[table]->Batch(mutations, AnyDurability());
  }

  void Increment() {
    const size_t table = AnyWide();
    const size_t row = AnyRow(table);
    const int64_t amount = Amount();
    const int64_t total = wide_[table]->Increment(KeyOf(row), std::string(kColumns[kC]),
                                                  std::string(kQualifier), amount);
    step_.saw = {{{row, kC}, total - amount}};
    step_.did = {{{row, kC}, total}};
  }

  void CheckAndPut() {
    const size_t table = AnyWide();
    const size_t row = AnyRow(table);
    const int64_t expected = last_seen_[row];
    const CellCheck check{std::string(kColumns[kV]), std::string(kQualifier),
                          expected == 0 ? "" : std::to_string(expected)};
    const bool applied = wide_[table]->CheckAndApply(check, AnyChange(row), AnyDurability());
    step_.saw = {{{row, kV}, expected, applied}};
    if (!applied) step_.did.clear();
  }

  void Get() {
    const size_t table = AnyWide();
    const size_t row = AnyRow(table);
    Note(table, {row}, {wide_[table]->Get(KeyOf(row))});
  }

  void MultiGet() {
    const size_t table = AnyWide();
    const Rows rows = SomeRows(table);
    std::vector<std::string> keys;
    for (const size_t row : rows) keys.push_back(KeyOf(row));
    Note(table, rows, wide_[table]->MultiGet(keys));
  }

  void Note(size_t table, const Rows& asked, const std::vector<Row>& got) {
    Reading reading;
    reading.Expect(asked);
    for (const Row& row : got) {
      for (const Cell& cell : row.cells) reading.Add(table, cell);
    }
    step_.saw = reading.sights();
  }

  void Scan() {
    const size_t table = AnyWide();
    Reading reading;
    reading.Expect(AllRowsOf(table));
    const ScanOptions options{{.end = std::string(kFirstFillerKey)},
                              Below(2) == 0 ? Direction::kForward : Direction::kReverse};
    for (const Cell& cell : wide_[table]->Scan(options)) reading.Add(table, cell);
    step_.saw = reading.sights();
  }

  std::string Select(size_t table, std::string_view name, bool by_keys, Reading& reading) {
    const auto [rows, condition] = Condition(table, by_keys);
    reading.Expect(rows);
    return fmt::format("SELECT {} AS t, k, v, w, c FROM {} WHERE {}", table, name, condition);
  }

  void Query(const std::vector<std::string>& parts, Reading& reading) {
    reading.Add(*Execute(fmt::to_string(fmt::join(parts, " UNION ALL "))));
    step_.saw = reading.sights();
  }

  void SelectOne(size_t table, bool by_keys) {
    Reading reading;
    Query({Select(table, SqlName(table), by_keys, reading)}, reading);
  }
  void SelectMirror() { SelectOne(AnyWide(), /*by_keys=*/false); }
  void SelectKeys() { SelectOne(AnyWide(), /*by_keys=*/true); }
  void SelectManaged() { SelectOne(AnyManaged(), Below(2) == 0); }

  void SelectAcrossTables() {
    Reading reading;
    std::vector<std::string> parts;
    const size_t left_out = Below(kTables.size() + 1);
    for (size_t table = 0; table < kTables.size(); ++table) {
      if (table == left_out) continue;
      parts.push_back(Select(Use(table), SqlName(table), Below(3) == 0, reading));
    }
    Query(parts, reading);
  }

  void Update() {
    const size_t table = AnyTable();
    const auto [rows, condition] = Condition(table, Below(2) == 0);
    const int64_t amount = Amount();
    for (const size_t row : rows) {
      step_.did.push_back({{row, kV}, amount, Effect::Kind::kAddIfPresent});
    }
    Execute(fmt::format("UPDATE {} SET v = v + {} WHERE {}", SqlName(table), amount, condition));
  }

  void Merge() {
    const size_t table = AnyTable();
    const Rows rows = SomeRows(table);
    const int64_t amount = Amount();
    for (const size_t row : rows) step_.did.push_back({{row, kW}, amount, Effect::Kind::kAdd});
    Execute(
        fmt::format("MERGE INTO {0} t USING (SELECT explode(array({1})) AS k) s ON t.k = s.k "
                    "WHEN MATCHED THEN UPDATE SET w = coalesce(t.w, 0) + {2} "
                    "WHEN NOT MATCHED THEN INSERT (k, w) VALUES (s.k, {2})",
                    SqlName(table), ForEachKey(rows, "'{}'", ", "), amount));
  }

  void Delete() {
    const size_t table = AnyTable();
    const size_t row = AnyRow(table);
    Clear(row);
    Execute(fmt::format("DELETE FROM {} WHERE k = '{}'", SqlName(table), KeyOf(row)));
  }

  void Upsert(size_t padding_bytes) {
    const size_t table = AnyWide();
    const Rows rows = SomeRows(table);
    const int64_t value = NewValue();
    for (const size_t row : rows) {
      step_.did.insert(step_.did.end(), {{{row, kV}, value}, {{row, kW}, value}});
    }
    Execute(fmt::format("INSERT INTO {}_padded VALUES {}, ('{}', NULL, NULL, space({}))",
                        kTables[table],
                        ForEachKey(rows, fmt::format("('{{}}', {0}, {0}, NULL)", value), ", "),
                        kFirstFillerKey, padding_bytes));
  }
  void Insert() { Upsert(1); }
  // Past 4 MiB, a statement commits as files.
  void Load() { Upsert(4'300'000); }

  // Sets v in all rows of both managed tables, in one commit.
  void Overwrite() {
    const int64_t value = NewValue();
    std::string inserts;
    for (size_t table = kWideTables; table < kTables.size(); ++table) {
      inserts +=
          fmt::format(" INSERT OVERWRITE TABLE {} SELECT k, {}, NULL, NULL", kTables[table], value);
      for (const size_t row : AllRowsOf(table)) {
        Clear(row);
        step_.did.push_back({{row, kV}, value});
      }
    }
    // With other rows beside it, a changed row is masked, and its segment is not rewritten.
    std::string keys = ForEachKey(AllRowsOf(0), "{}", " ");
    for (size_t i = Below(2) * 40; i > 0; --i) keys += fmt::format(" {}", kFirstFillerKey);
    Execute(fmt::format("FROM (SELECT explode(split('{}', ' ')) AS k) source{}", keys, inserts));
  }

  const std::unique_ptr<Session> session_;
  std::vector<std::shared_ptr<Table>> wide_;
  std::mt19937_64 random_;
  std::vector<Kind> lots_;
  int64_t last_value_;
  std::map<size_t, int64_t> last_seen_;  // The column v, by row.

  // Of the request being made.
  Step step_;
  bool may_be_disabled_ = false;
  bool may_vanish_ = false;
};

const std::vector<Client::Kind>& Client::Kinds() {
  static const std::vector<Kind> kinds = {
      {"put or delete", &Client::PutOrDelete, 16},
      {"batch", &Client::Batch, 8},
      {"increment", &Client::Increment, 12},
      {"check and put", &Client::CheckAndPut, 12},
      {"get", &Client::Get, 12},
      {"multi-get", &Client::MultiGet, 6},
      {"scan", &Client::Scan, 8},
      {"select from a mirror", &Client::SelectMirror, 12},
      {"select keys", &Client::SelectKeys, 8},
      {"select from a managed table", &Client::SelectManaged, 4},
      {"select across tables", &Client::SelectAcrossTables, 10},
      {"update", &Client::Update, 6},
      {"merge", &Client::Merge, 5},
      {"delete", &Client::Delete, 2},
      {"insert", &Client::Insert, 3},
      {"load", &Client::Load, 1},
      {"overwrite", &Client::Overwrite, 2},
  };
  return kinds;
}

}  // namespace

std::vector<Step> RunClient(Database& database, size_t number, uint64_t seed, size_t requests) {
  Client client(database, number, seed);
  std::vector<Step> steps;
  for (size_t i = 0; i < requests; ++i) {
    if (std::optional<Step> step = client.Make(client.AnyKind())) steps.push_back(*std::move(step));
  }
  return steps;
}

size_t KindsOfRequest() { return Client::Kinds().size(); }

Step ReadEverything(Database& database) {
  return Client(database, 0, 0).Make({"the last read", &Client::SelectEverything, 1}).value();
}

}  // namespace colonnade::races
