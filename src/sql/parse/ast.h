#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "types/type.h"
#include "types/vector.h"

// Queries as they were written. Names are in lower case, and offsets count bytes of the statement.
namespace colonnade::ast {

struct Query;
struct Window;

struct Name {
  std::string text;  // Empty if the name was optional and left out.
  size_t offset = 0;
};

struct TableName {
  Name database;
  Name table;
};

struct Expr {
  enum class Kind : uint8_t {
    kLiteral,     // `value`, of `type`.
    kColumn,      // `qualifiers`.`name`
    kStar,        // `qualifiers`.*
    kCall,        // The function or operator `name`, of `args`.
    kCast,        // args[0], as `type`.
    kSimpleCase,  // The subject, then pairs of value and result, then the ELSE result.
    kLikeList,    // LIKE ANY or ALL: the subject, then patterns. `name` is "or" or "and".
    kRow,         // (a, b)
    kSubquery,    // `name` is "exists", "scalar", or "in", which looks for args[0].
    kAny,         // Whether the comparison `name` holds between args[0] and any row of `query`.
  };

  Kind kind = Kind::kLiteral;
  size_t offset = 0;
  std::string name;
  std::vector<Expr> args;
  std::vector<std::string> qualifiers;
  Type type;
  Value value;
  std::shared_ptr<const Query> query;
  std::shared_ptr<const Window> over;
  bool distinct = false;
  bool ignore_nulls = false;
  bool descending = false;    // Of WITHIN GROUP, whose key has become args[0].
  bool is_parameter = false;  // Such a literal is never the position of a column.
  uint32_t height = 0;        // Of the tree below. The parser bounds it.
};

struct OrderKey {
  Expr expr;
  bool descending = false;
  bool nulls_first = false;
};

struct Window {
  // Distances from the current row, negative before it. One that is absent is unbounded.
  struct Frame {
    bool operator==(const Frame&) const = default;

    bool range = false;
    std::optional<int64_t> start;
    std::optional<int64_t> end;
  };

  Name base;  // The named window that supplies the parts left out.
  std::vector<Expr> partition_by;
  std::vector<OrderKey> order_by;
  std::optional<Frame> frame;
};

struct NamedWindow {
  Name name;
  Window window;
};

// Whether the two are written alike, apart from case and spacing.
bool SameSyntax(const Expr& a, const Expr& b);

// VALUES. It can be huge, so the commonest literals are kept without an Expr.
struct Values {
  struct Cell {
    enum class Kind : uint8_t { kNull, kDefault, kString, kNumber, kExpr };

    Kind kind = Kind::kNull;
    uint8_t scale = 0;
    bool is_decimal = false;
    int64_t number = 0;     // kNumber: the value times 10^scale. kExpr: its place in `exprs`.
    std::string_view text;  // Points into the statement or into `strings`.
  };

  size_t rows() const { return cells.size() / names.size(); }

  size_t offset = 0;
  std::vector<Name> names;  // One for each column.
  std::vector<Cell> cells;  // Row after row.
  std::vector<Expr> exprs;
  StringHeap strings;
};

struct TableFunction {
  Name name;
  std::vector<Expr> args;
};

struct LateralView {
  TableFunction call;
  bool outer = false;
  Name alias;
  std::vector<Name> column_aliases;
};

// A table, a table function, a subquery or a parenthesised join.
struct From;
struct Source {
  std::variant<TableName, TableFunction, std::unique_ptr<Query>, std::unique_ptr<From>> what;
  size_t offset = 0;
  Name alias;
  std::vector<Name> column_aliases;
  std::optional<uint64_t> sample_rows;
  std::optional<Expr> as_of;  // FOR SYSTEM_TIME AS OF
  std::vector<LateralView> lateral_views;
};

struct Join {
  enum class Kind : uint8_t { kInner, kLeft, kRight, kFull, kSemi, kAnti };

  Kind kind = Kind::kInner;
  Source right;
  std::optional<Expr> on;
  std::vector<Name> using_columns;
};

// Joins apply left to right, commas included.
struct From {
  Source first;
  std::vector<Join> joins;
  std::vector<LateralView> lateral_views;  // Those after the last ON.
};

struct Select {
  struct Item {
    Expr expr;
    Name alias;
    std::vector<Name> column_aliases;  // AS (a, b), after a table function.
  };

  bool distinct = false;
  std::vector<Item> items;
  std::optional<From> from;
  std::optional<Expr> where;
  std::vector<Expr> group_by;
  // Each lists places in `group_by`. ROLLUP and CUBE are written out.
  std::vector<std::vector<size_t>> grouping_sets;
  std::optional<Expr> having;
  std::vector<NamedWindow> windows;
  std::optional<Expr> qualify;
};

// Set operators apply left to right too. A query in parentheses is one without operations.
struct Compound {
  struct Operation {
    enum class Kind : uint8_t { kUnion, kIntersect, kExcept };

    Kind kind = Kind::kUnion;
    bool all = false;
    size_t offset = 0;
    std::unique_ptr<Query> right;
  };

  std::unique_ptr<Query> first;
  std::vector<Operation> operations;
};

struct NamedQuery {
  Name name;
  std::vector<Name> column_aliases;
  std::unique_ptr<Query> query;
};

struct Limit {
  uint64_t count = 0;
  uint64_t offset = 0;
};

struct Query {
  size_t offset = 0;
  std::vector<NamedQuery> with;
  std::variant<Select, Compound, Values> body;
  std::vector<Expr> distribute_by;
  std::vector<OrderKey> order_by;  // Or SORT BY, or CLUSTER BY.
  std::optional<Limit> limit;
};

}  // namespace colonnade::ast
