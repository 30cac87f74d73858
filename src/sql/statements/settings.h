#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace colonnade {

class PinnedTables;
class TimeZone;

// What SET has set in one session. Names with `hivevar:` are variables. Hive's tuning settings are
// remembered, and have no effect.
class Settings {
 public:
  using Values = std::map<std::string, std::string, std::less<>>;

  // Throws kInvalid for a bad value, and kUnsupported for one that would need other answers.
  void Set(std::string_view name, const std::string& value);
  // Restores every setting. Variables stay.
  void Reset();

  // Returns nullptr if it is not set.
  const std::string* Find(std::string_view name) const;
  const Values& values() const { return values_; }

  // Whether it is set to `value`, in either case.
  bool Is(std::string_view name, std::string_view value) const;

  // Runs every query in DuckDB, and without pushing filters down, as a check on the kernels.
  bool force_duckdb() const { return Is("colonnade.engine", "duckdb"); }
  // What the session has read since it asked for repeatable reads, or nullptr.
  PinnedTables* pinned() const { return pinned_.get(); }
  // The most threads that a query may use, where 0 means all.
  size_t threads() const;
  const TimeZone& time_zone() const;
  bool group_by_position() const { return Is("hive.groupby.position.alias", "true"); }
  bool order_by_position() const { return !Is("hive.orderby.position.alias", "false"); }
  bool substitute_variables() const { return !Is("hive.variable.substitute", "false"); }

 private:
  static Values Defaults() {
    return {{"colonnade.engine", "auto"},
            {"colonnade.repeatable.read", "false"},
            {"colonnade.threads", "0"}};
  }

  Values values_ = Defaults();
  std::shared_ptr<PinnedTables> pinned_;
};

}  // namespace colonnade
