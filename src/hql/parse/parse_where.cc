// Predicates on rows, cells, times and regular expressions restrict the whole query, wherever they
// stand. Column tests form one expression among themselves, in which AND binds tighter than OR.

#include <algorithm>
#include <iterator>
#include <utility>

#include "hql/parse/fault.h"
#include "hql/parse/grammar.h"

namespace colonnade::hql {
namespace {

constexpr int kMaxDepth = 32;

enum class Relation : uint8_t { kLess, kAtMost, kEqual, kPrefix, kAtLeast, kGreater };

Relation ParseRelation(Scanner& in) {
  if (in.Accept("<=")) return Relation::kAtMost;
  if (in.Accept(">=")) return Relation::kAtLeast;
  if (in.Accept("<")) return Relation::kLess;
  if (in.Accept(">")) return Relation::kGreater;
  if (in.Accept("=^")) return Relation::kPrefix;
  if (in.Accept("=")) return Relation::kEqual;
  in.Expected("one of = =^ < <= > >=");
}

// `a < b` as a relation of b to a.
Relation Mirrored(Relation relation) {
  switch (relation) {
    case Relation::kLess:
      return Relation::kGreater;
    case Relation::kAtMost:
      return Relation::kAtLeast;
    case Relation::kAtLeast:
      return Relation::kAtMost;
    case Relation::kGreater:
      return Relation::kLess;
    default:
      return relation;
  }
}

bool SetsLow(Relation relation) { return relation >= Relation::kEqual; }
bool SetsHigh(Relation relation) { return relation <= Relation::kPrefix; }

template <typename T>
void SetOnce(std::optional<T>& slot, T value, const Scanner& place, std::string_view what) {
  if (slot) place.Reject(fmt::format("{} is given twice", what));
  slot = std::move(value);
}

enum class Subject : uint8_t { kRow, kCell, kTimestamp };

// Looks past any bound on the left, as in `'a' < ROW`. Finds nothing in a column test.
std::optional<Subject> SubjectAhead(Scanner in) {
  if (in.AtString()) {
    in.String("a bound");
    if (in.Accept(",")) return Subject::kCell;
    if (in.Peek(":") || in.Peek("=~")) return std::nullopt;
    ParseRelation(in);
  }
  if (in.Accept("ROW") && !in.Peek(":")) return Subject::kRow;
  if (in.Accept("CELL") && !in.Peek(":")) return Subject::kCell;
  if (in.Accept("TIMESTAMP") && !in.Peek(":")) return Subject::kTimestamp;
  return std::nullopt;
}

// Reads `[bound op] KEYWORD [op bound]`, with one bound at least.
template <typename ReadBound, typename UseBound>
void ParseInterval(Scanner& in, std::string_view keyword, const ReadBound& read,
                   const UseBound& use) {
  const bool has_left = in.AtString();
  if (has_left) {
    const auto bound = read();
    use(Mirrored(ParseRelation(in)), bound);
  }
  in.Expect(keyword);
  if (has_left && !in.Peek("<") && !in.Peek(">") && !in.Peek("=")) return;
  const Relation relation = ParseRelation(in);
  use(relation, read());
}

Range ParseRange(Scanner& in, bool of_cells) {
  const Scanner start = in;
  Range range;
  const auto read = [&] {
    Range::Bound bound{in.String("a row key"), std::nullopt};
    if (of_cells) {
      in.Expect(",");
      bound.column = SplitColumn(in.String("a column"));
    }
    return bound;
  };
  const auto use = [&](Relation relation, Range::Bound bound) {
    bound.inclusive = relation != Relation::kLess && relation != Relation::kGreater;
    if (SetsLow(relation)) SetOnce(range.low, bound, start, "the start of the range");
    if (SetsHigh(relation)) SetOnce(range.high, bound, start, "the end of the range");
    range.is_prefix = relation == Relation::kPrefix;
  };
  ParseInterval(in, of_cells ? "CELL" : "ROW", read, use);
  return range;
}

ColumnTest ParseColumnTest(Scanner& in) {
  using Kind = TextMatch::Kind;
  ColumnTest test;
  if (in.Accept("EXISTS (")) {
    const Scanner start = in;
    test.column = ParseColumnPattern(in);
    if (test.column.qualifier.kind == Kind::kAny) start.Reject("EXISTS needs a qualifier");
    in.Expect(")");
  } else if (in.Accept("REGEXP (")) {
    test.column = ParseColumnPattern(in);
    in.Expect(",");
    test.value = {Kind::kRegexp, in.Regexp()};
    in.Expect(")");
  } else {
    if (!in.AtName()) in.Expected("a predicate");
    test.column = ParseColumnPattern(in);
    if (in.Accept("=~")) {
      test.value = {Kind::kRegexp, in.Regexp()};
    } else {
      const bool is_prefix = in.Accept("=^");
      if (!is_prefix && !in.Accept("=")) in.Expected("one of = =^ =~");
      test.value = {is_prefix ? Kind::kPrefix : Kind::kEqual, in.String("a value")};
    }
  }
  return test;
}

ColumnTest Joined(std::vector<ColumnTest> operands, bool needs_all) {
  if (operands.size() == 1) return std::move(operands.front());
  return {.operands = std::move(operands), .needs_all = needs_all};
}

class WhereParser {
 public:
  explicit WhereParser(Scanner& in) : in_(in) {}

