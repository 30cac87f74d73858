#include "scan/part_filter.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "base/vectorise.h"
#include "expr/functions.h"
#include "scan/dictionary_search.h"
#include "scan/part_expr.h"
#include "scan/value_ranges.h"

namespace colonnade {
namespace {

using Verdict = PartFilter::Verdict;
using Filters = std::vector<std::unique_ptr<PartFilter>>;
using Flags = std::array<uint8_t, kBatchRows>;

// A predicate that is known for every combination of the codes that it reads.
class CodeFilter final : public PartFilter {
 public:
  CodeFilter(CodeSpace space, std::vector<uint8_t> passes, const PartColumns& part)
      : space_(std::move(space)), passes_(std::move(passes)) {
    const auto find = [this](uint8_t flag, uint32_t from) {
      const std::string_view flags(reinterpret_cast<const char*>(passes_.data()), passes_.size());
      return static_cast<uint32_t>(
          std::min(flags.find(static_cast<char>(flag), from), flags.size()));
    };
    for (uint32_t first = find(1, 0); first < passes_.size();) {
      const uint32_t end = find(0, first);
      runs_.push_back({first, end - 1});
      passing_ += end - first;
      first = find(1, end);
    }
    // Two ranges are compared as quickly as a bit is looked up.
    if (runs_.size() > 2) bits_ = CodeBits::Of(runs_);
    if (space_.digits().size() == 1) column_ = part.stored(space_.digits().front().column);
  }

  Verdict Judge(size_t block) const override {
    if (passing_ == 0) return Verdict::kNone;
    if (passing_ == passes_.size()) return Verdict::kAll;
    if (column_ == nullptr) return Verdict::kSome;
    const Zone zone = column_->zone(block);
    const Verdict nulls = passes_.back() != 0 ? Verdict::kAll : Verdict::kNone;
    if (zone.min > zone.max) return nulls;
    const auto run = std::ranges::lower_bound(runs_, zone.min, {}, &CodeRange::last);
    Verdict values = Verdict::kSome;
    if (run == runs_.end() || run->first > zone.max) {
      values = Verdict::kNone;
    } else if (run->first <= zone.min && run->last >= zone.max) {
      values = Verdict::kAll;
    }
    return !zone.has_nulls || nulls == values ? values : Verdict::kSome;
  }

  void Apply(BatchReader& reader) override {
    if (std::exchange(judged_block_, reader.block()) != reader.block()) {
      passes_block_ = Judge(reader.block()) == Verdict::kAll;
    }
    if (passes_block_) return;
    if ((!bits_ && runs_.size() > Selection::kMaxRanges) || reader.sparse()) {
      KeepFlagged(reader, reader.size() > kBatchRows / 3, [&](PartRows& rows, uint8_t* flags) {
        FlagByCode(passes_.data(), rows.JointCodes(space_, joint_codes_), rows.size(), flags);
      });
      return;
    }
    const uint32_t* codes = reader.whole_batch().JointCodes(space_, joint_codes_);
    Selection kept =
        bits_ ? Selection::WhereAmong(codes, *bits_) : Selection::WhereWithin(codes, runs_);
    kept.Intersect(reader.selection());
    reader.Select(kept);
  }

  double Cost() const override {
    return 0.1 * static_cast<double>(std::min(runs_.size(), bits_ ? 2 : Selection::kMaxRanges)) +
           static_cast<double>(passing_) / static_cast<double>(passes_.size());
  }

