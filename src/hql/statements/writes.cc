#include <random>

#include "hql/statements/statements.h"
#include "hql/statements/ticks.h"

namespace colonnade::hql {
namespace {

// A random UUID: version 4, variant 1.
std::string NewGuid() {
  static thread_local std::random_device device;
  const auto bits = [](int count) {
    return std::uniform_int_distribution<uint64_t>(0, (uint64_t{1} << count) - 1)(device);
  };
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", bits(32), bits(16), bits(12),
                     0x8000 | bits(14), bits(48));
}

Op DeleteOp(const Delete& removal, const ColumnSelector& column) {
  if (removal.one_version) return Op::kDeleteVersion;
  return column.qualifier ? Op::kDeleteColumn : Op::kDeleteFamily;
}

}  // namespace

void Run(const Insert& insert, Context& context) {
  const std::shared_ptr<WideTable> table = context.OpenTable(insert.table);
  // A mutation for each tuple, so that each gets its own automatic timestamp.
  std::vector<RowMutation> rows;
  rows.reserve(insert.tuples.size());
  for (const Insert::Tuple& tuple : insert.tuples) {
    auto [family, qualifier] = SplitColumn(tuple.column);
    RowMutation& row = rows.emplace_back();
    row.key = tuple.row ? *tuple.row : NewGuid();
    row.Put(std::move(family), qualifier.value_or(""), tuple.value ? *tuple.value : NewGuid(),
            ToTicks(tuple.time, table->schema().time_unit));
  }
  table->Apply(rows);
}

void Run(const Delete& removal, Context& context) {
  const std::shared_ptr<WideTable> table = context.OpenTable(removal.table);
  const TableSchema& schema = table->schema();
  const int64_t ticks = ToTicks(removal.time, schema.time_unit);
  // Hypertable reports the first time that a delete spares.
  const int64_t reported = removal.time == kNow ? 0 : removal.time + (removal.one_version ? 0 : 1);

  RowMutation row;
  row.key = removal.row;
  std::string notices;
  const auto add = [&](Op op, const ColumnSelector& column, uint32_t id) {
    row.Delete(op, column.family, column.qualifier.value_or(""), ticks);
    notices += fmt::format("delete: row='{}' family={} ts={}\n", row.key, id, reported);
  };
  if (removal.columns.empty()) add(Op::kDeleteRow, {}, 0);
  for (const ColumnSelector& column : removal.columns) {
    add(DeleteOp(removal, column), column, RequireFamily(schema, column.family));
  }
  table->Apply({&row, 1});
  context.host.Inform(notices);
}

}  // namespace colonnade::hql
