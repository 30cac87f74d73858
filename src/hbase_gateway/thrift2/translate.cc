#include "hbase_gateway/thrift2/translate.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "hbase_gateway/core/faults.h"
#include "hbase_rules/names.h"

namespace colonnade::hbase {
namespace {

constexpr int8_t kPutType = 4;

// What gets and scans share.
template <typename Query>
FilteredRead ReadOfQuery(const ClientTable& table, const Query& query) {
  if (query.__isset.java_filter) {
    Fail(ErrorCode::kUnsupported, "A serialised Java filter is not supported. Use filterString");
  }
  FilteredRead read{.filter = table.FilterOf(query.filter)};
  for (const thrift2::Column& column : query.columns) {
    read.cells.columns.push_back({column.family});
    if (column.__isset.qualifier) read.cells.columns.back().qualifier = column.qualifier;
  }
  read.cells.columns = LaterWins(std::move(read.cells.columns));
  if (query.__isset.times) table.SetTimeRange(query.times.min, query.times.max, read.cells);
  if (query.__isset.versions) read.cells.versions = VersionCount(query.versions);
  return read;
}

Filter TimesOf(const ReadOptions& range) {
  if (range.min_time == range.max_time) return Filter::Times({});
  return Filter::Times({{range.min_time, range.max_time - 1}});
}

// A family's own range replaces that of the scan.
void AddFamilyTimes(const ClientTable& table, const thrift2::Scan& scan, FilteredRead& read) {
  std::vector<Filter> choices;
  std::vector<Filter> others = {TimesOf(read.cells)};
  for (const auto& [family, times] : scan.family_times) {
    ReadOptions range;
    table.SetTimeRange(times.min, times.max, range);
    choices.push_back(Filter::All({Filter::Column(family), TimesOf(range)}));
    others.push_back(Filter::Family(ByteTest::Binary(Compare::kNotEqual, family)));
    read.cells.min_time = std::min(read.cells.min_time, range.min_time);
    read.cells.max_time = std::max(read.cells.max_time, range.max_time);
  }
  choices.push_back(Filter::All(std::move(others)));
  read.filter = Filter::All({Filter::Any(std::move(choices)), std::move(read.filter)});
}

void AddCell(const Cell& cell, thrift2::Result& result) {
  if (result.cells.empty()) {
    result.key = cell.row;
    result.__isset.key = true;
  }
  thrift2::Cell& added = result.cells.emplace_back();
  added.family = cell.family;
  added.qualifier = cell.qualifier;
  added.value = cell.value;
  added.__set_timestamp(cell.timestamp);
  added.__set_type(kPutType);
}

template <typename Change>
RowWrite EmptyWrite(const Change& change, Durability usual) {
  if constexpr (requires { change.visibility; }) {
    if (change.__isset.visibility) {
      Fail(ErrorCode::kUnsupported,
           "Visibility labels are not supported. Grant rights on namespaces instead");
    }
  }
  CheckKey(change.key);
  const bool relaxed = change.logging == thrift2::kSkip || change.logging == thrift2::kLater;
  return {{change.key},
          relaxed                            ? Durability::kRelaxed
          : change.logging == thrift2::kSync ? Durability::kSynced
                                             : usual};
}

Op OpOf(thrift2::DeleteKind kind, const thrift2::Column& column) {
  switch (kind) {
    case thrift2::kVersion:
      return Op::kDeleteVersion;
    case thrift2::kColumn:
      return Op::kDeleteColumn;
    case thrift2::kFamily:
      return Op::kDeleteFamily;
    case thrift2::kFamilyVersion:
      if (column.__isset.timestamp) return Op::kDeleteFamilyVersion;
      throw BadArgument("DELETE_FAMILY_VERSION needs a timestamp");
  }
  throw BadArgument("Unknown type of delete");
}

}  // namespace

FilteredRead ReadOf(const ClientTable& table, const thrift2::Get& get) {
  FilteredRead read = ReadOfQuery(table, get);
  if (get.__isset.timestamp) table.time().Select(get.timestamp, read.cells);
  return read;
}

ScanRequest RequestOf(const ClientTable& table, const thrift2::Scan& scan) {
  const Direction direction = scan.reversed ? Direction::kReverse : Direction::kForward;
  ScanRequest request{.rows = RowsBetween(scan.start, scan.stop, direction),
                      .direction = direction,
                      .read = ReadOfQuery(table, scan),
                      .cells_per_result = static_cast<uint64_t>(std::max(scan.cells_per_result, 0)),
                      .max_rows = static_cast<uint64_t>(std::max(scan.max_rows, 0))};
  if (!scan.family_times.empty()) AddFamilyTimes(table, scan, request.read);
  return request;
}

Reply::Visit IntoResults(std::vector<thrift2::Result>& results) {
  return [&results](const Cell& cell) {
    if (cell.starts_row) {
      // Rows tend to be alike.
      const size_t usual_cells = results.empty() ? 0 : results.back().cells.size();
      results.emplace_back().cells.reserve(usual_cells);
    }
    AddCell(cell, results.back());
  };
}

Reply::Visit IntoResult(thrift2::Result& result) {
  return [&result](const Cell& cell) { AddCell(cell, result); };
}

Reply::Visit IntoResult(thrift2::Result& result, const thrift2::Get& get) {
  if (!get.__isset.cells_per_family && !get.__isset.family_offset) return IntoResult(result);
  return [&result, &get, family = uint32_t{0}, seen = int64_t{0}](const Cell& cell) mutable {
    if (std::exchange(family, cell.family_id) != cell.family_id) seen = 0;
    const int64_t place = seen++ - get.family_offset;
    const bool limited = get.__isset.cells_per_family && get.cells_per_family >= 0;
    if (place >= 0 && (!limited || place < get.cells_per_family)) AddCell(cell, result);
  };
}

RowWrite WriteOf(const ClientTable& table, const thrift2::Put& put, Durability usual) {
  RowWrite write = EmptyWrite(put, usual);
  if (put.cells.empty()) throw BadArgument("No columns to insert");
  const int64_t usual_time = put.__isset.timestamp ? put.timestamp : kNow;
  const int64_t ttl_millis = TtlMillisOf(put.attributes);
  write.row.cells.reserve(put.cells.size());
  for (const thrift2::Cell& cell : put.cells) {
    table.Add({Op::kPut, cell.family, cell.qualifier, cell.value,
               cell.__isset.timestamp ? cell.timestamp : usual_time, ttl_millis},
              write.row);
  }
  return write;
}

RowWrite WriteOf(const ClientTable& table, const thrift2::Delete& deletion, Durability usual) {
  RowWrite write = EmptyWrite(deletion, usual);
  if (deletion.columns.empty()) {
    table.Add(
        {.op = Op::kDeleteRow, .timestamp = deletion.__isset.timestamp ? deletion.timestamp : kNow},
        write.row);
  }
  for (const thrift2::Column& column : deletion.columns) {
    const Op op = OpOf(deletion.kind, column);
    const bool of_family = op == Op::kDeleteFamily || op == Op::kDeleteFamilyVersion;
    table.Add({op, column.family, of_family ? "" : column.qualifier, "",
               column.__isset.timestamp ? column.timestamp : kNow},
              write.row);
  }
  return write;
}

RowWrite WriteOf(const ClientTable& table, const thrift2::RowMutations& all, Durability usual) {
  CheckKey(all.key);
  RowWrite write{{all.key}, Durability::kRelaxed};
  const auto add = [&](RowWrite part) {
    if (part.row.key != all.key) throw BadArgument("All the mutations must be of the same row");
    std::ranges::move(part.row.cells, std::back_inserter(write.row.cells));
    if (part.durability == Durability::kSynced) write.durability = Durability::kSynced;
  };
  for (const thrift2::Mutation& mutation : all.mutations) {
    if (mutation.__isset.put) add(WriteOf(table, mutation.put, usual));
    if (mutation.__isset.deletion) add(WriteOf(table, mutation.deletion, usual));
  }
  return write;
}

RowWrite WriteOf(const thrift2::Increment& increment, Durability usual) {
  RowWrite write = EmptyWrite(increment, usual);
  for (const thrift2::Amount& cell : increment.amounts) {
    write.row.cells.push_back({Op::kIncrement, cell.family, cell.qualifier, "", kNow,
                               TtlMillisOf(increment.attributes), cell.amount});
  }
  return write;
}

RowWrite WriteOf(const thrift2::Append& append, Durability usual) {
  RowWrite write = EmptyWrite(append, usual);
  for (const thrift2::Cell& cell : append.cells) {
    write.row.cells.push_back({Op::kAppend, cell.family, cell.qualifier, cell.value, kNow,
                               TtlMillisOf(append.attributes)});
  }
  return write;
}

}  // namespace colonnade::hbase
