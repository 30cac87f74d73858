#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancel.h"
#include "tablespace/generate/build_script.h"
#include "tablespace/sqlite/database.h"

namespace colonnade::tablespace::generate {

// A SQLite database for a BuildScript. It ignores ANALYZE and the pragmas that only tune SQLite's
// own storage, and notes what statements touch. For one thread at a time.
class HookDatabase {
 public:
  // Tables go by their names in lower case.
  struct Effects {
    std::set<std::string> read;
    std::set<std::string> written;  // Altered and dropped ones too.
    bool defines = false;           // Whether it changes the schema.
    bool through_trigger = false;
  };

  // `setup` runs first, with its pragmas. `cancel` must outlive it.
  HookDatabase(const std::string& path, const std::string& setup, const CancelToken& cancel);
  HookDatabase(const HookDatabase&) = delete;
  HookDatabase& operator=(const HookDatabase&) = delete;

  SqliteDatabase& sqlite() { return database_; }
  // Those of the statements prepared since the last call, with the triggers that they fire.
  Effects TakeEffects();

 private:
  int Authorise(int action, std::string_view first, std::string_view second);

  const CancelToken& cancel_;
  Effects effects_;
  SqliteDatabase database_;
};

// What running a script on no rows shows.
struct Rehearsal {
  // Whether the rows must pass through SQLite, to be changed or checked.
  bool needs_staging = false;
  PartitionSchema schema;
};

// Throws kInvalid for a statement that does not compile, before any input has been read.
Rehearsal Rehearse(const BuildScript& script, const std::vector<TablePlan>& tables,
                   const CancelToken& cancel);

}  // namespace colonnade::tablespace::generate
