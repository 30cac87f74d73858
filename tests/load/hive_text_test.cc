#include "load/hive_text.h"

#include <gmock/gmock.h>

#include "load_fixture.h"

namespace colonnade {
namespace {

using std::nullopt;
using testing::HasSubstr;
using Rows = std::vector<TextRow>;

class HiveTextTest : public LoadFixture {
 protected:
  Rows LoadPath(const std::filesystem::path& path, const std::vector<Value>& partition = {}) {
    RowCollector collector;
    report_ = LoadHiveFiles(path, table_, partition, collector, resources_, duck_, cancel_);
    return collector.rows();
  }
  Rows Load(const std::string& bytes) { return LoadPath(Write("in", bytes)); }

  SqlTable table_{.columns = {{"n", TypeId::kInt}, {"s", TypeId::kString}}};
  LoadReport report_;
};

TEST_F(HiveTextTest, NeverFailsOnAField) {
  EXPECT_EQ(Load("1\1a\1extra\r\n\\N\1\\N\n\1\nx\n\n9999999999\1\"q\""),
            (Rows{{"1", "a"},
                  {nullopt, nullopt},
                  {nullopt, ""},
                  {nullopt, nullopt},
                  {nullopt, nullopt},
                  {nullopt, "\"q\""}}));
  EXPECT_EQ(report_.rows, 6);
  EXPECT_EQ(report_.unparsed_fields, 2);
  EXPECT_THAT(report_.first_unparsed, HasSubstr("line 4, column n: 'x' is not a valid int"));
}

TEST_F(HiveTextTest, FollowsSerdeProperties) {
  table_.serde_properties = {
      {"field.delim", "44"}, {"escape.delim", "\\"}, {"serialization.null.format", "-"}};
  EXPECT_EQ(Load("1,a\\,b\n-,\\-\n3,c\\\\,d\n"),
            (Rows{{"1", "a,b"}, {nullopt, "-"}, {"3", "c\\"}}));
  table_.serde_properties["serialization.last.column.takes.rest"] = "true";
  EXPECT_EQ(Load("1,a,b\n"), (Rows{{"1", "a,b"}}));
}

TEST_F(HiveTextTest, ReadsOpenCsv) {
  table_.serde = "org.apache.hadoop.hive.serde2.OpenCSVSerde";
  EXPECT_EQ(Load("\"1\",\"a,\"\"b\\\"\"\n2,\"\"\n3\n4,\"open\n"),
            (Rows{{"1", "a,\"b\""}, {"2", ""}, {"3", nullopt}, {nullopt, nullopt}}));
}

TEST_F(HiveTextTest, SkipsTheHeaderAndFooterOfEachFileInAFolder) {
  table_.columns = {{"n", TypeId::kInt}, {"day", TypeId::kString}};
  table_.partition_columns = 1;
  table_.properties = {{"skip.header.line.count", "1"}, {"skip.footer.line.count", "2"}};
  Rows expected;
  for (const char* name : {"a", "b"}) {
    std::string bytes = "header\n";
    while (bytes.size() < 300'000) {
      expected.push_back({std::to_string(expected.size()), "monday"});
      bytes += *expected.back().front() + '\n';
    }
    Write(name, bytes + "total\nend");
  }
  Write("c", "header\n");
  Write("_SUCCESS", "a\nb\nc\nd\n");
  EXPECT_TRUE(LoadPath(folder_, {"monday"}) == expected);
  EXPECT_EQ(report_.unparsed_fields, 0);
}

TEST_F(HiveTextTest, RefusesOtherFormatsByName) {
  EXPECT_THAT(ErrorOf([&] { Load("1\r2\r"); }), HasSubstr("lone CR"));
  EXPECT_THAT(ErrorOf([&] { LoadPath(folder_ / "absent"); }), HasSubstr("No such file"));
  table_.serde = "org.apache.hadoop.hive.serde2.RegexSerDe";
  EXPECT_THAT(ErrorOf([&] { Load(""); }), HasSubstr("RegexSerDe"));
  table_.stored_as = "orc";
  EXPECT_THAT(ErrorOf([&] { Load(""); }), HasSubstr("orc"));
}

}  // namespace
}  // namespace colonnade
