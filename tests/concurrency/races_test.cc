// Many clients at once, in this process and through a server, while definitions change.

#include <gtest/gtest.h>
#include <unistd.h>

#include <future>
#include <iostream>
#include <set>

#include "absl/cleanup/cleanup.h"
#include "api/test_server.h"
#include "concurrency/arena.h"
#include "concurrency/client.h"
#include "concurrency/disturbances.h"
#include "remote/shells/remote_workbench.h"
#include "support/long_run.h"
#include "support/temp_dir.h"

namespace colonnade::races {
namespace {

constexpr size_t kClients = 8;
// A deadlock then ends the program, which would otherwise wait for ever.
constexpr unsigned kSecondsForARound = 1200;

struct Outcome {
  History history;
  size_t other_commands = 0;
};

Outcome Race(const std::string& place, uint64_t seed, size_t requests) {
  const remote::OpenedLocation location = remote::OpenLocation(place, {.threads = 4});
  const std::shared_ptr<Database> database = remote::DatabaseAt(location);
  const std::unique_ptr<Workbench> workbench = remote::WorkbenchAt(location);
  CreateArena(*database);

  const auto start = [](auto work) { return std::async(std::launch::async, std::move(work)); };
  std::stop_source stopper;
  const std::stop_token stop = stopper.get_token();
  std::vector<std::future<size_t>> others;
  others.push_back(start([&] { return ChangeDefinitions(*database, *workbench, seed, stop); }));
  others.push_back(start([&] { return ReplaceOtherTables(*database, stop); }));
  others.push_back(start([&] { return UseOtherTables(*database, seed, stop); }));
  std::vector<std::future<std::vector<Step>>> clients;
  for (size_t i = 0; i < kClients; ++i) {
    clients.push_back(start([&, i] { return RunClient(*database, i, seed, requests); }));
  }
  for (const auto& client : clients) client.wait();
  stopper.request_stop();

  Outcome outcome;
  for (auto& other : others) outcome.other_commands += other.get();
  for (auto& client : clients) outcome.history.push_back(client.get());
  outcome.history.push_back({ReadEverything(*database)});
  return outcome;
}

void CheckRounds(bool through_server) {
  const size_t rounds = IsLongRun() ? 20 : 1;
  const size_t requests = IsLongRun() ? 1000 : 300;
  const absl::Cleanup disarm = [] { ::alarm(0); };
  size_t steps = 0;
  size_t other_commands = 0;
  std::set<std::string> kinds;
  for (uint64_t seed = TestSeed(); seed < TestSeed() + rounds; ++seed) {
    SCOPED_TRACE(fmt::format("COLONNADE_SEED={}", seed));
    ::alarm(kSecondsForARound);
    const TempDir folder;
    std::optional<TestServer> server;
    if (through_server) server.emplace(folder.path());
    const Outcome outcome = Race(server ? server->url() : folder.path().string(), seed, requests);
    ASSERT_EQ(FindViolation(outcome.history).value_or(""), "");
    other_commands += outcome.other_commands;
    for (size_t i = 0; i < kClients; ++i) {
      steps += outcome.history[i].size();
      for (const Step& step : outcome.history[i]) {
        kinds.insert(step.name.substr(0, step.name.find(':')));
      }
    }
  }
  EXPECT_EQ(kinds.size(), KindsOfRequest());
  std::cout << fmt::format("Checked {} requests, which {} other commands raced\n", steps,
                           other_commands);
}

TEST(Races, HistoriesInOneProcessAreLinearizable) { CheckRounds(/*through_server=*/false); }

TEST(Races, HistoriesThroughAServerAreLinearizable) { CheckRounds(/*through_server=*/true); }

// Nothing would ever trim that log.
TEST(Races, AQueryOfADroppedMappingRestartsNoChangeLog) {
  const TempDir folder;
  const auto instance = std::make_shared<Instance>(folder.path());
  const std::shared_ptr<Database> database = remote::DatabaseAt(instance);
  const auto table = database->CreateTable("t", {{{"v"}, {"w"}, {"c"}}});
  const auto wide = instance->warehouse().FindWideTable({"default", "t"});
  const auto session = database->NewSession();
  for (size_t round = 0; round < (IsLongRun() ? 3000 : 100); ++round) {
    session->Execute(MappingOf("t", "passing"));
    std::vector<std::jthread> readers(kClients);
    for (std::jthread& reader : readers) {
      reader = std::jthread([&] {
        try {
          for (const auto own = database->NewSession();;) own->Execute("SELECT v FROM passing");
        } catch (const Error& error) {
          EXPECT_TRUE(HasVanished(error)) << error.what();
        }
      });
    }
    table->Put("r", "v", "q", "1");
    session->Execute("DROP TABLE passing");
    readers.clear();
    const auto now = wide->TakeSnapshot();
    ASSERT_EQ(wide->ChangedRows(now->position(), *now), nullptr) << "in round " << round;
  }
}

}  // namespace
}  // namespace colonnade::races
