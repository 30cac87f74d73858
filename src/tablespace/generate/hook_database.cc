#include "tablespace/generate/hook_database.h"

#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <utility>

#include "sql/parse/names.h"
#include "tablespace/generate/error_context.h"
#include "tablespace/sqlite/staging.h"

namespace colonnade::tablespace::generate {
namespace {

constexpr int kStepsBetweenCancelChecks = 10'000;

constexpr auto kTuningPragmas = std::to_array<std::string_view>(
    {"auto_vacuum", "cache_size", "cache_spill", "count_changes", "default_cache_size", "encoding",
     "hard_heap_limit", "journal_mode", "locking_mode", "max_page_count", "mmap_size", "optimize",
     "page_size", "soft_heap_limit", "synchronous", "temp_store", "temp_store_directory",
     "threads"});

std::set<std::string> TableNames(const SqliteDatabase& database) {
  std::set<std::string> names;
  SqliteStatement list(database,
                       "SELECT name FROM sqlite_master WHERE type = 'table' UNION "
                       "SELECT name FROM sqlite_temp_master WHERE type = 'table'");
  while (list.Step()) {
    if (!list.Text(0).starts_with("sqlite_")) names.insert(LowerName(list.Text(0)));
  }
  return names;
}

class Rehearser {
 public:
  // While SQLite counts changes, it reports the reads of INSERT ... SELECT * too.
  Rehearser(const std::vector<TablePlan>& tables, const CancelToken& cancel)
      : tables_(tables), database_(":memory:", "PRAGMA count_changes = ON", cancel) {
    for (const TablePlan& table : tables) {
      if (!table.descriptor->replicated) differing_.insert(LowerName(table.descriptor->name));
    }
  }

  void Run(const std::vector<BuildScript::Step>& steps, bool inserts_rows) {
    for (const BuildScript::Step& step : steps) {
      Within(step.place, [&] {
        for (std::string_view sql = step.sql; !sql.empty();) {
          sql.remove_prefix(RunFirst(sql, inserts_rows));
        }
      });
    }
  }

  Rehearsal Finish() {
    SqliteStatement unique(database_.sqlite(),
                           "SELECT 1 FROM sqlite_master AS m, pragma_index_list(m.name) AS i "
                           "WHERE m.type = 'table' AND i.\"unique\"");
    Rehearsal rehearsal{needs_staging_ || unique.Step(), ReadSchema(database_.sqlite())};
    for (TableSchema& table : rehearsal.schema.tables) {
      table.replicated = !differing_.contains(LowerName(table.name));
    }
    for (const TablePlan& plan : tables_) {
      if (const auto table = rehearsal.schema.FindTable(plan.descriptor->name)) {
        AddInsertionOrder(plan, rehearsal.schema.tables[*table]);
      }
    }
    return rehearsal;
  }

 private:
  // Hooks may have moved or dropped the columns.
  static void AddInsertionOrder(const TablePlan& plan, TableSchema& table) {
    IndexSchema index;
    for (const KeyColumn& key : plan.order) {
      const std::optional<uint32_t> column = table.FindColumn(plan.columns[key.column].name);
      if (!column) break;
      index.key.push_back({.column = *column, .descending = key.descending});
    }
    if (!index.key.empty()) table.indexes.push_back(std::move(index));
  }

  // Returns the length of the first statement.
  size_t RunFirst(std::string_view sql, bool inserts_rows) {
    database_.TakeEffects();
    SqliteStatement statement(database_.sqlite(), sql);
    HookDatabase::Effects effects = database_.TakeEffects();
    if (statement.handle() == nullptr) return sql.size();
    // The script's own INSERT writes one table, unless it fires a trigger.
    if (inserts_rows ? effects.through_trigger : !effects.written.empty()) needs_staging_ = true;
    // A change of rows is not run: with none, it might break a constraint that real ones keep.
    if (effects.defines || effects.written.empty()) {
      while (statement.Step()) {
      }
    }
    const auto differs = [&](const std::string& table) { return differing_.contains(table); };
    const bool spreads =
        std::ranges::any_of(effects.read, differs) || std::ranges::any_of(effects.written, differs);
    if (effects.defines) {
      const std::set<std::string> before = std::exchange(known_, TableNames(database_.sqlite()));
      for (const std::string& table : known_) {
        if (!before.contains(table)) effects.written.insert(table);
      }
    }
    if (spreads) differing_.merge(effects.written);
    return statement.length();
  }

  const std::vector<TablePlan>& tables_;
  HookDatabase database_;
  std::set<std::string> known_;
  // The tables whose rows differ between partitions, and all that are written from them.
  std::set<std::string> differing_;
  bool needs_staging_ = false;
};

}  // namespace

HookDatabase::HookDatabase(const std::string& path, const std::string& setup,
                           const CancelToken& cancel)
    : cancel_(cancel), database_(path) {
  database_.Execute(setup);
  // VACUUM attaches a database without a name. No other may be attached.
  sqlite3_limit(database_.handle(), SQLITE_LIMIT_ATTACHED, 1);
  const auto authorise = [](void* self, int action, const char* first, const char* second,
                            const char* /*database*/, const char* trigger) {
    if (action == SQLITE_ATTACH)
      return first != nullptr && *first == '\0' ? SQLITE_OK : SQLITE_DENY;
    auto& database = *static_cast<HookDatabase*>(self);
    if (trigger != nullptr) database.effects_.through_trigger = true;
    return database.Authorise(action, first != nullptr ? first : "",
                              second != nullptr ? second : "");
  };
  sqlite3_set_authorizer(database_.handle(), authorise, this);
  const auto is_cancelled = [](void* self) {
    return static_cast<HookDatabase*>(self)->cancel_.cancelled() ? 1 : 0;
  };
  sqlite3_progress_handler(database_.handle(), kStepsBetweenCancelChecks, is_cancelled, this);
}

HookDatabase::Effects HookDatabase::TakeEffects() { return std::exchange(effects_, {}); }

int HookDatabase::Authorise(int action, std::string_view first, std::string_view second) {
  const std::string name = LowerName(action == SQLITE_ALTER_TABLE ? second : first);
  switch (action) {
    case SQLITE_ANALYZE:
      return SQLITE_IGNORE;
    case SQLITE_PRAGMA:
      return std::ranges::count(kTuningPragmas, name) > 0 ? SQLITE_IGNORE : SQLITE_OK;
    case SQLITE_READ:
      effects_.read.insert(name);
      break;
    case SQLITE_INSERT:
    case SQLITE_UPDATE:
    case SQLITE_DELETE:
    case SQLITE_ALTER_TABLE:
      if (name.starts_with("sqlite_")) {
        effects_.defines = true;
      } else {
        effects_.written.insert(name);
      }
      break;
    default:
      break;
  }
  return SQLITE_OK;
}

Rehearsal Rehearse(const BuildScript& script, const std::vector<TablePlan>& tables,
                   const CancelToken& cancel) {
  Rehearser rehearser(tables, cancel);
  rehearser.Run(script.before_rows, /*inserts_rows=*/false);
  rehearser.Run(script.inserts, /*inserts_rows=*/true);
  rehearser.Run(script.after_rows, /*inserts_rows=*/false);
  Rehearsal rehearsal = rehearser.Finish();
  // A hook has made a table of its own.
  if (rehearsal.schema.tables.size() != tables.size()) rehearsal.needs_staging = true;
  return rehearsal;
}

}  // namespace colonnade::tablespace::generate
