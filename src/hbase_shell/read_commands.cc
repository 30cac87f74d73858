#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "base/coding.h"
#include "base/error.h"
#include "hbase_shell/arguments.h"
#include "hbase_shell/call.h"

namespace colonnade::hbase {
namespace {

constexpr int64_t kMaxInt = std::numeric_limits<int32_t>::max();
constexpr int64_t kMaxLong = std::numeric_limits<int64_t>::max();

constexpr std::string_view kGetOptions = "COLUMN COLUMNS TIMESTAMP TIMERANGE VERSIONS MAXLENGTH";
constexpr std::string_view kScanOptions =
    "STARTROW STOPROW ENDROW ROWPREFIXFILTER LIMIT REVERSED RAW CACHE CACHE_BLOCKS BATCH";

std::string_view MarkerName(Op op) {
  switch (op) {
    case Op::kDeleteVersion:
      return "Delete";
    case Op::kDeleteColumn:
      return "DeleteColumn";
    case Op::kDeleteFamilyVersion:
      return "DeleteFamilyVersion";
    default:
      return "DeleteFamily";
  }
}

// Which cells to read and how to show them: what get, scan and count share.
class CellRequest {
 public:
  explicit CellRequest(const WideTable& table) : time_(table) {}

  void AddColumns(const Argument& columns) {
    for (const Argument& item : ItemsOf(columns)) {
      std::string_view text = TextOf(item, "A column");
      for (const auto& [suffix, bytes] : {std::pair<std::string_view, size_t>(":toInt", 4),
                                          std::pair<std::string_view, size_t>(":toLong", 8)}) {
        if (!text.ends_with(suffix) || text.find(':') == text.size() - suffix.size()) continue;
        text.remove_suffix(suffix.size());
        number_bytes_[Printable(text)] = bytes;
      }
      options_.columns.push_back(ParseColumn(text));
    }
  }

  void AddOptions(const Argument& hash) {
    for (const char* key : {"COLUMN", "COLUMNS"}) {
      if (const Argument* columns = Find(hash, key)) AddColumns(*columns);
    }
    if (const Argument* timestamp = Find(hash, "TIMESTAMP")) {
      options_.min_time = time_.First(*timestamp);
      options_.max_time = std::min(time_.Last(*timestamp), kMaxLong - 1) + 1;
    }
    if (const Argument* range = Find(hash, "TIMERANGE")) SetTimeRange(*range);
    if (const Argument* versions = Find(hash, "VERSIONS")) {
      options_.versions = static_cast<uint32_t>(IntegerOf(*versions, "VERSIONS", 1, kMaxInt));
    }
    if (const Argument* length = Find(hash, "MAXLENGTH")) {
      max_length_ = static_cast<size_t>(IntegerOf(*length, "MAXLENGTH", -1, kMaxInt));
    }
    if (const Argument* raw = Find(hash, "RAW")) options_.raw = BooleanOf(*raw, "RAW");
  }

  const ReadOptions& options() const { return options_; }

  static std::string ColumnOf(const Cell& cell) {
    return Printable(cell.family) + ':' + Printable(cell.qualifier);
  }

  std::string Describe(const Cell& cell, const std::string& column) const {
    std::string text = fmt::format("timestamp={}, ", time_.Millis(cell.timestamp));
    if (cell.op == Op::kPut) {
      text.append("value=").append(ValueOf(cell, column));
    } else {
      text.append("type=").append(MarkerName(cell.op));
    }
    if (text.size() > max_length_) text.resize(max_length_);
    return text;
  }

 private:
  void SetTimeRange(const Argument& range) {
    if (ItemsOf(range).size() != 2) Fail(ErrorCode::kInvalid, "TIMERANGE must be [min, max]");
    options_.min_time = time_.First(range.items[0]);
    options_.max_time = time_.First(range.items[1]);
    if (options_.max_time < options_.min_time) {
      Fail(ErrorCode::kInvalid, "TIMERANGE ends before it begins");
    }
  }

  std::string ValueOf(const Cell& cell, const std::string& column) const {
    const auto found = number_bytes_.find(column);
    if (found == number_bytes_.end()) return Printable(cell.value);
    const size_t bytes = found->second;
    if (cell.value.size() != bytes) {
      Fail(ErrorCode::kInvalid, "{} of row {} is {} bytes wide, so it is no {}-byte number", column,
           Printable(cell.row), cell.value.size(), bytes);
    }
    const uint64_t bits = ByteReader(cell.value).BigEndian(bytes);
    return std::to_string(bytes == 4 ? static_cast<int32_t>(bits) : static_cast<int64_t>(bits));
  }

  TimeScale time_;
  ReadOptions options_;
  std::map<std::string, size_t> number_bytes_;  // Of columns to show as numbers.
  size_t max_length_ = std::string::npos;
};

// HBase starts at STARTROW and stops before STOPROW, in either direction.
KeyRange RowsOf(const Argument& hash, Direction direction) {
  const auto text_of = [&](std::string_view key) {
    const Argument* value = Find(hash, key);
    return value != nullptr ? TextOf(*value, key) : std::string();
  };
  if (Find(hash, "ROWPREFIXFILTER") != nullptr) return RowsWithPrefix(text_of("ROWPREFIXFILTER"));
  const std::string start = text_of("STARTROW");
  const std::string stop = text_of(Find(hash, "STOPROW") != nullptr ? "STOPROW" : "ENDROW");
  const auto after = [](const std::string& key) { return key.empty() ? key : key + '\0'; };
  if (start == stop) return {start, after(start)};
  return direction == Direction::kForward ? KeyRange{start, stop}
                                          : KeyRange{after(stop), after(start)};
}

// The cells that a scan's options select, up to its LIMIT of rows.
class ShellScan {
 public:
  ShellScan(const Call& call, const Argument& hash)
      : cancel_(call.cancel), table_(call.OpenTable()), request_(*table_) {
    request_.AddOptions(hash);
    if (const Argument* limit = Find(hash, "LIMIT")) {
      limit_ = IntegerOf(*limit, "LIMIT", -1, kMaxLong);
    }
    const Argument* reversed = Find(hash, "REVERSED");
    const Direction direction = reversed != nullptr && BooleanOf(*reversed, "REVERSED")
                                    ? Direction::kReverse
                                    : Direction::kForward;
    cursor_ = table_->Scan(RowsOf(hash, direction), request_.options(), direction);
  }

