#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "expr/aggregates.h"
#include "expr/expr.h"
#include "tables/sql_table.h"

namespace colonnade {

struct PlanColumn {
  ColumnId id = 0;
  Type type;
  std::string name;
};

// Yields all the table's columns, in order. `filter` may be nullptr, and has no subquery, outer
// column or volatile call.
struct ScanStep {
  // Whether it reads cells one by one, and no segments.
  bool is_streamed() const { return cell_versions || as_of; }

  std::shared_ptr<const SqlTable> table;
  ExprPtr filter;
  // If set, it lists so many versions of the mapped wide table's cells, or with 0 all.
  std::optional<uint32_t> cell_versions;
  // If set, it gives a mapped table's rows as they were then, in nanoseconds.
  std::optional<int64_t> as_of;
};

// Constant rows. A SELECT without FROM has one row of no columns.
struct ValuesStep {
  Batch rows;
};

// Yields its input's columns, as SortStep and LimitStep do.
struct FilterStep {
  ExprPtr predicate;
};

// Yields new columns, one for each expression.
struct ProjectStep {
  std::vector<ExprPtr> exprs;
};

// Yields new columns: the keys, then the aggregates. DISTINCT is one without aggregates.
struct AggregateStep {
  std::vector<ExprPtr> keys;
  std::vector<Aggregate> aggregates;
};

// Groups its input once for each set. Yields new columns: the keys, the aggregates, then the set.
struct GroupingSetsStep {
  static constexpr size_t kMaxKeys = 64;

  // A set has a bit for each key, the last lowest, which is 1 if the key is left out and so NULL.
  uint64_t BitOf(size_t key) const { return uint64_t{1} << (grouping.keys.size() - 1 - key); }

  AggregateStep grouping;
  std::vector<uint64_t> sets;
};

struct Window {
  struct Key {
    ExprPtr value;
    bool descending = false;
    bool nulls_first = false;
  };

  std::vector<ExprPtr> partition;
  std::vector<Key> order;
  // The frame: distances from the current row, negative before it, and absent if unbounded. They
  // count rows or, in a range, physical values of the one key. There 0 means the row's peers.
  bool range = true;
  std::optional<Int128> start;
  std::optional<Int128> end = 0;
};

// Whether both have the same partitions, in the same order.
bool SameOrder(const Window& a, const Window& b);

// The frame as SQL, with `suffix` after each distance.
std::string FrameText(const Window& window, std::string_view suffix);

// Yields its input's columns, then a new one for each call. The rows may change their order.
struct WindowStep {
  struct Call {
    Aggregate function;  // A primitive aggregate or window function.
    Window window;
  };

  std::vector<Call> calls;
};

// Repeats each row for each element of its arrays, which are equally long. Yields its input's
// columns, then a new one for each array.
struct UnnestStep {
  std::vector<ExprPtr> arrays;
  bool outer = false;  // An empty or NULL array counts as one NULL.
};

// Yields the left input's columns, then the right's unless it is a semi or anti join.
struct JoinStep {
  enum class Kind : uint8_t { kInner, kLeft, kRight, kFull, kSemi, kAnti };

  Kind kind = Kind::kInner;
  ExprPtr condition;  // nullptr for a cross join.
};

struct SortStep {
  struct Key {
    ColumnId column = 0;
    bool descending = false;
    bool nulls_first = false;
  };

  std::vector<Key> keys;
};

struct LimitStep {
  uint64_t count = 0;
  uint64_t offset = 0;
};

// Yields new columns. The inputs have the same column types.
struct SetStep {
  enum class Kind : uint8_t { kUnion, kIntersect, kExcept };

  Kind kind = Kind::kUnion;
  bool all = false;
};

using PlanStep =
    std::variant<ScanStep, ValuesStep, FilterStep, ProjectStep, AggregateStep, JoinStep, SortStep,
                 LimitStep, SetStep, GroupingSetsStep, WindowStep, UnnestStep>;

// Calls `visit` on each of the step's expressions, which it may replace. None is nullptr.
void ForEachExpr(PlanStep& step, const std::function<void(ExprPtr&)>& visit);

struct Plan;
using PlanPtr = std::shared_ptr<const Plan>;

// A tree of relational steps. Expressions name columns of the step's inputs or, in a subquery, of
// the enclosing queries. Project, filter and limit steps keep the order of their input.
struct Plan {
  PlanStep step;
  std::vector<PlanPtr> inputs;
  std::vector<PlanColumn> columns;
};

// No step appears twice in a query, so each use of a table has column ids of its own.
struct Query {
  PlanPtr root;
  std::vector<PlanPtr> subqueries;  // Those that kSubquery expressions name, at any depth.
};

}  // namespace colonnade