 private:
  CodeSpace space_;
  const Column* column_ = nullptr;  // If the codes are one stored column's.
  std::vector<uint8_t> passes_;
  std::vector<CodeRange> runs_;
  std::optional<CodeBits> bits_;
  size_t passing_ = 0;
  size_t judged_block_ = SIZE_MAX;
  bool passes_block_ = false;
  std::vector<uint32_t> joint_codes_;
};

// Any other predicate, evaluated row by row.
class RowFilter final : public PartFilter {
 public:
  RowFilter(const ExprPtr& predicate, const PartColumns& part) : predicate_(predicate, part) {
    fixed_width_ = !AnyNode(
        *predicate, [](const Expr& node) { return node.type.physical() == Physical::kBytes; });
    const std::vector<ColumnId> columns = ColumnsOf(*predicate);
    const Column* column = columns.size() == 1 ? part.stored(columns.front()) : nullptr;
    if (column == nullptr || column->coded()) return;
    if ((predicate->IsCall("isnull") || predicate->IsCall("isnotnull")) &&
        predicate->args.front()->kind == Expr::Kind::kColumn) {
      column_ = column;
      without_nulls_ = predicate->IsCall("isnull") ? Verdict::kNone : Verdict::kAll;
    }
    if (!fixed_width_ || !column->stores_integers()) return;
    if (auto ranges = RangesOf(predicate, columns.front())) {
      column_ = column;
      ranges_ = *std::move(ranges);
    }
  }

  Verdict Judge(size_t block) const override {
    if (column_ == nullptr) return Verdict::kSome;
    const Zone zone = column_->zone(block);
    if (without_nulls_) return zone.has_nulls ? Verdict::kSome : *without_nulls_;
    const Int128 unit = column_->zone_unit();
    const bool overlaps =
        zone.min <= zone.max && MayHoldInteger(ranges_, zone.min * unit, zone.max * unit);
    return overlaps ? Verdict::kSome : Verdict::kNone;
  }

  void Apply(BatchReader& reader) override {
    if (Judge(reader.block()) == Verdict::kAll) return;
    const size_t dense_rows = fixed_width_ ? kBatchRows / 4 : kBatchRows / 8 * 7;
    KeepFlagged(reader, reader.size() > dense_rows, [&](PartRows& rows, uint8_t* flags) {
      TrueFlags(predicate_.ComputeFlat(rows), flags);
    });
  }

  double Cost() const override { return fixed_width_ ? 2 : 10; }

 private:
  PartExpr predicate_;
  bool fixed_width_;
  const Column* column_ = nullptr;  // If its zone maps help, by one of the next two.
  std::optional<Verdict> without_nulls_;
  std::vector<ValueRange> ranges_;
};

class Junction : public PartFilter {
 public:
  explicit Junction(Filters terms) : terms_(std::move(terms)) {
    std::ranges::stable_sort(terms_, {}, [](const auto& term) { return term->Cost(); });
  }

  double Cost() const override {
    double cost = 0;
    for (const auto& term : terms_) cost += term->Cost();
    return cost;
  }

 protected:
  Filters terms_;
};

class AllOf final : public Junction {
 public:
  using Junction::Junction;

  Verdict Judge(size_t block) const override {
    Verdict verdict = Verdict::kAll;
    for (const auto& term : terms_) verdict = std::min(verdict, term->Judge(block));
    return verdict;
  }

  void Apply(BatchReader& reader) override {
    for (const auto& term : terms_) {
      if (reader.size() > 0) term->Apply(reader);
    }
  }
};

class AnyOf final : public Junction {
 public:
  using Junction::Junction;

  Verdict Judge(size_t block) const override {
    Verdict verdict = Verdict::kNone;
    for (const auto& term : terms_) verdict = std::max(verdict, term->Judge(block));
    return verdict;
  }

