#include "hql/statements/help.h"

#include <algorithm>
#include <array>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "hql/parse/fault.h"

namespace colonnade::hql {
namespace {

struct Topic {
  std::string_view name;
  std::string_view summary;
  std::string_view syntax;
};

constexpr std::string_view kCommands = R"(
Interpreter Commands
--------------------
?          (\?) The same as `help`.
clear      (\c) Discard the unfinished statement.
exit [n]   (\q) Leave, with status n.
print      (\p) Show the unfinished statement.
quit       (\q) Leave.
source <f> (.)  Run the statements in file <f>.
system     (\!) Run a command of the operating system.

HQL Statements
--------------
)";

constexpr std::string_view kClosing = R"(
A statement ends with ';'. Type 'help <statement>' for its syntax.

)";

constexpr std::array<Topic, 21> kTopics = {{
    {"ALTER TABLE", "Adds, drops, changes or renames column families",
     R"(ALTER TABLE t change ...
ALTER TABLE t WITH 'schema.xml'

change:
  ADD (definition, ...)       As in CREATE TABLE
  MODIFY (definition, ...)    Replaces the options
  DROP (family, ...)
  DROP [VALUE | QUALIFIER] INDEX (family, ...)
  RENAME COLUMN FAMILY (old, new))"},
    {"COMPACT", "Frees the space of deleted and expired cells",
     "COMPACT [TYPE=MINOR|MAJOR|MERGING|GC] {TABLE t | RANGES ALL}"},
    {"CREATE NAMESPACE", "Makes a namespace", "CREATE NAMESPACE 'path' [IF NOT EXISTS]"},
    {"CREATE TABLE", "Makes a table", R"(CREATE TABLE t (definition, ...) [option ...]
CREATE TABLE t LIKE u
CREATE TABLE t WITH 'schema.xml'

definition:
  family [family option ...]
  [QUALIFIER] INDEX family
  ACCESS GROUP g (family, ...) [option ...]

family option:
  MAX_VERSIONS n
  TTL n [SECONDS | MINUTES | HOURS | DAYS | WEEKS | MONTHS]
  TIME_ORDER {ASC | DESC}
  COUNTER

option: a family option, as a default, or one of these, which change nothing:
  BLOCKSIZE n, BLOOMFILTER "text", COMPRESSOR "text", GROUP_COMMIT_INTERVAL ms,
  IN_MEMORY, REPLICATION n)"},
    {"DELETE", "Removes a row, or some of its cells",
     R"(DELETE {* | column, ...} FROM t WHERE ROW = 'row'
  [TIMESTAMP 'time' | VERSION 'time']

Removes the cells at or before the time, which by default is now.
VERSION removes only the cell at that time.)"},
    {"DESCRIBE TABLE", "Prints a table's schema as XML", "DESCRIBE TABLE [WITH IDS] t"},
    {"DROP NAMESPACE", "Removes an empty namespace", "DROP NAMESPACE [IF EXISTS] 'path'"},
    {"DROP TABLE", "Removes a table and its cells", "DROP TABLE [IF EXISTS] t"},
    {"DUMP TABLE", "Prints cells in the form that LOAD restores",
     R"(DUMP TABLE t [COLUMNS column, ...] [WHERE predicate AND ...] [option ...]

Predicates and options are those of SELECT, and NO_TIMESTAMPS.)"},
    {"EXISTS TABLE", "Prints true or false", "EXISTS TABLE t"},
    {"GET LISTING", "Lists tables and namespaces", "GET LISTING"},
    {"INSERT", "Writes cells", R"(INSERT INTO t VALUES (['time',] 'row', 'column', 'value'), ...

A time is 'YYYY-MM-DD[ HH:MM[:SS[.fraction]]]', in the local zone.
A column is 'family' or 'family:qualifier'. GUID() makes a row key or a value.)"},
    {"LOAD DATA INFILE", "Loads a tab-separated file",
     R"(LOAD DATA INFILE [option ...] "file" INTO {TABLE t | FILE "out"}

The file may be gzipped, and "-" is the rest of standard input. A first line
such as `#key  a  b:c` names the fields of one row a line. Without it, a line
is one cell: [timestamp,] row, column, value.

option:
  ROW_KEY_COLUMN=field[+field...]   "%09field" pads one
  TIMESTAMP_COLUMN=field
  HEADER_FILE="file"
  ROW_UNIQUIFY_CHARS=n
  DUPLICATE_KEY_COLUMNS
  IGNORE_UNKNOWN_COLUMNS
  SINGLE_CELL_FORMAT
  FS='c'
  NO_ESCAPE)"},
    {"PAUSE", "Waits", "PAUSE seconds"},
    {"REBUILD INDICES", "Makes a table's indexes again", "REBUILD [VALUE | QUALIFIER] INDICES t"},
    {"RENAME TABLE", "Renames or moves a table", "RENAME TABLE t TO u"},
    {"SELECT", "Prints cells",
     R"(SELECT {* | column, ...} FROM t [WHERE predicate AND ...] [option ...]

column:
  family, family:qualifier, family:^prefix or family:/regexp/

predicate, where op is one of = < <= > >=:
  ['row' op] ROW op 'row'
  ['row','column' op] CELL op 'row','column'
  ROW =^ 'prefix'
  CELL =^ 'row','family:prefix'
  (range OR range ...)
  ['time' op] TIMESTAMP op 'time'
  {ROW | VALUE} REGEXP 'regexp'
  test [{AND | OR} test ...]

test, which picks rows if the family has an index, and otherwise cells:
  column = 'value', column =^ 'prefix', column =~ /regexp/ or EXISTS(column)

option:
  MAX_VERSIONS n, LIMIT n, OFFSET n
  CELL_LIMIT n, CELL_OFFSET n, CELL_LIMIT_PER_FAMILY n
  DISPLAY_TIMESTAMPS, DISPLAY_REVISIONS, KEYS_ONLY, RETURN_DELETES
  SCAN_AND_FILTER_ROWS
  INTO FILE 'file[.gz]', FS='c', NO_ESCAPE)"},
    {"SHOW CREATE TABLE", "Prints the statement that makes a table", "SHOW CREATE TABLE t"},
    {"SHOW TABLES", "Lists tables", "SHOW TABLES"},
    {"SHUTDOWN", "Leaves, and stops the server if there is one", "SHUTDOWN"},
    {"USE", "Sets the current namespace", "USE 'path'"},
}};

}  // namespace

