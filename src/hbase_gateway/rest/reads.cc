#include <algorithm>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "hbase_gateway/rest/cell_set.h"
#include "hbase_gateway/rest/resources.h"
#include "hbase_gateway/rest/row_path.h"
#include "hbase_rules/families.h"

namespace colonnade::hbase::rest {
namespace {

uint64_t LimitOrAll(int64_t limit) { return limit > 0 ? limit : Page::kAll; }

void RespondWithCells(const Request& request, CellSetWriter& cells) {
  if (cells.empty()) throw Refusal(404, "Not found");
  request.exchange.Respond(200, kJsonType, cells.Finish());
}

void GetValue(const Request& request, const RowPath& path) {
  if (path.rows || path.columns.size() != 1) {
    Fail(ErrorCode::kInvalid, "A raw value needs one row and one column. Ask for JSON instead");
  }
  const ClientTable table = request.client.Open(request.table, Right::kRead);
  std::optional<CellResult> first;
  Reply reply = request.client.NewReply([&](const Cell& cell) {
    if (!first) first = {std::string(cell.value), cell.timestamp};
  });
  table.Get(path.key, path.ReadOf(table, 1), reply);
  if (!first) throw Refusal(404, "Not found");
  request.exchange.Respond(200, kBytesType, first->value,
                           {{"X-Timestamp", std::to_string(first->timestamp)}});
}

// Applies the parameters of `/table/prefix*`.
ScanRequest OneShotScan(const Request& request, RowPath path, const ClientTable& table) {
  for (auto [at, end] = request.query.equal_range("column"); at != end; ++at) {
    for (const std::string_view name : absl::StrSplit(at->second, ',', absl::SkipEmpty())) {
      path.columns.emplace_back(name);
    }
  }
  path.from = request.Number("starttime", path.from);
  path.before = request.Number("endtime", path.before);
  const Direction direction =
      request.Parameter("reversed") == "true" ? Direction::kReverse : Direction::kForward;
  const KeyRange bounds = RowsBetween(request.Parameter("startrow").value_or(""),
                                      request.Parameter("endrow").value_or(""), direction);
  ScanRequest scan{
      .rows = *path.rows,
      .direction = direction,
      .read = path.ReadOf(table, request.Number("maxversions", request.Number("v", 1))),
      .max_rows = static_cast<uint64_t>(std::max<int64_t>(request.Number("limit", 0), 0))};
  scan.rows.begin = std::max(scan.rows.begin, bounds.begin);
  if (!bounds.end.empty() && (scan.rows.end.empty() || bounds.end < scan.rows.end)) {
    scan.rows.end = bounds.end;
  }
  scan.read.filter = table.FilterOf(request.Parameter("filter").value_or(""));
  return scan;
}

// However many rows there are, it holds only a page of them.
void StreamRows(const Request& request, const RowPath& path) {
  constexpr Page kPage = {.results = 256};
  const auto scan = request.client.StartScan(
      request.table, [&](const ClientTable& table) { return OneShotScan(request, path, table); });
  CellSetWriter cells;
  request.client.Read(*scan, kPage, cells.visit());
  if (cells.empty() && !request.path.back().ends_with('*')) throw Refusal(404, "Not found");
  request.exchange.BeginResponse(200, kJsonType);
  try {
    while (!scan->has_ended()) {
      request.exchange.WriteBody(cells.Take());
      request.client.Read(*scan, kPage, cells.visit());
    }
  } catch (const Error& error) {
    // It is too late for a status, so the response is cut off.
    throw net::Disconnected(error.what());
  }
  request.exchange.WriteBody(cells.Finish());
}

ScanRequest ScannerOf(const JsonPlace& body, const ClientTable& table) {
  const auto bytes_of = [&](std::string_view name) { return Bytes(Member(body, name)); };
  const auto is_set_to = [&](std::string_view name, std::string_view value) {
    return Member(body, name).Spelling() == value;
  };
  const std::string stop = bytes_of("endRow");
  ScanRequest scan{
      .rows = RowsBetween(bytes_of("startRow"), stop, Direction::kForward),
      .max_rows = static_cast<uint64_t>(std::max<int64_t>(NumberIn(body, "limit", 0), 0)),
      .cells_per_page = LimitOrAll(NumberIn(body, "batch", 0))};
  if (is_set_to("includeStartRow", "false")) scan.rows.begin = KeyAfter(scan.rows.begin);
  if (is_set_to("includeStopRow", "true") && !stop.empty()) scan.rows.end = KeyAfter(stop);
  std::vector<std::string> columns;
  for (const JsonPlace& column : Items(body, "column"))
    columns.push_back(FromBase64(column.Text()));
  std::ranges::sort(columns);
  scan.read.cells.columns = ParseColumns(columns);
  scan.read.cells.versions = VersionCount(NumberIn(body, "maxVersions", kUnlimited));
  if (Member(body, "startTime") || Member(body, "endTime")) {
    table.SetTimeRange(NumberIn(body, "startTime", 0), NumberIn(body, "endTime", kNow),
                       scan.read.cells);
  }
  if (const JsonPlace filter = Member(body, "filter")) {
    scan.read.filter = table.FilterOf(FilterText(filter.Spelling()));
  }
  return scan;
}

void OpenScanner(const Request& request) {
  const JsonInput body = request.ReadJson();
  const int32_t id = request.client.AddScanner(request.client.StartScan(
      request.table, [&](const ClientTable& table) { return ScannerOf(body.root(), table); }));
  const std::string location = fmt::format(
      "{}://{}/{}/scanner/{}", request.exchange.connection().is_tls() ? "https" : "http",
      request.exchange.Header("Host"), request.path[0], id);
  request.exchange.Respond(201, "text/plain", "", {{"Location", location}});
}

}  // namespace

void GetRows(const Request& request) {
  request.RequireMethod(request.Is("GET"));
  const RowPath path(std::span(request.path).subspan(1));
  if (request.exchange.Header("Accept") == kBytesType) return GetValue(request, path);
  request.RequireJsonWanted();
  if (path.rows) return StreamRows(request, path);
  const ClientTable table = request.client.Open(request.table, Right::kRead);
  CellSetWriter cells;
  Reply reply = request.client.NewReply(cells.visit());
  table.Get(path.key, path.ReadOf(table, request.Number("v", 1)), reply);
  RespondWithCells(request, cells);
}

void GetManyRows(const Request& request) {
  request.RequireMethod(request.Is("GET"));
  request.RequireJsonWanted();
  const ClientTable table = request.client.Open(request.table, Right::kRead);
  const Filter filter = table.FilterOf(request.Parameter("filter").value_or(""));
  CellSetWriter cells;
  Reply reply = request.client.NewReply(cells.visit());
  for (auto [at, end] = request.query.equal_range("row"); at != end; ++at) {
    // As in HBase, each is a path, and so is decoded once more.
    std::vector<std::string_view> parts = absl::StrSplit(at->second, '/');
    if (parts.size() == 1 && request.path.size() > 2) parts.push_back(request.path[2]);
    const RowPath path(parts);
    if (path.rows) Fail(ErrorCode::kInvalid, "Each row of a multiget must be one key");
    FilteredRead read = path.ReadOf(table, request.Number("v", 1));
    read.filter = filter;
    table.Get(path.key, read, reply);
  }
  RespondWithCells(request, cells);
}

void ServeScanner(const Request& request) {
  if (request.path.size() == 2) {
    request.RequireMethod(request.IsWrite());
    return OpenScanner(request);
  }
  request.RequireMethod(request.Is("GET") || request.Is("DELETE"));
  int32_t id = 0;
  std::shared_ptr<Scan> scan;
  try {
    if (absl::SimpleAtoi(request.path[2], &id)) scan = request.client.FindScanner(id);
  } catch (const BadArgument&) {
    // Refused below, like an id that is no number.
  }
  if (!scan) throw Refusal(404, "There is no such scanner");
  if (request.Is("DELETE")) {
    request.client.CloseScanner(id);
    return request.Respond(200);
  }
  request.RequireJsonWanted();
  const int64_t asked = request.Number("c", 0);
  CellSetWriter cells;
  request.client.Read(*scan,
                      {.results = LimitOrAll(request.Number("n", 0)),
                       .cells = asked > 0 ? asked : scan->request().cells_per_page},
                      cells.visit());
  cells.empty() ? request.Respond(204) : RespondWithCells(request, cells);
}

}  // namespace colonnade::hbase::rest
