// GROUP BY. Each item stands for some sets of keys, and the clause for their product.

#include <utility>

#include "sql/parse/grammar.h"
#include "sql/parse/statement_error.h"

namespace colonnade::grammar {
namespace {

using KeySet = std::vector<size_t>;
using KeySets = std::vector<KeySet>;

constexpr size_t kMaxGroupingSets = 4096;
// Each set lists its keys again. This is far more than sets of 64 distinct keys need.
constexpr size_t kMaxRepeatedKeys = 4'000'000;

class GroupByParser {
 public:
  GroupByParser(TokenCursor& in, std::vector<ast::Expr>& keys) : in_(in), keys_(keys) {}

  // Returns no sets for a plain list of keys.
  KeySets Parse() {
    KeySets sets = {{}};
    do {
      Multiply(sets, ParseItem());
    } while (in_.Accept(","));
    if (has_sets_) return sets;

    KeySets singles;
    for (const size_t key : sets.front()) singles.push_back({key});
    if (in_.AcceptPhrase({"with", "rollup"})) return Rollup(singles);
    if (in_.AcceptPhrase({"with", "cube"})) return Cube(singles);
    if (in_.IsPhrase({"grouping", "sets"})) return ParseItem();
    return keys_.empty() ? sets : KeySets();
  }

 private:
  KeySets ParseItem() {
    const TokenCursor::Nesting nesting(in_);
    const bool listed = in_.AcceptPhrase({"grouping", "sets"});
    if (!listed && !in_.IsPhrase({"rollup", "("}) && !in_.IsPhrase({"cube", "("})) {
      return {ParseSet()};
    }
    has_sets_ = true;
    const bool rollup = !listed && in_.Take().Is("rollup");
    in_.Expect("(");
    KeySets sets;
    do {
      for (KeySet& set : listed ? ParseItem() : KeySets{ParseSet()}) sets.push_back(std::move(set));
      CheckCount(sets.size());
    } while (in_.Accept(","));
    in_.Expect(")");
    if (listed) return sets;
    return rollup ? Rollup(sets) : Cube(sets);
  }

  // One key, or any number in parentheses.
  KeySet ParseSet() {
    if (in_.AcceptPhrase({"(", ")"})) return {};
    ast::Expr key = ParseExpr(in_);
    KeySet set;
    for (ast::Expr& part :
         key.kind == ast::Expr::Kind::kRow ? std::span(key.args) : std::span(&key, 1)) {
      set.push_back(keys_.size());
      keys_.push_back(std::move(part));
    }
    return set;
  }

  KeySets Rollup(const KeySets& parts) {
    CheckCount(parts.size() + 1);
    KeySets sets = {{}};
    for (const KeySet& part : parts) {
      CountRepeated(sets.back().size());
      sets.push_back(KeySet(sets.back()));
      sets.back().insert(sets.back().end(), part.begin(), part.end());
    }
    return {sets.rbegin(), sets.rend()};
  }

  KeySets Cube(const KeySets& parts) {
    KeySets sets = {{}};
    for (const KeySet& part : parts) Multiply(sets, {part, {}});
    return sets;
  }

  void Multiply(KeySets& sets, const KeySets& factor) {
    CheckCount(sets.size() * factor.size());
    KeySets product;
    for (KeySet& set : sets) {
      for (const KeySet& more : factor) {
        CountRepeated((&set == &sets.front() ? 0 : more.size()) +
                      (&more == &factor.back() ? 0 : set.size()));
        product.push_back(&more == &factor.back() ? std::exchange(set, {}) : set);
        product.back().insert(product.back().end(), more.begin(), more.end());
      }
    }
    sets = std::move(product);
  }

  void CheckCount(size_t sets) const {
    if (sets > kMaxGroupingSets) {
      FailAt(in_.offset(), ErrorCode::kLimit, "A query may have at most {} grouping sets",
             kMaxGroupingSets);
    }
  }

  void CountRepeated(size_t keys) {
    repeated_keys_ += keys;
    if (repeated_keys_ > kMaxRepeatedKeys) {
      FailAt(in_.offset(), ErrorCode::kLimit, "Grouping sets may list at most {} keys in all",
             kMaxRepeatedKeys);
    }
  }

  TokenCursor& in_;
  std::vector<ast::Expr>& keys_;
  bool has_sets_ = false;
  size_t repeated_keys_ = 0;
};

}  // namespace

void ParseGroupBy(TokenCursor& in, ast::Select& select) {
  select.grouping_sets = GroupByParser(in, select.group_by).Parse();
}

}  // namespace colonnade::grammar
