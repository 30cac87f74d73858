#pragma once

// The tables that the clients race on. Each has the rows r0 to r3, with the columns v, w and c.

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "colonnade/database.h"

namespace colonnade::races {

inline constexpr size_t kRowsInTable = 4;
inline constexpr size_t kWideTables = 2;
// The wide tables, which are mapped under their own names, and then the managed ones.
inline constexpr std::array<std::string_view, 4> kTables = {"steady", "switched", "first_managed",
                                                            "second_managed"};

// In a wide table each is a family in its own access group, and c is a counter.
enum Column : size_t { kV, kW, kC };  // NOLINT(performance-enum-size)
inline constexpr std::array<std::string_view, 3> kColumns = {"v", "w", "c"};
inline constexpr std::string_view kQualifier = "q";
// Rows from this key on, and the family `pad`, only add bulk.
inline constexpr std::string_view kFirstFillerKey = "z";

void CreateArena(Database& database);

// A statement that maps the columns k, v, w and c of a wide table.
std::string MappingOf(std::string_view wide_table, std::string_view name);

// The errors by which a request may be refused, unchanged, because of a change that it raced.
bool IsDisabled(const Error& error);
bool HasVanished(const Error& error);

}  // namespace colonnade::races
