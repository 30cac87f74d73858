// The tables in docs/sql-functions.md are made from the table of functions. To make them again,
// run this test with COLONNADE_UPDATE_DOCS=1.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "expr/call.h"

namespace colonnade {
namespace {

constexpr std::string_view kGeneratedMark =
    "<!-- The rest is written by tests/expr/manual_test.cc. -->\n";

std::string TableCell(std::string_view text) {
  std::string cell;
  for (const char c : text) cell += c == '|' ? "\\|" : std::string(1, c);
  return cell;
}

std::string FunctionTables() {
  std::map<std::string_view, std::string> rows_by_group;
  for (const FunctionSummary& function : ListFunctions()) {
    const std::vector<std::string_view> names = SplitNames(function.names);
    if (function.name != names.front()) continue;
    std::string synonyms;
    for (size_t i = 1; i < names.size(); ++i) {
      synonyms += fmt::format("{}`{}`", i == 1 ? ". Also " : ", ", names[i]);
    }
    rows_by_group[function.group] +=
        fmt::format("| `{}` | {}{} |\n", TableCell(function.signature),
                    TableCell(function.description), TableCell(synonyms));
  }
  std::string tables;
  for (const auto& [group, rows] : rows_by_group) {
    tables += fmt::format("\n## {}\n\n| Call | Result |\n| --- | --- |\n{}", group, rows);
  }
  return tables;
}

TEST(Manual, ListsEveryFunction) {
  const auto path = std::filesystem::path(SOURCE_FOLDER) / "docs/sql-functions.md";
  std::stringstream page;
  page << std::ifstream(path).rdbuf();
  const size_t mark = page.str().find(kGeneratedMark);
  ASSERT_NE(mark, std::string::npos);
  const std::string current = page.str().substr(0, mark + kGeneratedMark.size()) + FunctionTables();
  if (std::getenv("COLONNADE_UPDATE_DOCS") != nullptr) {
    std::ofstream(path) << current;
  } else {
    EXPECT_EQ(page.str(), current) << "Run this test with COLONNADE_UPDATE_DOCS=1";
  }
}

}  // namespace
}  // namespace colonnade
