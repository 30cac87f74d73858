#include "load/source_files.h"

#include <gmock/gmock.h>

#include <random>

#include "absl/strings/str_replace.h"
#include "load/chunk_reader.h"
#include "load_fixture.h"

namespace colonnade {
namespace {

using testing::HasSubstr;

class SourceFilesTest : public LoadFixture {
 protected:
  std::vector<TextRow> Read(const std::string& bytes, const FileOptions& options = {}) {
    RowCollector collector;
    SourceFiles(std::vector{Write("in", bytes)}, options, context_)
        .Read("",
              [&](Records& records, uint64_t order) { collector.Append(records.fields, order); });
    return collector.rows();
  }
};

// Each alphabet makes chunks end differently: among stray quotes, doubled ones, or none.
TEST_F(SourceFilesTest, RandomCsvReadsBackAcrossChunks) {
  std::mt19937 random(1);
  for (const std::string_view alphabet : {"abcdefgh", "ab\",\n\r", "\",\n", "abcdefghijklm\""}) {
    std::string bytes = "a,b,c\r\n";
    std::vector<TextRow> expected;
    while (bytes.size() < 900'000) {
      TextRow& row = expected.emplace_back();
      for (int column = 0; column < 3; ++column) {
        std::string text(random() % 5000 == 0 ? 300'000 : random() % 30, ' ');
        for (char& byte : text) byte = alphabet[random() % alphabet.size()];
        const bool quoted = text.starts_with('"') || text.find_first_of(",\r\n") != text.npos ||
                            (column == 0 && text.empty());
        bytes += quoted ? '"' + absl::StrReplaceAll(text, {{"\"", "\"\""}}) + '"' : text;
        bytes += column < 2 ? "," : random() % 2 == 0 ? "\n" : "\r\n";
        row.push_back(text.empty() && !quoted ? std::nullopt : std::optional(text));
      }
    }
    EXPECT_TRUE(Read(bytes) == expected) << alphabet;
  }
}

TEST_F(SourceFilesTest, NamesTheFirstBadLineOfMany) {
  std::string bytes = "a,b\n";
  for (int i = 0; i < 100'000; ++i) bytes += "\"1\n2\",3\n";
  for (int i = 0; i < 300'000; ++i) bytes += "1,2,3\n";
  EXPECT_THAT(ErrorOf([&] { Read(bytes); }), HasSubstr("line 200002: found 3 fields"));
}

TEST_F(SourceFilesTest, SkipsLinesPastAChunk) {
  std::string bytes;
  for (int i = 0; i < 100'000; ++i) bytes += "a \"title\n";
  EXPECT_EQ(Read(bytes + "a;b\n1;2", {.skip_lines = 100'000}), (std::vector<TextRow>{{"1", "2"}}));
}

TEST_F(SourceFilesTest, RefusesAnEndlessRecord) {
  const std::string filler(kMaxRecordBytes, 'x');
  EXPECT_THAT(ErrorOf([&] { Read("a\n1\n\"\n" + filler); }),
              HasSubstr("line 3: the line is longer than the limit of 32 MiB. Is a closing quote"));
}

TEST_F(SourceFilesTest, JsonKeepsTheTextOfItsValues) {
  EXPECT_EQ(Read(R"({"a": 1.10, "b": "x\n\u00e9\"", "c": {"d": [1, null]} }

                    {"b": "", "a": null, "c": 123456789012345678901234})"),
            (std::vector<TextRow>{{"1.10", "x\né\"", R"({"d": [1, null]})"},
                                  {std::nullopt, "", "123456789012345678901234"}}));
}

TEST_F(SourceFilesTest, RefusesMalformedJson) {
  for (const std::string line :
       {R"({"a": 01})", R"({"a": tru})", R"({"a": 1} {"a": 2})", R"({"a": [1 2]})", R"({"a": 1)",
        R"({"a": 1, "A": 2})", R"({"a": "\q"})", R"({"a" 1})", R"({"a": 1,})", "7"}) {
    EXPECT_THAT(ErrorOf([&] { Read("{\"a\": 1}\n" + line); }), HasSubstr("line 2: ")) << line;
  }
}

}  // namespace
}  // namespace colonnade
