#include "filters/filter.h"

#include <algorithm>
#include <utility>

namespace colonnade {
namespace {

Filter Combine(Filter::Kind kind, std::vector<Filter> filters) {
  if (filters.size() == 1) return std::move(filters.front());
  return {.kind = kind, .children = std::move(filters)};
}

Filter Around(Filter::Kind kind, Filter child) {
  Filter filter{.kind = kind};
  filter.children.push_back(std::move(child));
  return filter;
}

}  // namespace

Filter Filter::All(std::vector<Filter> filters) {
  std::erase_if(filters, [](const Filter& filter) { return filter.keeps_everything(); });
  return Combine(Kind::kAll, std::move(filters));
}

Filter Filter::Any(std::vector<Filter> filters) { return Combine(Kind::kAny, std::move(filters)); }

Filter Filter::Row(ByteTest test) { return {.kind = Kind::kRow, .test = std::move(test)}; }

Filter Filter::Family(ByteTest test) { return {.kind = Kind::kFamily, .test = std::move(test)}; }

Filter Filter::Qualifier(ByteTest test) {
  return {.kind = Kind::kQualifier, .test = std::move(test)};
}

Filter Filter::Value(ByteTest test) { return {.kind = Kind::kValue, .test = std::move(test)}; }

Filter Filter::Times(std::vector<TimeSpan> times) {
  std::ranges::sort(times, {}, &TimeSpan::first);
  Filter filter{.kind = Kind::kTimes};
  for (const TimeSpan& span : times) {
    if (filter.times.empty() || filter.times.back().last < span.first) filter.times.push_back(span);
    filter.times.back().last = std::max(filter.times.back().last, span.last);
  }
  return filter;
}

Filter Filter::Column(std::string family, ByteTest qualifier, ByteTest value) {
  return All({Family(ByteTest::Equal(std::move(family))), Qualifier(std::move(qualifier)),
              Value(std::move(value))});
}

Filter Filter::ColumnSlice(uint64_t limit, uint64_t offset) {
  return {.kind = Kind::kColumnSlice, .limit = limit, .offset = offset};
}

Filter Filter::StopAfter(std::string row) {
  return {.kind = Kind::kStopAfter, .row = std::move(row)};
}

Filter Filter::Page(uint64_t rows) { return {.kind = Kind::kPage, .limit = rows}; }

Filter Filter::While(Filter filter) { return Around(Kind::kWhile, std::move(filter)); }

Filter Filter::KeyOnly(bool length_as_value) {
  return {.kind = length_as_value ? Kind::kLengthAsValue : Kind::kNoValue};
}

Filter Filter::RowHas(Filter filter) { return Around(Kind::kRowHas, std::move(filter)); }

Filter Filter::RowLacks(Filter filter) { return Around(Kind::kRowLacks, std::move(filter)); }

Filter Filter::Skip(Filter filter) { return Around(Kind::kSkip, std::move(filter)); }

Filter Filter::SameTimeAs(Filter filter) { return Around(Kind::kSameTimeAs, std::move(filter)); }

}  // namespace colonnade