  Where Parse() {
    Clause clause = ParseClause(0);
    if (!clause.ranges.empty()) where_.ranges.push_back(std::move(clause.ranges));
    where_.test = std::move(clause.test);
    if (where_.first_time && where_.last_time && start_time_ > end_time_) {
      Refuse(Fault::kBadScan, "The TIMESTAMP range starts after its end");
    }
    return std::move(where_);
  }

 private:
  // What a predicate, or several, leave for an enclosing OR to join.
  struct Clause {
    std::vector<Range> ranges = {};
    std::optional<ColumnTest> test = {};
    // Whether a part has gone into where_, and so cannot be an alternative.
    bool restricts_query = false;
  };

  Clause ParseClause(int depth) {
    if (depth > kMaxDepth) in_.Reject(fmt::format("parentheses nest {} deep at most", kMaxDepth));
    Clause first = ParseTerm(depth);
    if (!first.ranges.empty() && in_.Peek("OR")) return ParseMoreRanges(std::move(first), depth);
    if (!in_.Peek("AND") && !in_.Peek("OR")) return first;

    Clause clause;
    std::vector<ColumnTest> alternatives;
    std::vector<ColumnTest> conjuncts;
    for (Clause term = std::move(first);;) {
      const bool is_test = IsTest(term);
      clause.restricts_query |= !is_test;
      if (!term.ranges.empty()) where_.ranges.push_back(std::move(term.ranges));
      if (term.test) conjuncts.push_back(*std::move(term.test));

      const Scanner joint = in_;
      const bool is_or = in_.Accept("OR");
      if (!is_or && !in_.Accept("AND")) break;
      term = ParseTerm(depth);
      if (!is_or) continue;
      if (!is_test || !IsTest(term)) RejectOr(joint);
      alternatives.push_back(Joined(std::exchange(conjuncts, {}), /*needs_all=*/true));
    }
    if (!conjuncts.empty()) {
      alternatives.push_back(Joined(std::move(conjuncts), /*needs_all=*/true));
      clause.test = Joined(std::move(alternatives), /*needs_all=*/false);
    }
    return clause;
  }

  Clause ParseMoreRanges(Clause clause, int depth) {
    while (in_.Peek("OR")) {
      const Scanner joint = in_;
      in_.Expect("OR");
      Clause term = ParseTerm(depth);
      if (term.ranges.empty() || in_.Peek("AND")) RejectOr(joint);
      std::ranges::move(term.ranges, std::back_inserter(clause.ranges));
    }
    return clause;
  }

  Clause ParseTerm(int depth) {
    const Scanner start = in_;
    if (in_.Accept("(")) {
      Clause clause = ParseClause(depth + 1);
      in_.Expect(")");
      return clause;
    }
    if (in_.Accept("ROW REGEXP")) {
      SetOnce(where_.row_regexp, in_.Regexp(), start, "ROW REGEXP");
      return {.restricts_query = true};
    }
    if (in_.Accept("VALUE REGEXP")) {
      SetOnce(where_.value_regexp, in_.Regexp(), start, "VALUE REGEXP");
      return {.restricts_query = true};
    }
    const std::optional<Subject> subject = SubjectAhead(in_);
    if (!subject) return {.test = ParseColumnTest(in_)};
    if (subject == Subject::kTimestamp) {
      ParseTimes();
      return {.restricts_query = true};
    }
    if (range_subject_.value_or(*subject) != subject) {
      in_.Reject("ROW and CELL ranges cannot be used together");
    }
    range_subject_ = subject;
    return {.ranges = {ParseRange(in_, subject == Subject::kCell)}};
  }

  void ParseTimes() {
    const Scanner start = in_;
    const auto use = [&](Relation relation, int64_t time) {
      if (relation == Relation::kPrefix) start.Reject("a TIMESTAMP has no prefix");
      if (SetsLow(relation)) {
        start_time_ = time;
        SetOnce(where_.first_time, relation == Relation::kGreater ? time + 1 : time, start,
                "the start of the TIMESTAMP range");
      }
      if (SetsHigh(relation)) {
        end_time_ = time;
        SetOnce(where_.last_time, relation == Relation::kLess ? time - 1 : time, start,
                "the end of the TIMESTAMP range");
      }
    };
    ParseInterval(in_, "TIMESTAMP", [&] { return in_.Time(); }, use);
  }

  static bool IsTest(const Clause& clause) { return clause.test && !clause.restricts_query; }

  [[noreturn]] static void RejectOr(const Scanner& joint) {
    joint.Reject("OR joins two column tests, or ROW or CELL ranges in parentheses of their own");
  }

  Scanner& in_;
  Where where_;
  std::optional<Subject> range_subject_;
  // As written.
  int64_t start_time_ = 0;
  int64_t end_time_ = 0;
};

}  // namespace

Where ParseWhere(Scanner& in) { return WhereParser(in).Parse(); }

}  // namespace colonnade::hql