std::string Help(std::string_view topic) {
  const std::string words =
      absl::StrJoin(absl::StrSplit(topic, absl::ByAnyChar(" \t"), absl::SkipEmpty()), " ");
  std::string text;
  for (const auto& [name, summary, syntax] : kTopics) {
    if (words.empty()) {
      text += fmt::format("{:.<20} {}\n", fmt::format("{} ", name), summary);
    } else if (absl::StartsWithIgnoreCase(name, words)) {
      text += fmt::format("\n{}: {}.\n\n{}\n", name, summary, syntax);
    }
  }
  if (text.empty()) Refuse(Fault::kBadCommand, "No statement is called '{}'. Type `help`", topic);
  return words.empty() ? fmt::format("{}{}{}", kCommands, text, kClosing) : text + '\n';
}

std::string Keywords() {
  std::set<std::string> keywords = {"clear", "exit", "help", "print", "quit", "source", "system"};
  const absl::ByAnyChar between_words(" \n,.:='\"()[]{}|");
  for (const Topic& topic : kTopics) {
    for (const std::string_view word : absl::StrSplit(topic.syntax, between_words)) {
      const auto is_capital = [](char byte) { return absl::ascii_isupper(byte) || byte == '_'; };
      // Two of a kind, such as MM, stand for digits.
      if (word.size() > 1 && word[0] != word[1] && std::ranges::all_of(word, is_capital)) {
        keywords.insert(absl::AsciiStrToLower(word));
      }
    }
  }
  return absl::StrJoin(keywords, " ");
}

}  // namespace colonnade::hql
