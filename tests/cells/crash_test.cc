#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <random>
#include <thread>

#include "cells/bulk_writer.h"
#include "cells/test_table.h"

namespace colonnade {
namespace {

constexpr int kWriters = 2;
constexpr int kBulkRows = 200;
constexpr const char* kFolderVariable = "COLONNADE_CRASH_TEST_FOLDER";
constexpr const char* kPipeVariable = "COLONNADE_CRASH_TEST_PIPE";

struct Ack {
  int writer;
  int round;
};

// Opens the table in `folder`, whose spaces are the first that a store gives out.
struct Opened {
  explicit Opened(const std::filesystem::path& folder)
      : resources(2, size_t{256} << 10, folder),
        store(OpenRocksStore(folder / "store", resources)) {
    TableSchema schema = {.families = {{.name = "f"}}};
    if (const std::vector<SpaceId> ids = store->ListSpaces(); !ids.empty()) {
      schema.dictionary_space = ids[0];
      schema.log_space = ids[1];
      schema.groups[0].chunk_space = ids[2];
      schema.groups[0].head_space = ids[3];
    }
    CreateSpaces(*store, schema);
    table = std::make_unique<WideTable>(*store, resources, schema);
    table->TrackChanges(true);
  }

  // How many rows each of the writer's rounds has.
  std::vector<int> RowsByRound(int writer) const {
    std::vector<int> rows;
    for (const ModelCell& cell :
         Drain(table->Scan({std::to_string(writer), std::to_string(writer + 1)}))) {
      rows.resize(std::max<size_t>(rows.size(), std::stoul(cell.value) + 1));
      ++rows[std::stoul(cell.value)];
    }
    return rows;
  }

  Resources resources;
  std::unique_ptr<Store> store;
  std::unique_ptr<WideTable> table;
};

// Every tenth round is a statement large enough to be committed as files.
int RowsIn(int round) { return round % 10 == 9 ? kBulkRows : 3; }

void WriteRound(WideTable& table, int writer, int round) {
  const std::string value = std::to_string(round);
  std::vector<RowMutation> rows(RowsIn(round));
  for (size_t i = 0; i < rows.size(); ++i) {
    rows[i].key = fmt::format("{} {} {}", writer, i, round);
    rows[i].Put("f", "round", value);
  }
  if (rows.size() < kBulkRows) {
    table.Apply(rows);
    return;
  }
  std::vector<std::string_view> keys;
  for (const RowMutation& row : rows) keys.push_back(row.key);
  const std::vector<std::string_view> values(keys.size(), value);
  const CancelToken cancel;
  BulkWriter bulk(table, std::vector<ColumnName>{{"f", "round"}}, cancel);
  bulk.Add({.keys = keys, .columns = {{values}}});
  bulk.Commit();
}

// The child of the test below. It is a new program, because RocksDB's threads do not survive a
// fork.
TEST(Crash, DISABLED_Writer) {
  const char* folder = std::getenv(kFolderVariable);
  const char* pipe = std::getenv(kPipeVariable);
  if (folder == nullptr || pipe == nullptr) GTEST_SKIP();
  const Opened db(folder);
  std::vector<std::jthread> writers;
  for (int writer = 0; writer < kWriters; ++writer) {
    writers.emplace_back([&, writer] {
      for (Ack ack = {writer, static_cast<int>(db.RowsByRound(writer).size())};; ++ack.round) {
        WriteRound(*db.table, writer, ack.round);
        if (write(std::stoi(pipe), &ack, sizeof(ack)) < 0) return;
      }
    });
  }
}

// Returns how many rounds of each writer were acknowledged, or 0 if none was this time.
std::vector<size_t> WriteUntilKilled(const std::filesystem::path& folder, std::mt19937& random) {
  int ends[2];
  EXPECT_EQ(pipe(ends), 0);
  setenv(kFolderVariable, folder.c_str(), 1);
  setenv(kPipeVariable, std::to_string(ends[1]).c_str(), 1);
  const pid_t child = fork();
  if (child == 0) {
    execl("/proc/self/exe", "writer", "--gtest_filter=Crash.DISABLED_Writer",
          "--gtest_also_run_disabled_tests", "--gtest_brief=1", nullptr);
    _exit(1);
  }
  close(ends[1]);
  std::vector<size_t> rounds(kWriters);
  auto acks_to_kill = 1 + random() % 40;
  for (Ack ack{}; read(ends[0], &ack, sizeof(ack)) == sizeof(ack);) {
    rounds[ack.writer] = ack.round + 1;
    if (--acks_to_kill != 0) continue;
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 3000));
    kill(child, SIGKILL);
  }
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
  return rounds;
}

TEST(Crash, KilledWritersLoseNoAcknowledgedWrite) {
  const TempDir folder;
  std::mt19937 random(1);
  Position position = Opened(folder.path()).store->TakeSnapshot()->position();
  std::set<std::string> known;
  for (int kills = 0; kills < 10; ++kills) {
    const std::vector<size_t> acknowledged = WriteUntilKilled(folder.path(), random);
    const Opened db(folder.path());
    for (int writer = 0; writer < kWriters; ++writer) {
      const std::vector<int> rows = db.RowsByRound(writer);
      ASSERT_GE(rows.size(), acknowledged[writer]);
      for (int round = 0; round < std::ssize(rows); ++round) ASSERT_EQ(rows[round], RowsIn(round));
    }
    std::set<std::string> added;
    for (const ModelCell& cell : Drain(db.table->Scan({}))) {
      if (known.insert(cell.row).second) added.insert(cell.row);
    }
    const auto snapshot = db.store->TakeSnapshot();
    if (const auto changes = db.table->ChangedRows(position, *snapshot)) {
      ASSERT_EQ(Drain(changes), added);
    }
    position = snapshot->position();
  }
}

}  // namespace
}  // namespace colonnade
