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
#include "support/test_cluster.h"

namespace colonnade::races {
namespace {

constexpr size_t kClients = 8;
// A deadlock then ends the program, which would otherwise wait for ever.
constexpr unsigned kSecondsForARound = 1200;

struct Outcome {
  History history;
  size_t other_commands = 0;
};

// Each of `places` is opened, and the clients are spread over them.
Outcome Race(const std::vector<std::string>& places, uint64_t seed, size_t requests) {
  std::vector<remote::OpenedLocation> locations;
  std::vector<std::shared_ptr<Database>> nodes;
  for (const std::string& place : places) {
    locations.push_back(remote::OpenLocation(place, {.threads = 4}));
    nodes.push_back(remote::DatabaseAt(locations.back()));
  }
  const std::shared_ptr<Database> database = nodes.front();
  const std::unique_ptr<Workbench> workbench = remote::WorkbenchAt(locations.front());
  CreateArena(*database);

  const auto start = [](auto work) { return std::async(std::launch::async, std::move(work)); };
  std::stop_source stopper;
  const std::stop_token stop = stopper.get_token();
  std::vector<std::future<size_t>> others;
  others.push_back(start([&] { return ChangeDefinitions(*database, *workbench, seed, stop); }));
  others.push_back(start([&] { return ReplaceOtherTables(*nodes[1 % nodes.size()], stop); }));
  others.push_back(start([&] { return UseOtherTables(*nodes.back(), seed, stop); }));
  std::vector<std::future<std::vector<Step>>> clients;
  for (size_t i = 0; i < kClients; ++i) {
    clients.push_back(
        start([&, i] { return RunClient(*nodes[i % nodes.size()], i, seed, requests); }));
  }
  for (const auto& client : clients) client.wait();
  stopper.request_stop();

  Outcome outcome;
  for (auto& other : others) outcome.other_commands += other.get();
  for (auto& client : clients) outcome.history.push_back(client.get());
  outcome.history.push_back({ReadEverything(*database)});
  return outcome;
}

enum class Reach : uint8_t { kInProcess, kThroughServer, kThreeNodes };

void CheckRounds(Reach reach) {
  const size_t rounds = IsLongRun() ? 20 : 1;
  // Each takes a hundred times as long in a cluster.
  const size_t requests = (IsLongRun() ? 1000 : 300) / (reach == Reach::kThreeNodes ? 5 : 1);
  const absl::Cleanup disarm = [] { ::alarm(0); };
  size_t steps = 0;
  size_t other_commands = 0;
  std::set<std::string> kinds;
  for (uint64_t seed = TestSeed(); seed < TestSeed() + rounds; ++seed) {
    SCOPED_TRACE(fmt::format("COLONNADE_SEED={}", seed));
    ::alarm(kSecondsForARound);
    const TempDir folder;
    std::optional<TestServer> server;
    std::vector<std::string> places = {folder.path()};
    if (reach == Reach::kThroughServer) places = {server.emplace(folder.path()).url()};
    if (reach == Reach::kThreeNodes) places.assign(3, TestClusterUrl(folder).value());
    const Outcome outcome = Race(places, seed, requests);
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

TEST(Races, HistoriesInOneProcessAreLinearizable) { CheckRounds(Reach::kInProcess); }

TEST(Races, HistoriesThroughAServerAreLinearizable) { CheckRounds(Reach::kThroughServer); }

TEST(Races, HistoriesOverThreeNodesAreLinearizable) {
  if (!TestClusterUrl(TempDir())) GTEST_SKIP() << "tests/cluster runs this";
  CheckRounds(Reach::kThreeNodes);
}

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
