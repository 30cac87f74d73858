#pragma once

// The queries that are answered without SQLite:
//
//   SELECT [DISTINCT] term, ... FROM table [WHERE condition AND ...]
//   [GROUP BY column, ...] [ORDER BY term [DESC], ...] [LIMIT n [OFFSET n]]
//
// A term is a column, or its count, sum, total, avg, min or max. A condition compares a column with
// constants.

#include <absl/container/inlined_vector.h>

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tablespace/query/query.h"
#include "tablespace/query/scan/condition.h"

namespace colonnade::tablespace {

enum class Aggregate : uint8_t { kNone, kCountRows, kCount, kSum, kTotal, kAvg, kMin, kMax };

struct Term {
  bool operator==(const Term&) const = default;

  Aggregate aggregate = Aggregate::kNone;
  uint32_t column = 0;  // May be the rowid's.
};

struct SortTerm {
  size_t term = 0;
  bool descending = false;
};

// Every column that it compares has the BINARY collation. It points into the Query and the schema.
struct SimpleQuery {
  size_t table = 0;
  // The result's columns, and then any others that it is grouped or sorted by.
  absl::InlinedVector<Term, 8> terms;
  absl::InlinedVector<std::string_view, 8> labels;
  absl::InlinedVector<Condition, 4> conditions;
  // If it aggregates or is DISTINCT, each term without an aggregate has one of these columns.
  absl::InlinedVector<size_t, 4> group_terms;
  bool aggregates = false;  // It has GROUP BY or an aggregate.
  bool distinct = false;
  absl::InlinedVector<SortTerm, 4> order;
  std::optional<uint64_t> limit;
  uint64_t offset = 0;

  // What the conditions point to.
  std::forward_list<std::string> texts;
  std::forward_list<std::vector<Datum>> lists;
};

// Fills in `simple`, which is new. Returns false unless it is certain what SQLite would make of the
// query, and so for any that is wrong. `like` is how LIKE compares letters.
bool Recognise(const Query& query, const PartitionSchema& schema, Collation like,
               SimpleQuery& simple);

}  // namespace colonnade::tablespace
