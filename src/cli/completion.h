#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace colonnade {

class Warehouse;
class WideTable;

// The command in hand when Tab is pressed.
struct Typed {
  // The whole word before the one at the cursor, in lower case.
  std::string PreviousWord() const;
  // Whether `name` stands anywhere in the command as a whole word, in any case.
  bool Mentions(std::string_view name) const;

  std::string before;  // Up to the cursor, with the command's earlier lines.
  std::string after;
};

// What may be written at the cursor. The editor picks out those that continue what is typed.
struct Vocabulary {
  // Adds words that are separated by spaces.
  void AddKeywords(std::string_view words);
  // Adds each family, and as `family:qualifier` the columns of the table's first rows.
  void AddColumnsOf(const WideTable& table);
  // Adds a database's wide tables, and the columns of those that are mentioned.
  void AddWideTables(const Warehouse& warehouse, const std::string& database, const Typed& typed);

  std::vector<std::string> keywords;  // Written in the case in which they were begun.
  std::vector<std::string> names;     // Written as they are here.
};

struct Completion {
  // The text that takes the place of so many bytes before the cursor.
  size_t replaced_bytes = 0;
  std::string text;
  // Every match, sorted.
  std::vector<std::string> matches;
};

// Extends the end of `before` as far as all its matches agree.
Completion Complete(std::string_view before, const Vocabulary& vocabulary);

}  // namespace colonnade
