#include <utility>

#include "absl/strings/ascii.h"
#include "hbase_gateway/rest/cell_set.h"
#include "hbase_gateway/rest/resources.h"
#include "hbase_gateway/rest/row_path.h"

namespace colonnade::hbase::rest {
namespace {

struct GivenCell {
  std::string column;
  std::string value;
  int64_t timestamp = kNow;
};

struct GivenRow {
  std::string key;
  std::vector<GivenCell> cells;
};

// The path supplies the key and the columns that the body leaves out.
std::vector<GivenRow> RowsIn(const JsonPlace& body, const RowPath& path) {
  std::vector<GivenRow> rows;
  for (const JsonPlace& row : Items(body, "Row")) {
    const JsonPlace key = Member(row, "key");
    GivenRow& given = rows.emplace_back(key ? Bytes(key) : path.key);
    auto unused = path.columns.begin();
    for (const JsonPlace& cell : Items(row, "Cell")) {
      const JsonPlace column = Member(cell, "column");
      if (!column && unused == path.columns.end()) {
        Fail(ErrorCode::kInvalid, "Each Cell needs a column");
      }
      given.cells.push_back({column ? Bytes(column) : *unused++, Bytes(Member(cell, "$")),
                             NumberIn(cell, "timestamp", kNow)});
    }
    if (given.cells.empty()) Fail(ErrorCode::kInvalid, "Each Row needs a Cell");
  }
  if (rows.empty()) Fail(ErrorCode::kInvalid, "The body has no Row");
  return rows;
}

GivenRow RawRow(const Request& request, const RowPath& path) {
  const auto header_or = [&](std::string_view name, const std::string& otherwise) {
    const std::string_view value = request.exchange.Header(name);
    return value.empty() ? otherwise : std::string(value);
  };
  GivenCell cell{header_or("X-Column", path.columns.empty() ? "" : path.columns.front()), "",
                 WholeNumber("X-Timestamp", header_or("X-Timestamp", std::to_string(path.before)))};
  GivenRow row{header_or("X-Row", path.key), {std::move(cell)}};
  row.cells.front().value = request.ReadBody();
  return row;
}

RowMutation PutsOf(const ClientTable& table, GivenRow given) {
  RowMutation row{std::move(given.key)};
  for (GivenCell& cell : given.cells) {
    ColumnName column = RequireColumn(cell.column);
    table.Add({Op::kPut, std::move(column.family), std::move(column.qualifier),
               std::move(cell.value), cell.timestamp},
              row);
  }
  return row;
}

// The last cell is the check. The others are put or deleted.
bool ApplyChecked(const ClientTable& table, GivenRow given, bool deletes, Durability durability) {
  const GivenCell last = std::move(given.cells.back());
  given.cells.pop_back();
  const ColumnName checked = RequireColumn(last.column);
  RowMutation row{given.key};
  if (!deletes) {
    if (given.cells.empty()) Fail(ErrorCode::kInvalid, "Give the cells to put, then one to check");
    row = PutsOf(table, std::move(given));
  } else if (given.cells.empty()) {
    table.Add(DeletionOf(last.column, kNow), row);
  } else {
    for (const GivenCell& cell : given.cells) {
      CellMutation deletion = DeletionOf(cell.column, cell.timestamp);
      if (deletion.op == Op::kDeleteColumn) deletion.op = Op::kDeleteVersion;
      table.Add(std::move(deletion), row);
    }
  }
  return table.wide().CheckAndApply({checked.family, checked.qualifier, last.value}, row,
                                    durability);
}

void ChangeValues(const Request& request, const ClientTable& table, const GivenRow& given, Op op) {
  RowMutation row{given.key};
  for (const GivenCell& cell : given.cells) {
    const ColumnName column = RequireColumn(cell.column);
    CellMutation& change = row.cells.emplace_back(op, column.family, column.qualifier);
    if (op == Op::kAppend) {
      change.value = cell.value;
    } else {
      change.amount = WholeNumber("An amount", cell.value);
    }
  }
  CellSetWriter cells;
  Reply reply = request.client.NewReply(cells.visit());
  table.Change(row, request.client.durability(), reply);
  if (request.Parameter("rr") != "true") return request.Respond(200);
  request.exchange.Respond(200, kJsonType, cells.Finish());
}

}  // namespace

void PutRows(const Request& request) {
  const RowPath path(std::span(request.path).subspan(1));
  const ClientTable table = request.client.Open(request.table, Right::kWrite);
  const Durability durability = request.client.durability();
  std::vector<GivenRow> given;
  if (request.exchange.Header("Content-Type") == kBytesType) {
    given.push_back(RawRow(request, path));
  } else {
    given = RowsIn(request.ReadJson().root(), path);
  }
  const std::string check = absl::AsciiStrToLower(request.Parameter("check").value_or(""));
  if (check.empty()) {
    std::vector<RowMutation> rows;
    for (GivenRow& row : given) rows.push_back(PutsOf(table, std::move(row)));
    table.wide().Apply(rows, durability);
    return request.Respond(200);
  }
  if (given.size() != 1) Fail(ErrorCode::kInvalid, "With check, the body must have one Row");
  if (check == "append" || check == "increment") {
    ChangeValues(request, table, given.front(), check == "append" ? Op::kAppend : Op::kIncrement);
  } else if (check == "put" || check == "delete") {
    const bool held = ApplyChecked(table, std::move(given.front()), check == "delete", durability);
    request.Respond(held ? 200 : 304);
  } else {
    Fail(ErrorCode::kInvalid, "check may be put, delete, append or increment");
  }
}

void DeleteRow(const Request& request) {
  const RowPath path(std::span(request.path).subspan(1));
  if (path.rows || path.from != 0) {
    Fail(ErrorCode::kInvalid, "A delete takes one key, and at most one timestamp");
  }
  const ClientTable table = request.client.Open(request.table, Right::kWrite);
  RowMutation row{path.key};
  if (path.columns.empty()) table.Add({.op = Op::kDeleteRow, .timestamp = path.before}, row);
  for (const std::string& column : path.columns) table.Add(DeletionOf(column, path.before), row);
  table.wide().Apply({&row, 1}, request.client.durability());
  request.Respond(200);
}

}  // namespace colonnade::hbase::rest
