// A client that may name files only in some folders.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <fstream>

#include "database/test_database.h"
#include "support/errors.h"

namespace colonnade {
namespace {

namespace fs = std::filesystem;

class ConfinedClient : public testing::Test {
 protected:
  ConfinedClient() {
    for (const fs::path& folder : {inside_ / "t" / "p=1", outside_}) {
      fs::create_directories(folder);
      std::ofstream(folder / "000000_0") << "1\n";
    }
    Run("CREATE TABLE m (n int)");
    Run("CREATE EXTERNAL TABLE t (n int) PARTITIONED BY (p int) LOCATION 't'");
    Run("MSCK REPAIR TABLE t");
  }

  Lines Run(const std::string& sql) { return RowsOf(client_.Execute(sql)); }
  void ExpectDenied(std::initializer_list<std::string> statements) {
    for (const std::string& sql : statements) {
      EXPECT_EQ(ErrorOf([&] { Run(sql); }), ErrorCode::kDenied) << sql;
    }
    EXPECT_EQ(std::distance(fs::directory_iterator(outside_), fs::directory_iterator()), 1);
  }

  TempDir root_;
  const fs::path inside_ = fs::canonical(root_.path()) / "inside";
  const fs::path outside_ = root_.path() / "outside";
  TestDatabase db_;
  SqlSession client_{db_.database(), Access{.folders = {inside_}, .home = inside_}};
};

TEST_F(ConfinedClient, NamesNoPathOutside) {
  EXPECT_EQ(Run("SELECT * FROM t"), Lines{"1 | 1"});
  ExpectDenied({"CREATE EXTERNAL TABLE u (n int) LOCATION '../outside'",
                "ALTER TABLE t ADD PARTITION (p = 2) LOCATION '../../outside'",
                "LOAD DATA INPATH '../outside/0*' INTO TABLE m",
                "LOAD DATA LOCAL INPATH '../outside' INTO TABLE m",
                "INSERT OVERWRITE LOCAL DIRECTORY '../outside' SELECT 1"});
}

TEST_F(ConfinedClient, UsesNoTableThatTheOwnerPlacedOutside) {
  db_.Rows(fmt::format("CREATE EXTERNAL TABLE u (n int) LOCATION '{}'", outside_.string()));
  ExpectDenied({"SELECT * FROM u", "INSERT INTO u VALUES (1)"});
}

TEST_F(ConfinedClient, FollowsNoLinkOut) {
  fs::create_symlink(outside_ / "000000_0", inside_ / "t" / "p=1" / "link");
  fs::create_symlink(outside_, inside_ / "t" / "p=2");
  ExpectDenied({"SELECT * FROM t", "MSCK REPAIR TABLE t", "LOAD DATA INPATH 't/p=1' INTO TABLE m",
                "LOAD DATA INPATH 't/p=1/l*' INTO TABLE m",
                "INSERT OVERWRITE TABLE t PARTITION (p) VALUES (1, 2)"});
  EXPECT_EQ(db_.Rows("SELECT count(*) FROM t"), Lines{"2"});
}

}  // namespace
}  // namespace colonnade
