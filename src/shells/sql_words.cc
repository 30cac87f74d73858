#include <algorithm>

#include "absl/strings/ascii.h"
#include "base/readable.h"
#include "expr/functions.h"
#include "shells/words.h"

namespace colonnade {
namespace {

constexpr std::string_view kKeywords =
    "all and as asc between bigint binary boolean by cascade case cast char comment create cross "
    "data database databases date decimal delimited desc describe distinct double drop else end "
    "exists explain external false fields float format from full group having if in inner inpath "
    "insert int interval into is join left like limit load local not null on or order outer "
    "overwrite partition partitioned partitions right rlike row select serdeproperties set show "
    "smallint stored string table tables tblproperties terminated then timestamp tinyint true "
    "union use values varchar when where with";

}  // namespace

std::string_view SqlKeywords() { return kKeywords; }

Vocabulary SqlWords(const Warehouse& warehouse, const Access& access, const std::string& database,
                    const Typed& typed) {
  const std::string previous = typed.PreviousWord();
  const std::vector<std::string> databases = Readable(warehouse.ListDatabases(), access);
  if (previous == "use") return {.names = databases};

  Vocabulary vocabulary;
  std::vector<TableName> own;
  std::vector<TableName> mentioned;
  for (const std::string& other : databases) {
    if (other != database && !typed.Mentions(other)) {
      vocabulary.names.push_back(other + ".");
      continue;
    }
    for (const std::string& table : warehouse.ListTables(other)) {
      vocabulary.names.push_back(other == database ? table : fmt::format("{}.{}", other, table));
      if (other == database) own.push_back({other, table});
      if (typed.Mentions(table)) mentioned.push_back({other, table});
    }
  }
  if (previous == "from" || previous == "join") return vocabulary;

  vocabulary.AddKeywords(kKeywords);
  for (const FunctionSummary& function : ListFunctions()) {
    if (absl::ascii_isalpha(function.name.front())) vocabulary.AddKeywords(function.name);
  }
  for (const TableName& name : mentioned.empty() ? own : mentioned) {
    if (const auto table = warehouse.FindTable(name)) {
      std::ranges::transform(table->columns, std::back_inserter(vocabulary.names),
                             &SqlColumn::name);
    }
  }
  return vocabulary;
}

}  // namespace colonnade
