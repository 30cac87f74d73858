#include <vector>

#include "base/error.h"
#include "hbase_shell/arguments.h"
#include "hbase_shell/call.h"

namespace colonnade::hbase {
namespace {

const std::string& RowOf(const Call& call) { return TextOf(call.arguments[1], "The row"); }

ColumnSelector SelectorOf(const Call& call) {
  return ParseColumn(TextOf(call.arguments[2], "The column"));
}

// To a write, a bare family means its empty qualifier.
ColumnName ColumnOf(const Call& call) {
  const ColumnSelector column = SelectorOf(call);
  return {column.family, column.qualifier.value_or("")};
}

void ApplyTo(WideTable& table, const std::string& row, const CellMutation& cell) {
  const RowMutation mutation{row, {cell}};
  table.Apply({&mutation, 1});
}

void DeleteRowsWithPrefix(const Call& call, WideTable& table, const CellMutation& cell) {
  constexpr size_t kRowsPerWrite = 10'000;
  const Argument& hash = call.arguments[1];
  RequireOptions(hash, "ROWPREFIXFILTER CACHE");
  const Argument* prefix = Find(hash, "ROWPREFIXFILTER");
  if (prefix == nullptr) Fail(ErrorCode::kInvalid, "Give a row, or {{ROWPREFIXFILTER => 'p'}}");
  const auto cursor = table.Scan(KeysWithPrefix(TextOf(*prefix, "ROWPREFIXFILTER")));
  std::vector<RowMutation> rows;
  for (; const Cell* first = cursor->Next(); cursor->SkipRow()) {
    rows.push_back({std::string(first->row), {cell}});
    if (rows.size() < kRowsPerWrite) continue;
    call.cancel.ThrowIfCancelled();
    table.Apply(rows);
    rows.clear();
  }
  table.Apply(rows);
}

}  // namespace

void Put(const Call& call) {
  const std::shared_ptr<WideTable> table = call.OpenTable();
  const ColumnName column = ColumnOf(call);
  CellMutation cell{Op::kPut, column.family, column.qualifier,
                    TextOf(call.arguments[3], "The value")};
  for (const Argument& argument : call.arguments.subspan(4)) {
    if (!argument.is_hash()) {
      cell.timestamp = TimestampsShownAs(MillisOf(argument), *table, RowOf(call),
                                         {column.family, column.qualifier})
                           .front();
      continue;
    }
    RequireOptions(argument, "TTL");
    if (const Argument* ttl = Find(argument, "TTL")) {
      cell.ttl_millis = IntegerOf(*ttl, "TTL", 1, kMaxLong);
    }
  }
  ApplyTo(*table, RowOf(call), cell);
}

void Delete(const Call& call) {
  const std::shared_ptr<WideTable> table = call.OpenTable();
  const ColumnSelector column = SelectorOf(call);
  CellMutation cell{column.qualifier ? Op::kDeleteVersion : Op::kDeleteFamilyVersion, column.family,
                    column.qualifier.value_or("")};
  if (call.arguments.size() == 3) {
    if (!column.qualifier)
      call.out.Warn("This deletes no older cell. For a family, use deleteall.");
    return ApplyTo(*table, RowOf(call), cell);
  }
  RowMutation row{RowOf(call)};
  for (const int64_t timestamp :
       TimestampsShownAs(MillisOf(call.arguments[3]), *table, row.key, column)) {
    cell.timestamp = timestamp;
    row.cells.push_back(cell);
  }
  table->Apply({&row, 1});
}

void DeleteAll(const Call& call) {
  const std::shared_ptr<WideTable> table = call.OpenTable();
  CellMutation cell{Op::kDeleteRow};
  if (call.arguments.size() > 2 && call.arguments[2].kind != Argument::Kind::kNil &&
      !TextOf(call.arguments[2], "The column").empty()) {
    const ColumnSelector column = SelectorOf(call);
    cell = {column.qualifier ? Op::kDeleteColumn : Op::kDeleteFamily, column.family,
            column.qualifier.value_or("")};
  }
  if (call.arguments.size() > 3)
    cell.timestamp = TimeScale(*table).Last(MillisOf(call.arguments[3]));
  if (call.arguments[1].is_hash()) {
    DeleteRowsWithPrefix(call, *table, cell);
  } else {
    ApplyTo(*table, RowOf(call), cell);
  }
}

void Increment(const Call& call) {
  const int64_t amount = call.arguments.size() > 3
                             ? IntegerOf(call.arguments[3], "The amount", -kMaxLong - 1, kMaxLong)
                             : 1;
  const int64_t value = call.OpenTable()->Increment(RowOf(call), ColumnOf(call), amount);
  call.out.Line(fmt::format("COUNTER VALUE = {}", value));
}

void Append(const Call& call) {
  const std::string value =
      call.OpenTable()->Append(RowOf(call), ColumnOf(call), TextOf(call.arguments[3], "The value"));
  call.out.Line("CURRENT VALUE = " + Printable(value));
}

}  // namespace colonnade::hbase
