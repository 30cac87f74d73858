#include "tablespace/query/virtual/virtual_tables.h"

#include <sqlite3.h>

#include <algorithm>
#include <memory>

namespace colonnade::tablespace {
namespace {

// In the order of the enums.
constexpr std::string_view kAffinityNames[] = {"BLOB", "TEXT", "NUMERIC", "INTEGER", "REAL"};
constexpr std::string_view kCollationNames[] = {"BINARY", "NOCASE", "RTRIM"};

struct VirtualTable : sqlite3_vtab {
  VirtualTable(VirtualTables& all, size_t place) : sqlite3_vtab{}, owner(all), table(place) {}

  VirtualTables& owner;
  size_t table;
};

class VirtualCursor : public sqlite3_vtab_cursor {
 public:
  explicit VirtualCursor(const VirtualTable& table)
      : sqlite3_vtab_cursor{},
        query_(*table.owner.query),
        table_(query_.tables[table.table]),
        scan_(query_.budget) {
    if (query_.cursor_bytes + sizeof(*this) > query_.budget.limits().memory_bytes)
      query_.budget.FailMemory();
    query_.cursor_bytes += sizeof(*this);
  }
  ~VirtualCursor() { query_.cursor_bytes -= sizeof(*this); }

  RunningQuery& query() { return query_; }
  bool ended() const { return ended_; }
  Datum At(int column) { return scan_.At(column, row_); }
  int64_t Rowid() { return scan_.Rowid(row_); }

  void Start(const TablePlan& plan, sqlite3_value** values) {
    conditions_.clear();
    texts_.resize(plan.arguments.size());
    sought_.reset();
    ended_ = false;
    for (size_t i = 0; i < plan.arguments.size(); ++i)
      AddArgument(plan.arguments[i], values[i], texts_[i]);
    if (ended_) return;

    request_.path = plan.path;
    request_.conditions = conditions_;
    request_.find_rows = nullptr;
    if (sought_ && !IsNarrowed(plan.path)) {
      request_.path = {};
      request_.find_rows = [this](const StoredTable& part, RowRanges& ranges) {
        query_.lookups.Find(part, sought_->column, sought_->value, ranges);
      };
    }
    scan_.Start(table_, request_);
    row_ = 0;
    ended_ = !scan_.Next();
  }

  void Advance() {
    if (++row_ < scan_.size()) return;
    row_ = 0;
    ended_ = !scan_.Next();
  }

 private:
  // Whether the conditions narrow the path, or a scan by rowid.
  bool IsNarrowed(const AccessPath& path) const {
    const TableSchema& schema = table_.schema();
    return std::ranges::any_of(conditions_, [&](const Condition& condition) {
      return condition.column == schema.rowid_column() ||
             (path.index && condition.Narrows(schema.indexes[*path.index].key.front()));
    });
  }

  void AddArgument(const TablePlan::Argument& argument, sqlite3_value* given, std::string& text) {
    Condition condition{argument.column, argument.test, argument.collation};
    if (argument.test == Test::kNull || argument.test == Test::kNotNull) {
      conditions_.push_back(condition);
      return;
    }
    const bool numeric = table_.schema().affinity(argument.column) >= Affinity::kNumeric;
    Datum& value = condition.value = DatumOf(given);
    if (value.has_bytes()) {
      text = value.bytes();
      value = value.is_text() ? Datum::Text(text) : Datum::Blob(text);
    }
    if (numeric && value.is_text()) value = AsNumber(given).value_or(value);
    ended_ |= value.is_null();
    if (argument.sought) sought_ = condition;
    // How a number compares with a column of texts depends on where it came from, which is not
    // told.
    if (!numeric && value.is_number()) return;
    if (argument.test == Test::kPrefix) {
      if (!value.is_text()) return;
      value = Datum::Text(LikePrefix(text));
    }
    conditions_.push_back(condition);
  }

  std::optional<Datum> AsNumber(sqlite3_value* text) const {
    const std::unique_ptr<sqlite3_value, void (*)(sqlite3_value*)> copy(sqlite3_value_dup(text),
                                                                        sqlite3_value_free);
    if (!copy) query_.budget.FailMemory();
    if (sqlite3_value_numeric_type(copy.get()) == SQLITE_TEXT) return std::nullopt;
    return DatumOf(copy.get());
  }

  RunningQuery& query_;
  const TableView& table_;
  std::vector<Condition> conditions_;
  std::vector<std::string> texts_;  // Of the arguments.
  std::optional<Condition> sought_;
  ScanRequest request_;
  TableScan scan_;

