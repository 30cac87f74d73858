#include "hql/statements/cell_span.h"

#include <algorithm>
#include <utility>

#include "hql/parse/fault.h"

namespace colonnade::hql {
namespace {

constexpr size_t kMaxSpans = 1'000'000;

CellPlace PlaceBefore(const Range::Bound& bound, const TableSchema& schema) {
  if (!bound.column) return {bound.row};
  return {bound.row, RequireFamily(schema, bound.column->family),
          bound.column->qualifier.value_or("")};
}

CellPlace PlaceAfter(const Range::Bound& bound, const TableSchema& schema) {
  if (!bound.column) return {KeyAfter(bound.row)};
  const uint32_t family = RequireFamily(schema, bound.column->family);
  if (!bound.column->qualifier) return {bound.row, family + 1};
  return {bound.row, family, KeyAfter(*bound.column->qualifier)};
}

CellSpan PrefixSpan(const Range::Bound& prefix, const TableSchema& schema) {
  const CellPlace begin = PlaceBefore(prefix, schema);
  std::string end = KeysWithPrefix(prefix.column ? begin.qualifier : begin.row).end;
  if (!prefix.column) return end.empty() ? CellSpan{begin} : CellSpan{begin, {{std::move(end)}}};
  return {begin, {{begin.row, begin.family + (end.empty() ? 1 : 0), std::move(end)}}};
}

CellSpan SpanOf(const Range& range, const TableSchema& schema) {
  const auto& [low, high, is_prefix] = range;
  if (is_prefix && low) return PrefixSpan(*low, schema);
  if (low && high && PlaceBefore(*low, schema) >= PlaceAfter(*high, schema)) {
    Refuse(Fault::kBadScan, "The range from '{}' to '{}' starts after its end", low->row,
           high->row);
  }
  CellSpan span;
  if (low) span.begin = low->inclusive ? PlaceBefore(*low, schema) : PlaceAfter(*low, schema);
  if (high) span.end = high->inclusive ? PlaceAfter(*high, schema) : PlaceBefore(*high, schema);
  return span;
}

bool EndsBefore(const CellSpan& a, const CellSpan& b) { return a.end && (!b.end || a.end < b.end); }

}  // namespace

KeyRange CellSpan::Rows() const {
  if (!end) return {begin.row};
  return {begin.row, end->starts_row() ? end->row : KeyAfter(end->row)};
}

Filter CellSpan::PartOf(std::string_view row, const TableSchema& schema) const {
  const CellPlace first = begin.row == row ? begin : CellPlace();
  const CellPlace* last = end && end->row == row ? &*end : nullptr;
  if (first.starts_row() && last == nullptr) return {};

  // A row's delete marker has no family, and bears on every part.
  std::vector<Filter> parts = {Filter::Family(ByteTest::Equal(""))};
  for (uint32_t id = std::max(first.family, 1U); id <= schema.families.size(); ++id) {
    const bool is_last = last != nullptr && id == last->family;
    if (is_last && last->qualifier.empty()) break;
    if (const FamilySchema& family = schema.families[id - 1]; !family.dropped) {
      const std::string from = id == first.family ? first.qualifier : "";
      Filter part = Filter::Column(family.name, ByteTest::Binary(Compare::kGreaterOrEqual, from));
      if (is_last) {
        part = Filter::All({std::move(part),
                            Filter::Qualifier(ByteTest::Binary(Compare::kLess, last->qualifier))});
      }
      parts.push_back(std::move(part));
    }
    if (is_last) break;
  }
  return Filter::Any(std::move(parts));
}

std::vector<CellSpan> SpansOf(const Where& where, const TableSchema& schema) {
  std::vector<CellSpan> spans = {CellSpan()};
  for (const std::vector<Range>& alternatives : where.ranges) {
    std::vector<CellSpan> listed;
    listed.reserve(alternatives.size());
    for (const Range& range : alternatives) listed.push_back(SpanOf(range, schema));
    if (spans.size() * listed.size() > kMaxSpans) {
      Refuse(Fault::kBadScan, "The ranges make more than {} combinations", kMaxSpans);
    }
    std::vector<CellSpan> common;
    for (const CellSpan& a : spans) {
      for (const CellSpan& b : listed) {
        CellSpan both{std::max(a.begin, b.begin), EndsBefore(a, b) ? a.end : b.end};
        if (!both.empty()) common.push_back(std::move(both));
      }
    }
    spans = std::move(common);
  }
  return spans;
}

std::vector<CellSpan> Merged(std::vector<CellSpan> spans) {
  std::ranges::sort(spans, {}, &CellSpan::begin);
  std::vector<CellSpan> merged;
  for (CellSpan& span : spans) {
    if (merged.empty() || (merged.back().end && merged.back().end < span.begin)) {
      merged.push_back(std::move(span));
    } else if (EndsBefore(merged.back(), span)) {
      merged.back().end = std::move(span.end);
    }
  }
  return merged;
}

}  // namespace colonnade::hql
