#include "tablespace/query/direct/direct_run.h"

#include <algorithm>
#include <limits>

#include "tablespace/query/direct/first_rows.h"
#include "tablespace/query/direct/groups.h"
#include "tablespace/query/direct/totals.h"

namespace colonnade::tablespace {
namespace {

using KeyColumns = absl::InlinedVector<KeyColumn, 4>;

// With shorter stretches of one value, it costs less to read them than to search for their ends.
constexpr double kRowsWorthSkipping = 64;
// What a term of a group takes: its key or total, its copy for sorting, and room for both to grow.
constexpr size_t kGroupTermBytes = 4 * sizeof(Datum);

class DirectRun {
 public:
  DirectRun(SimpleQuery& query, const TableView& table, Budget& budget)
      : query_(query), table_(table), budget_(budget), scan_(budget) {
    // One more than is allowed shows that the result is too long.
    const uint64_t most =
        std::min<uint64_t>(budget.limits().rows, std::numeric_limits<int64_t>::max() - 1) + 1;
    wanted_ = query.offset + std::min(query.limit.value_or(most), most);
    bounded_ = query.limit.value_or(most) < most;
    for (const Term& term : query.terms) {
      if (term.aggregate != Aggregate::kCountRows) read_ |= ColumnBit(table.schema(), term.column);
    }
    for (const size_t term : query.group_terms) group_key_.push_back({query.terms[term].column});
  }

  bool Run() { return query_.aggregates || query_.distinct ? RunGroups() : RunRows(); }

 private:
  AccessPath PathFor(std::span<const KeyColumn> order, bool any_direction = false) const {
    return ChoosePath(table_, {query_.conditions, order, any_direction, read_, !query_.aggregates})
        .path;
  }

  void Start(const AccessPath& path) {
    request_.path = path;
    request_.conditions = query_.conditions;
    scan_.Start(table_, request_);
  }

  // Empty if it sorts by an aggregate.
  std::span<const KeyColumn> SortKey() {
    sort_key_.clear();
    for (const auto& [term, descending] : query_.order) {
      if (query_.terms[term].aggregate != Aggregate::kNone) return {};
      sort_key_.push_back({.column = query_.terms[term].column, .descending = descending});
    }
    return sort_key_;
  }

  bool RunRows() {
    Start(PathFor(SortKey()));
    if (!request_.path.ordered) return SortRows();
    budget_.Begin(query_.labels);
    absl::InlinedVector<Datum, 8> row(query_.labels.size());
    for (uint64_t seen = 0; seen < wanted_ && scan_.Next(); seen += scan_.size()) {
      const size_t end = std::min<uint64_t>(scan_.size(), wanted_ - seen);
      for (uint64_t i = query_.offset - std::min(seen, query_.offset); i < end; ++i) {
        for (size_t term = 0; term < row.size(); ++term)
          row[term] = scan_.At(query_.terms[term].column, i);
        budget_.Row(row);
      }
    }
    return true;
  }

  bool SortRows() {
    FirstRows first(query_.terms.size(), query_.order, wanted_);
    for (uint64_t seen = 0; scan_.Next();) {
      seen += scan_.size();
      if (!bounded_ && seen >= wanted_) budget_.FailRows();
      const ColumnReader& key = scan_.Read(query_.terms[query_.order.front().term].column);
      for (size_t i = 0; i < scan_.size(); ++i) {
        if (!first.MayKeep(scan_.At(key, i))) continue;
        first.Add([&](size_t term) { return scan_.At(query_.terms[term].column, i); });
      }
      if (2 * first.bytes() > budget_.limits().memory_bytes) return false;
    }
    return Emit(first);
  }

  bool Emit(FirstRows& first) {
    budget_.Begin(query_.labels);
    first.Emit(query_.offset, query_.labels.size(), budget_);
    return true;
  }

  // Each of the next three starts the scan, and returns how many groups are enough, if any are.

  // The least or the greatest value is the first in a fitting order.
  std::optional<uint64_t> StartOneGroup() {
    const Term& term = query_.terms.front();
    if (query_.terms.size() > 1 || term.aggregate < Aggregate::kMin) {
      Start(PathFor({}));
      return std::nullopt;
    }
    query_.conditions.push_back({.column = term.column, .test = Test::kNotNull});
    const KeyColumn order{.column = term.column, .descending = term.aggregate == Aggregate::kMax};
    Start(PathFor({&order, 1}));
    return request_.path.ordered ? std::optional(1) : std::nullopt;
  }