  size_t row_ = 0;
  bool ended_ = true;
};

int StatusOf(bool succeeded) { return succeeded ? SQLITE_OK : SQLITE_ERROR; }

template <typename Work>
int WithCursor(sqlite3_vtab_cursor* base, const Work& work) {
  auto& cursor = *static_cast<VirtualCursor*>(base);
  return StatusOf(cursor.query().Try([&] { work(cursor); }));
}

int ConnectTable(sqlite3* database, void* tables, int /*count*/, const char* const* words,
                 sqlite3_vtab** made, char** /*error*/) try {
  auto& owner = *static_cast<VirtualTables*>(tables);
  const size_t table = owner.schema.FindTable(words[2]).value();
  std::string declaration = "CREATE TABLE x(";
  for (const ColumnSchema& column : owner.schema.tables[table].columns) {
    declaration += fmt::format("{} {} COLLATE {},", QuoteName(column.name),
                               kAffinityNames[static_cast<size_t>(column.affinity)],
                               kCollationNames[static_cast<size_t>(column.collation)]);
  }
  declaration.back() = ')';
  const int status = sqlite3_declare_vtab(database, declaration.c_str());
  if (status != SQLITE_OK) return status;
  *made = std::make_unique<VirtualTable>(owner, table).release();
  return sqlite3_vtab_config(database, SQLITE_VTAB_INNOCUOUS);
} catch (const std::exception&) {
  return SQLITE_ERROR;
}

// It differs from ConnectTable only in its address, or the module's name would be a table too.
int CreateTable(sqlite3* database, void* tables, int count, const char* const* words,
                sqlite3_vtab** made, char** error) {
  return ConnectTable(database, tables, count, words, made, error);
}

int DisconnectTable(sqlite3_vtab* table) {
  const std::unique_ptr<VirtualTable> owned(static_cast<VirtualTable*>(table));
  return SQLITE_OK;
}

int BestIndex(sqlite3_vtab* base, sqlite3_index_info* info) {
  const auto& table = *static_cast<VirtualTable*>(base);
  VirtualTables& owner = table.owner;
  if (owner.query == nullptr) return SQLITE_OK;  // For an init statement, which is not run.
  return StatusOf(owner.query->Try([&] {
    owner.query->reads_tables = true;
    const TableView& view = owner.query->tables[table.table];
    TablePlan plan = PlanTable(view, owner.like, *info);
    info->idxStr = sqlite3_mprintf("%s", plan.Describe(view.schema()).c_str());
    info->needToFreeIdxStr = 1;
    info->idxNum = static_cast<int>(std::ranges::find(owner.plans, plan) - owner.plans.begin());
    if (info->idxNum == std::ssize(owner.plans)) owner.plans.push_back(std::move(plan));
  }));
}

int OpenCursor(sqlite3_vtab* base, sqlite3_vtab_cursor** made) {
  const auto& table = *static_cast<VirtualTable*>(base);
  return StatusOf(
      table.owner.query->Try([&] { *made = std::make_unique<VirtualCursor>(table).release(); }));
}

int CloseCursor(sqlite3_vtab_cursor* cursor) {
  const std::unique_ptr<VirtualCursor> owned(static_cast<VirtualCursor*>(cursor));
  return SQLITE_OK;
}

int StartCursor(sqlite3_vtab_cursor* base, int plan, const char* /*description*/, int /*count*/,
                sqlite3_value** values) {
  const VirtualTables& owner = static_cast<VirtualTable*>(base->pVtab)->owner;
  return WithCursor(base, [&](VirtualCursor& cursor) { cursor.Start(owner.plans[plan], values); });
}

int AdvanceCursor(sqlite3_vtab_cursor* base) {
  return WithCursor(base, [](VirtualCursor& cursor) { cursor.Advance(); });
}

int HasEnded(sqlite3_vtab_cursor* base) { return static_cast<VirtualCursor*>(base)->ended(); }

int GiveColumn(sqlite3_vtab_cursor* base, sqlite3_context* context, int column) {
  return WithCursor(base, [&](VirtualCursor& cursor) {
    const Datum value = cursor.At(column);
    if (value.kind() == StorageClass::kInteger) {
      sqlite3_result_int64(context, value.integer());
    } else if (value.kind() == StorageClass::kReal) {
      sqlite3_result_double(context, value.real());
    } else if (value.is_text()) {
      sqlite3_result_text64(context, value.bytes().data(), value.bytes().size(),
                            value.holds_own_bytes() ? SQLITE_TRANSIENT : SQLITE_STATIC,
                            SQLITE_UTF8);
    } else if (value.has_bytes()) {
      sqlite3_result_blob64(context, value.bytes().data(), value.bytes().size(), SQLITE_STATIC);
    }
  });
}

int GiveRowid(sqlite3_vtab_cursor* base, sqlite3_int64* rowid) {
  return WithCursor(base, [&](VirtualCursor& cursor) { *rowid = cursor.Rowid(); });
}

// With this, a write gets as far as the Guard, which says why it is refused.
int RefuseUpdate(sqlite3_vtab* /*table*/, int /*count*/, sqlite3_value** /*values*/,
                 sqlite3_int64* /*rowid*/) {
  return SQLITE_READONLY;
}

constexpr sqlite3_module kModule = {.iVersion = 1,
                                    .xCreate = CreateTable,
                                    .xConnect = ConnectTable,
                                    .xBestIndex = BestIndex,
                                    .xDisconnect = DisconnectTable,
                                    .xDestroy = DisconnectTable,
                                    .xOpen = OpenCursor,
                                    .xClose = CloseCursor,
                                    .xFilter = StartCursor,
                                    .xNext = AdvanceCursor,
                                    .xEof = HasEnded,
                                    .xColumn = GiveColumn,
                                    .xRowid = GiveRowid,
                                    .xUpdate = RefuseUpdate};

}  // namespace

void VirtualTables::CreateIn(SqliteDatabase& database) {
  database.Check(sqlite3_create_module(database.handle(), "segments", &kModule, this));
  for (const TableSchema& table : schema.tables) {
    database.Execute(fmt::format("CREATE VIRTUAL TABLE {} USING segments", QuoteName(table.name)));
  }
}

std::string AsOrdinaryTable(std::string_view detail) {
  constexpr std::string_view kScan = "SCAN";
  const size_t mark = detail.find(" VIRTUAL TABLE INDEX ");
  if (!detail.starts_with(kScan) || mark == std::string_view::npos) return std::string(detail);
  const std::string_view description = detail.substr(detail.find(':', mark) + 1);
  return fmt::format("{}{}{}", description.find("?)") == std::string_view::npos ? kScan : "SEARCH",
                     detail.substr(kScan.size(), mark - kScan.size()), description);
}

}  // namespace colonnade::tablespace
