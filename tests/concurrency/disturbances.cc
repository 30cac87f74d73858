#include "concurrency/disturbances.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <chrono>
#include <random>
#include <thread>

#include "concurrency/arena.h"

namespace colonnade::races {
namespace {

// So that the clients meet each state, and not only the changes.
void Pause() { std::this_thread::sleep_for(std::chrono::milliseconds(3)); }

class Administrator {
 public:
  Administrator(Database& database, Workbench& workbench)
      : session_(database.NewSession()), shell_(workbench.OpenHBase({})) {}

  void Sql(const std::string& statement) {
    session_->Execute(statement);
    Ran();
  }

  // In `script`, `t` names the table.
  void Shell(std::string_view table, std::string_view script) {
    hbase::Lexer lexer;
    lexer.Feed(fmt::format("t = '{}'\n{}\n", table, script));
    const auto ignore = [](std::string_view /*text*/) {};
    shell_->Run(lexer.Next().value(), {ignore, ignore});
    while (const auto command = lexer.Next()) {
      shell_->Run(*command, {ignore, ignore});
      Ran();
    }
  }

  size_t commands() const { return commands_; }

 private:
  void Ran() {
    ++commands_;
    Pause();
  }

  const std::unique_ptr<Session> session_;
  const std::unique_ptr<HBaseShell> shell_;
  size_t commands_ = 0;
};

}  // namespace

size_t ChangeDefinitions(Database& database, Workbench& workbench, uint64_t seed,
                         const std::stop_token& stop) {
  // A table has room for 255 families, counting dropped ones.
  constexpr size_t kMostAddedFamilies = 240;
  Administrator admin(database, workbench);
  std::mt19937_64 random(seed);
  for (size_t round = 0; round == 0 || !stop.stop_requested(); ++round) {
    const auto any_wide = [&] { return kTables[random() % kWideTables]; };
    admin.Sql(MappingOf(kTables[0], "passing"));
    if (round < kMostAddedFamilies) {
      admin.Shell(any_wide(), "alter t, {NAME => 'extra'}; alter t, 'delete' => 'extra'");
    }
    admin.Shell("switched", "disable t; enable t");
    admin.Shell(any_wide(), "major_compact t");
    admin.Shell(any_wide(),
                "alter t, {NAME => 'v', VERSIONS => 3}; alter t, {NAME => 'v', VERSIONS => 1}");
    admin.Sql("DROP TABLE passing");
    admin.Shell(any_wide(), "snapshot t, 'copy'; delete_snapshot 'copy'");
    admin.Sql(fmt::format("ALTER TABLE {} COMPACT 'major'", kTables[kWideTables + round % 2]));
  }
  return admin.commands();
}

size_t ReplaceOtherTables(Database& database, const std::stop_token& stop) {
  const auto session = database.NewSession();
  size_t commands = 0;
  while (commands == 0 || !stop.stop_requested()) {
    for (const char* statement : {
             "CREATE TABLE other_managed (k string, n int)",
             ("CREATE TABLE other_wide (k string, n int) "
              "STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler' "
              "WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:n')"),
             "TRUNCATE TABLE other_managed",
             "TRUNCATE TABLE other_wide",
             "DROP TABLE other_managed",
             "DROP TABLE other_wide",
         }) {
      session->Execute(statement);
      ++commands;
      Pause();
    }
  }
  return commands;
}

size_t UseOtherTables(Database& database, uint64_t seed, const std::stop_token& stop) {
  const auto session = database.NewSession();
  std::mt19937_64 random(seed);
  size_t commands = 0;
  for (; !stop.stop_requested(); ++commands) {
    const char* table = random() % 2 == 0 ? "other_managed" : "other_wide";
    try {
      session->Execute(fmt::format("INSERT INTO {} VALUES ('a', 1), ('b', -1)", table));
      session->Execute(fmt::format("UPDATE {} SET n = n + if(k = 'a', 1, -1)", table));
      const auto sum = session->Execute(fmt::format("SELECT sum(n) FROM {}", table));
      EXPECT_TRUE(sum->Next());
      EXPECT_EQ(sum->Integer(0).value_or(0), 0) << table;
    } catch (const Error& error) {
      if (!HasVanished(error) && !IsDisabled(error)) throw;
      Pause();
    }
  }
  return commands;
}

}  // namespace colonnade::races