  std::optional<uint64_t> StartDistinct() {
    const bool sorts = !query_.order.empty();
    const AccessPath path =
        PathFor(sorts ? SortKey() : std::span<const KeyColumn>(group_key_), !sorts);
    if (path.index) {
      const StoredIndex& index = table_.typical->index(*path.index);
      size_t parts = 0;
      for (const KeyColumn& column : group_key_) {
        const auto same = [&](const KeyColumn& part) {
          return part.column == column.column && part.collation == column.collation;
        };
        parts = std::max<size_t>(parts,
                                 std::ranges::find_if(index.key(), same) - index.key().begin() + 1);
      }
      if (parts <= index.key().size() && index.RowsPerValue(parts) >= kRowsWorthSkipping) {
        request_.distinct_parts = parts;
      }
    }
    Start(path);
    return !sorts || path.ordered ? std::optional(wanted_) : std::nullopt;
  }

  std::optional<uint64_t> StartGroups() {
    // SQLite sorts the groups by their key, in the directions of an ORDER BY that is as long unless
    // an index has them together. That settles ties.
    const bool directed =
        query_.order.size() == group_key_.size() && !PathFor(group_key_, true).ordered;
    for (size_t i = 0; i < group_key_.size(); ++i) {
      const size_t term = query_.group_terms[i];
      if (std::ranges::count(query_.order, term, &SortTerm::term) > 0) continue;
      query_.order.push_back({term, directed && query_.order[i].descending});
    }
    // In the result's order, a group is complete once a later one has begun.
    const auto order = bounded_ ? SortKey() : std::span<const KeyColumn>();
    Start(PathFor(order));
    return !order.empty() && request_.path.ordered ? std::optional(wanted_ + 1) : std::nullopt;
  }

  bool HasMixedValues(const Term& term) const {
    return term.aggregate != Aggregate::kCountRows &&
           std::ranges::any_of(table_.parts, [&](const StoredTable* part) {
             return part->run().mixed(term.column);
           });
  }

  bool RunGroups() {
    std::vector<Totals> totals;
    // For each term, its place in the key or among the totals.
    absl::InlinedVector<size_t, 8> places;
    for (const Term& term : query_.terms) {
      if (HasMixedValues(term)) return false;
      if (term.aggregate == Aggregate::kNone) {
        places.push_back(std::ranges::find(group_key_, term.column, &KeyColumn::column) -
                         group_key_.begin());
      } else {
        places.push_back(totals.size());
        totals.emplace_back(term, table_.schema()).Resize(1);
      }
    }
    const std::optional<uint64_t> enough = query_.distinct      ? StartDistinct()
                                           : group_key_.empty() ? StartOneGroup()
                                                                : StartGroups();
    Groups groups(group_key_);
    while (scan_.Next()) {
      const uint32_t* assigned = groups.Assign(scan_);
      for (Totals& total : totals) {
        total.Resize(groups.size());
        if (!total.Add(scan_, assigned)) return false;
      }
      if (!bounded_ && groups.size() >= wanted_) budget_.FailRows();
      if (enough && groups.size() >= *enough) break;
      if (groups.size() * places.size() * kGroupTermBytes > budget_.limits().memory_bytes)
        return false;
    }

    FirstRows first(places.size(), query_.order, wanted_);
    first.Reserve(groups.size());
    for (uint32_t group = 0; group < groups.size(); ++group) {
      first.Add([&](size_t term) {
        return query_.terms[term].aggregate == Aggregate::kNone
                   ? groups.KeyOf(group)[places[term]]
                   : totals[places[term]].ValueOf(group);
      });
    }
    return Emit(first);
  }

  SimpleQuery& query_;
  const TableView& table_;
  Budget& budget_;
  uint64_t wanted_ = 0;   // Rows, with those that OFFSET skips.
  bool bounded_ = false;  // Whether LIMIT keeps the result within the limit on rows.
  uint64_t read_ = 0;
  KeyColumns group_key_;
  KeyColumns sort_key_;
  ScanRequest request_;
  TableScan scan_;
};

}  // namespace

bool RunDirectly(SimpleQuery& query, const TableView& table, Budget& budget) {
  return DirectRun(query, table, budget).Run();
}

}  // namespace colonnade::tablespace
