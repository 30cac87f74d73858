// What only a server can do to a program: go away, and set limits.

#include <gmock/gmock.h>

#include <optional>
#include <string>
#include <vector>

#include "api/test_server.h"
#include "colonnade/database.h"
#include "support/errors.h"
#include "support/temp_dir.h"

namespace colonnade {
namespace {

class Served : public testing::Test {
 protected:
  // Enough that a scan takes several pages.
  Served() {
    for (int i = 0; i < 20; ++i) table->Put(std::to_string(i), "f", "q", std::string(100'000, 'v'));
  }

  TempDir folder;
  std::optional<TestServer> server{std::in_place, folder.path(),
                                   "--max-message 1MiB --max-scanners 2 --max-sessions 2"};
  std::shared_ptr<Database> database = Database::Open(folder.path());
  std::shared_ptr<Table> table = database->CreateTable("t", {.families = {{"f"}}});
};

TEST_F(Served, TablesOutliveARestart) {
  Scanner scanner = table->Scan();
  const auto session = database->NewSession();
  EXPECT_EQ(table->Increment("n", "f", "q"), 1);
  server.emplace(folder.path());
  EXPECT_EQ(table->Increment("n", "f", "q"), 2);
  server.emplace(folder.path());
  EXPECT_EQ(table->Get("7").Value("f", "q")->size(), 100'000);

  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_EQ(ErrorOf([&] { session->Execute("SELECT 1"); }), ErrorCode::kIo);
    EXPECT_EQ(ErrorOf([&] {
                while (scanner.Next() != nullptr) {
                }
              }),
              ErrorCode::kIo);
  }
  server.reset();
  EXPECT_EQ(ErrorOf([&] { table->Get("7"); }), ErrorCode::kIo);
  // The socket that the killed server left is passed over.
  EXPECT_EQ(Database::Open(folder.path())->OpenTable("t")->Increment("n", "f", "q"), 3);
}

TEST_F(Served, MessagesHaveALimitAndStreamsHaveNone) {
  EXPECT_EQ(ErrorOf([&] { table->Put("big", "f", "q", std::string(2 << 20, 'v')); }),
            ErrorCode::kLimit);
  EXPECT_TRUE(table->Get("big").cells.empty());
  EXPECT_EQ(ErrorOf([&] { table->MultiGet(std::vector<std::string>(20, "7")); }),
            ErrorCode::kLimit);

  size_t bytes = 0;
  for (const Cell& cell : table->Scan()) bytes += cell.value.size();
  const auto session = database->NewSession();
  for (const auto rows = session->Execute("SELECT value FROM cells('t')"); rows->Next();) {
    bytes += rows->Text(0)->size();
  }
  EXPECT_EQ(bytes, 2 * 20 * 100'000);
  EXPECT_EQ(ErrorOf([&] { session->Execute("SELECT repeat('v', 600000)")->Next(); }),
            ErrorCode::kLimit);
}

TEST_F(Served, ScannersAndSessionsAreCountedAndGivenBack) {
  for (int round = 0; round < 3; ++round) {
    const Scanner scanners[] = {table->Scan(), table->Scan()};
    EXPECT_EQ(ErrorOf([&] { table->Scan(); }), ErrorCode::kLimit);
  }
  for (int round = 0; round < 3; ++round) {
    const std::unique_ptr<Session> sessions[] = {database->NewSession(), database->NewSession()};
    EXPECT_EQ(ErrorOf([&] { database->NewSession(); }), ErrorCode::kLimit);
  }
}

}  // namespace
}  // namespace colonnade
