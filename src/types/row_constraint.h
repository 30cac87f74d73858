#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace colonnade {

// A rule that a table declares for its rows.
struct Constraint {
  // The numbers are stored in the catalog: add to the end only.
  enum class Kind : uint8_t { kNotNull, kDefault, kCheck, kPrimaryKey, kUnique, kForeignKey };

  bool operator==(const Constraint&) const = default;

  bool is_key() const { return kind >= Kind::kPrimaryKey; }

  Kind kind = Kind::kNotNull;
  std::string name;
  std::vector<std::string> columns;  // For a CHECK, those that it mentions.
  std::string expression;            // Of a DEFAULT or a CHECK, as it was written.
  bool enforced = true;              // A key never is.
  bool rely = true;
  // What a foreign key refers to.
  std::string parent_database;
  std::string parent_table;
  std::vector<std::string> parent_columns;
};

}  // namespace colonnade