  const Cell* Next() {
    cancel_.ThrowIfCancelled();
    const Cell* cell = cursor_->Next();
    if (cell == nullptr || !cell->starts_row) return cell;
    if (limit_ > 0 && rows_ == limit_) return nullptr;
    ++rows_;
    return cell;
  }
  void SkipRow() { cursor_->SkipRow(); }

  const TableSchema& schema() const { return table_->schema(); }
  const CellRequest& request() const { return request_; }
  int64_t rows() const { return rows_; }

 private:
  const CancelToken& cancel_;
  const std::shared_ptr<WideTable> table_;
  CellRequest request_;
  std::unique_ptr<CellCursor> cursor_;
  int64_t limit_ = 0;
  int64_t rows_ = 0;
};

Argument ScanOptions(const Call& call, std::string_view more = "") {
  if (call.arguments.size() == 1) return {.kind = Argument::Kind::kHash};
  RequireOptions(call.arguments[1], fmt::format("{} {}{}", kGetOptions, kScanOptions, more));
  return call.arguments[1];
}

}  // namespace

void Get(const Call& call) {
  const std::shared_ptr<WideTable> table = call.OpenTable();
  CellRequest request(*table);
  for (const Argument& argument : call.arguments.subspan(2)) {
    if (!argument.is_hash()) {
      request.AddColumns(argument);
      continue;
    }
    RequireOptions(argument, kGetOptions);
    if (call.arguments.size() == 3 && argument.keys == std::vector<std::string>{"VERSIONS"}) {
      Fail(ErrorCode::kInvalid, "VERSIONS needs a COLUMN, a TIMESTAMP or a TIMERANGE beside it");
    }
    request.AddOptions(argument);
  }
  const auto cursor = table->Get(TextOf(call.arguments[1], "The row"), request.options());
  call.out.Heading("COLUMN", "CELL");
  uint64_t rows = 0;
  for (; const Cell* cell = cursor->Next(); rows = 1) {
    call.cancel.ThrowIfCancelled();
    const std::string column = CellRequest::ColumnOf(*cell);
    call.out.Row(column, request.Describe(*cell, column));
  }
  call.out.RowCount(rows);
}

void Scan(const Call& call) {
  ShellScan scan(call, ScanOptions(call));
  call.out.Heading("ROW", "COLUMN+CELL");
  const auto print = [&](const Cell& cell) {
    const std::string column = CellRequest::ColumnOf(cell);
    call.out.Row(Printable(cell.row),
                 fmt::format("column={}, {}", column, scan.request().Describe(cell, column)));
  };
  while (const Cell* cell = scan.Next()) {
    if (cell->op != Op::kDeleteRow) {
      print(*cell);
      continue;
    }
    // HBase deletes a row by marking each of its families.
    for (Cell marker = *cell; const FamilySchema& family : scan.schema().families) {
      marker.family = family.name;
      if (!family.dropped) print(marker);
    }
  }
  call.out.RowCount(scan.rows());
}

void Count(const Call& call) {
  constexpr int64_t kUsualInterval = 1000;
  const bool bare_interval = call.arguments.size() == 2 && !call.arguments[1].is_hash();
  const Argument hash =
      bare_interval ? Argument{.kind = Argument::Kind::kHash} : ScanOptions(call, " INTERVAL");
  const Argument* given = bare_interval ? &call.arguments[1] : Find(hash, "INTERVAL");
  const int64_t interval =
      given != nullptr ? IntegerOf(*given, "INTERVAL", 1, kMaxLong) : kUsualInterval;
  ShellScan scan(call, hash);
  for (; const Cell* cell = scan.Next(); scan.SkipRow()) {
    if (scan.rows() % interval != 0) continue;
    call.out.Line(fmt::format("Current count: {}, row: {}", scan.rows(), Printable(cell->row)));
    call.out.Flush();
  }
  call.out.RowCount(scan.rows());
}

void GetCounter(const Call& call) {
  const std::shared_ptr<WideTable> table = call.OpenTable();
  ColumnSelector column = ParseColumn(TextOf(call.arguments[2], "The column"));
  column.qualifier = column.qualifier.value_or("");
  const auto cursor = table->Get(TextOf(call.arguments[1], "The row"), {.columns = {column}});
  const Cell* cell = cursor->Next();
  if (cell == nullptr) {
    call.out.Line("No counter found at specified coordinates");
    return;
  }
  if (cell->value.size() != sizeof(int64_t)) {
    Fail(ErrorCode::kInvalid, "Field is not a long, it's {} bytes wide", cell->value.size());
  }
  call.out.Line(
      fmt::format("COUNTER VALUE = {}", static_cast<int64_t>(ByteReader(cell->value).BigEndian())));
}

}  // namespace colonnade::hbase
