#include "sql/parse/splitter.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace colonnade {
namespace {

using testing::ElementsAre;

std::vector<std::string> Split(std::string_view script, size_t piece) {
  StatementSplitter splitter;
  for (size_t at = 0; at < script.size(); at += piece) splitter.Feed(script.substr(at, piece));
  splitter.Finish();
  std::vector<std::string> found;
  while (const auto next = splitter.Next()) {
    found.push_back(fmt::format("{}:{} {}", next->origin.line, next->origin.column, next->text));
  }
  return found;
}

TEST(Splitter, CutsOnlyAtBareSemicolonsWhateverThePieces) {
  const std::string_view script =
      "-- it's a comment;\n"
      "SELECT 'é;\\';', \"a;\", `b;\\`; ;/* ; **/ x -- ;\n"
      "- 1/2;-1-";
  for (size_t piece = 1; piece <= script.size(); ++piece) {
    EXPECT_THAT(Split(script, piece), ElementsAre("2:1 SELECT 'é;\\';', \"a;\", `b;\\`",
                                                  "2:40 x -- ;\n- 1/2", "3:7 -1-"));
  }
}

TEST(Splitter, HandsOnACommentThatNeverEnds) {
  EXPECT_THAT(Split("a; /* b; c;", 100), ElementsAre("1:1 a", "1:4 /*"));
  EXPECT_THAT(Split("a; -- b", 100), ElementsAre("1:1 a"));
}

TEST(Splitter, KnowsWhenMoreIsNeeded) {
  StatementSplitter splitter;
  for (const auto& [line, unfinished] : {std::pair{"-- note\n", false},
                                         {"SELECT\n", true},
                                         {"';\n", true},
                                         {"'; \n", false},
                                         {"/*\n", true},
                                         {"*/\n", false}}) {
    splitter.Feed(line);
    EXPECT_EQ(splitter.unfinished(), unfinished) << line;
  }
}

}  // namespace
}  // namespace colonnade
