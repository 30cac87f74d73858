#include <absl/strings/numbers.h>

#include "base/error.h"
#include "cells/wide_table.h"
#include "filters/byte_test.h"
#include "http_api/fields.h"
#include "http_api/replies.h"
#include "http_api/routes.h"

namespace colonnade::http_api {
namespace {

constexpr size_t kMaxCellsOfRow = 1000;
constexpr size_t kMaxShownValueBytes = 64 << 10;
constexpr size_t kFullPageBytes = 8 << 20;

uint64_t LimitOf(const Fields& fields) { return fields.Count("limit", 1, 10'000).value_or(100); }

std::optional<int64_t> TimestampOf(const Fields& fields) {
  const std::optional<std::string> text = fields.Text("timestamp");
  if (!text) return std::nullopt;
  int64_t timestamp = 0;
  if (!absl::SimpleAtoi(*text, &timestamp)) {
    Fail(ErrorCode::kInvalid, "`timestamp` must be the digits of a 64-bit integer");
  }
  return timestamp;
}

Json CellJson(const Cell& cell, size_t max_value_bytes) {
  size_t shown = cell.value.size();
  std::optional<size_t> whole_size;
  if (shown > max_value_bytes) {
    whole_size = std::exchange(shown, max_value_bytes);
    // Text that is cut within a character would be shown as Base64.
    while (shown + 3 > max_value_bytes && (cell.value[shown] & 0xC0) == 0x80) --shown;
  }
  return Json::Object({{"family", cell.family},
                       {"qualifier", Json::Bytes(cell.qualifier)},
                       {"timestamp", fmt::to_string(cell.timestamp)},
                       {"value", Json::Bytes(cell.value.substr(0, shown))},
                       {"size", whole_size}});
}

// Reads the row that starts at `cell`, and leaves `cell` at the start of the next.
Json TakeRow(CellCursor& cursor, const Cell*& cell) {
  const Json key = Json::Bytes(cell->row);
  std::vector<Json> cells;
  size_t bytes = 0;
  bool more = false;
  do {
    more = cells.size() == kMaxCellsOfRow || bytes >= kFullPageBytes;
    if (more) {
      cursor.SkipRow();
    } else {
      bytes += cells.emplace_back(CellJson(*cell, kMaxShownValueBytes)).text().size();
    }
    cell = cursor.Next();
  } while (cell != nullptr && !cell->starts_row);
  return Json::Object({{"key", key}, {"cells", cells}, {"moreCells", more}});
}

void ScanRows(Service& service, const HttpCall& call) {
  const std::shared_ptr<WideTable> table = WideTableAt(call, service, Right::kRead);
  const Fields fields(JsonBody(call), {"prefix", "start", "limit"});
  const uint64_t limit = LimitOf(fields);
  KeyRange range = KeysWithPrefix(fields.Bytes("prefix").value_or(""));
  range.begin = std::max(range.begin, fields.Bytes("start").value_or(""));

  const std::unique_ptr<CellCursor> cursor = table->Scan(range);
  const Cell* cell = cursor->Next();
  std::vector<Json> rows;
  for (size_t bytes = 0; cell != nullptr && rows.size() < limit && bytes < kFullPageBytes;) {
    bytes += rows.emplace_back(TakeRow(*cursor, cell)).text().size();
  }
  std::optional<Json> next;
  if (cell != nullptr) next = Json::Bytes(cell->row);
  Reply(call, Json::Object({{"rows", rows}, {"next", next}}));
}

void ListVersions(Service& service, const HttpCall& call) {
  const std::shared_ptr<WideTable> table = WideTableAt(call, service, Right::kRead);
  const Fields fields(JsonBody(call), {"row", "family", "qualifier", "limit"});
  const std::string row = fields.RequiredBytes("row");
  const ReadOptions options{
      .columns = {{fields.RequiredText("family"), fields.RequiredBytes("qualifier")}},
      .versions = static_cast<uint32_t>(LimitOf(fields))};
  const std::unique_ptr<CellCursor> cursor = table->Get(row, options);
  std::vector<Json> versions;
  size_t bytes = 0;
  while (const Cell* cell = cursor->Next()) {
    bytes += versions.emplace_back(CellJson(*cell, kMaxValueBytes)).text().size();
    if (bytes > service.limits().message_bytes) {
      Fail(ErrorCode::kLimit, "These versions pass the limit of {} bytes. Lower `limit`",
           service.limits().message_bytes);
    }
  }
  Reply(call, versions);
}

void PutCell(Service& service, const HttpCall& call) {
  const std::shared_ptr<WideTable> table = WideTableAt(call, service, Right::kWrite);
  const Fields fields(JsonBody(call), {"row", "family", "qualifier", "value", "timestamp"});
  const std::string family = fields.RequiredText("family");
  std::string value = fields.RequiredBytes("value");
  const TableSchema& schema = table->schema();
  // A bare number would be added to a counter.
  if (schema.families[RequireFamily(schema, family) - 1].counter) value.insert(0, "=");
  RowMutation row{fields.RequiredBytes("row")};
  row.Put(family, fields.RequiredBytes("qualifier"), std::move(value),
          TimestampOf(fields).value_or(kNow));
  table->Apply({&row, 1});
  ReplyDone(call);
}

void DeleteCells(Service& service, const HttpCall& call) {
  const std::shared_ptr<WideTable> table = WideTableAt(call, service, Right::kWrite);
  const Fields fields(JsonBody(call), {"row", "family", "qualifier", "timestamp"});
  const std::optional<std::string> family = fields.Text("family");
  const std::optional<std::string> qualifier = fields.Bytes("qualifier");
  const std::optional<int64_t> timestamp = TimestampOf(fields);
  if ((qualifier && !family) || (timestamp && !qualifier)) {
    Fail(ErrorCode::kInvalid, "`qualifier` needs `family`, and `timestamp` needs both");
  }
  const Op op = timestamp   ? Op::kDeleteVersion
                : qualifier ? Op::kDeleteColumn
                : family    ? Op::kDeleteFamily
                            : Op::kDeleteRow;
  RowMutation row{fields.RequiredBytes("row")};
  row.Delete(op, family.value_or(""), qualifier.value_or(""), timestamp.value_or(kNow));
  table->Apply({&row, 1});
  ReplyDone(call);
}

}  // namespace

std::shared_ptr<WideTable> WideTableAt(const HttpCall& call, Service& service, Right right) {
  const TableName name{call.path[0], call.path[1]};
  call.access.Require(right, name.database);
  std::shared_ptr<WideTable> table = service.instance().warehouse().FindWideTable(name);
  if (!table) Fail(ErrorCode::kNotFound, "There is no wide table {}.{}", name.database, name.name);
  return table;
}

void AddRowRoutes(Router& router, Service& service) {
  const auto add = [&](std::string_view verb, auto* handler) {
    router.Add("POST", fmt::format("/api/v1/databases/{{database}}/wide-tables/{{table}}/{}", verb),
               std::bind_front(handler, std::ref(service)));
  };
  add("scan", ScanRows);
  add("versions", ListVersions);
  add("put", PutCell);
  add("delete", DeleteCells);
}

}  // namespace colonnade::http_api