  void Apply(BatchReader& reader) override {
    Selection undecided = reader.selection();
    Selection kept;
    for (const auto& term : terms_) {
      if (term->Judge(reader.block()) == Verdict::kNone) continue;
      reader.Select(undecided);
      if (reader.size() == 0) break;
      term->Apply(reader);
      kept.Add(reader.selection());
      undecided.Remove(kept);
    }
    reader.Select(kept);
  }
};

// Joins the terms that read the same one coded column, so that BETWEEN is a single range of codes.
std::vector<ExprPtr> JoinByColumn(std::string_view junction, const std::vector<ExprPtr>& terms,
                                  const PartColumns& part) {
  std::vector<ExprPtr> joined;
  std::map<ColumnId, std::vector<ExprPtr>> by_column;
  for (const ExprPtr& term : terms) {
    const std::vector<ColumnId> columns = ColumnsOf(*term);
    (columns.size() == 1 && TabulationSpace(*term, part) ? by_column[columns.front()] : joined)
        .push_back(term);
  }
  for (auto& [column, same] : by_column) {
    joined.push_back(same.size() == 1 ? same.front() : MakeCall(junction, std::move(same)));
  }
  return joined;
}

std::vector<uint8_t> FlagsOf(const Vector& booleans) {
  std::vector<uint8_t> flags(booleans.size());
  TrueFlags(booleans, flags.data());
  return flags;
}

std::vector<uint8_t> PassesByCode(const ExprPtr& predicate, const CodeSpace& space,
                                  const PartColumns& part) {
  const std::optional<FoundCodes> found = SearchDictionary(predicate, part);
  if (!found) return FlagsOf(PartExpr(predicate, part).table()->values);
  std::vector<uint8_t> passes(space.size());
  for (size_t i = 0; const uint8_t flag : FlagsOf(found->values)) passes[found->codes[i++]] = flag;
  return passes;
}

std::unique_ptr<PartFilter> MakeFilter(const ExprPtr& predicate, const PartColumns& part) {
  const bool all = predicate->IsCall("and");
  const std::optional<CodeSpace> space = TabulationSpace(*predicate, part);
  if ((all || predicate->IsCall("or")) && (!space || ColumnsOf(*predicate).size() > 1)) {
    Filters terms;
    for (const ExprPtr& term :
         JoinByColumn(predicate->name, all ? Conjuncts(predicate) : predicate->args, part)) {
      terms.push_back(MakeFilter(term, part));
    }
    if (all) return std::make_unique<AllOf>(std::move(terms));
    return std::make_unique<AnyOf>(std::move(terms));
  }
  if (!space) return std::make_unique<RowFilter>(predicate, part);
  return std::make_unique<CodeFilter>(*space, PassesByCode(predicate, *space, part), part);
}

}  // namespace

void TrueFlags(const Vector& booleans, uint8_t* flags) {
  Vectorised([flags, values = booleans.values<int64_t>(), nulls = booleans.nulls(),
              size = booleans.size()] {
#pragma GCC ivdep
    for (size_t i = 0; i < size; ++i) flags[i] = static_cast<uint8_t>(values[i]);
    if (nulls == nullptr) return;
#pragma GCC ivdep
    for (size_t i = 0; i < size; ++i) flags[i] &= nulls[i] - 1;
  });
}

void KeepFlagged(BatchReader& reader, bool dense,
                 const std::function<void(PartRows&, uint8_t*)>& set_flags) {
  if (!dense) {
    Flags picked;
    set_flags(reader, picked.data());
    return reader.Keep(picked.data());
  }
  Flags flags{};
  set_flags(reader.whole_batch(), flags.data());
  Selection kept = Selection::WhereNonZero(flags.data());
  kept.Intersect(reader.selection());
  reader.Select(kept);
}

void FlagByCode(const uint8_t* by_code, const uint32_t* codes, size_t rows, uint8_t* flags) {
#pragma GCC unroll 8
  for (size_t i = 0; i < rows; ++i) flags[i] = by_code[codes[i]];
}

Batch RowsWhere(const Expr& predicate, const Batch& rows) {
  Flags flags{};
  TrueFlags(Evaluate(predicate, rows), flags.data());
  const Selection kept = Selection::WhereNonZero(flags.data());
  if (kept.Count() == rows.rows) return rows;
  CodeBuffer places;
  kept.ListRows(places);
  return rows.Take({places.data(), kept.Count()});
}

std::unique_ptr<PartFilter> PartFilter::Make(const ExprPtr& predicate, const PartColumns& part) {
  return MakeFilter(ReadStoredIntegers(predicate, part), part);
}

}  // namespace colonnade
