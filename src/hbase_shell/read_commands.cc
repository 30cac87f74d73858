#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/coding.h"
#include "base/error.h"
#include "filters/filter_parser.h"
#include "filters/filtered_read.h"
#include "filters/limits.h"
#include "hbase_shell/arguments.h"
#include "hbase_shell/call.h"

namespace colonnade::hbase {
namespace {

// How to show a value.
enum class Format : uint8_t { kEscaped, kText, kInt, kLong };

std::optional<Format> FormatNamed(std::string_view name) {
  constexpr std::array<std::string_view, 4> kNames = {"toStringBinary", "toString", "toInt",
                                                      "toLong"};
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<Format>(found - kNames.begin());
}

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
  CellRequest(const Call& call, const WideTable& table)
      : time_(table),
        unit_(table.schema().time_unit),
        settings_(call.settings),
        read_{.cancel = &call.cancel} {}

  void AddColumns(const Argument& columns) {
    for (const Argument& item : ItemsOf(columns)) {
      std::string_view text = TextOf(item, "A column");
      const size_t colon = text.rfind(':');
      const auto format = FormatNamed(text.substr(colon + 1));
      if (format && colon != text.find(':')) {
        text = text.substr(0, colon);
        formats_[Printable(text)] = *format;
      }
      read_.cells.columns.push_back(ParseColumn(text));
    }
  }

  void AddOptions(const Argument& hash) {
    for (const char* key : {"COLUMN", "COLUMNS"}) {
      if (const Argument* columns = Find(hash, key)) AddColumns(*columns);
    }
    if (const Argument* timestamp = Find(hash, "TIMESTAMP")) {
      time_.Select(MillisOf(*timestamp), read_.cells);
    }
    if (const Argument* range = Find(hash, "TIMERANGE")) SetTimeRange(*range);
    if (const Argument* versions = Find(hash, "VERSIONS")) {
      read_.cells.versions = static_cast<uint32_t>(IntegerOf(*versions, "VERSIONS", 1, kMaxInt));
    }
    if (const Argument* length = Find(hash, "MAXLENGTH")) {
      max_length_ = static_cast<size_t>(IntegerOf(*length, "MAXLENGTH", -1, kMaxInt));
    }
    if (const Argument* raw = Find(hash, "RAW")) read_.cells.raw = BooleanOf(*raw, "RAW");
    if (const Argument* filter = Find(hash, "FILTER")) {
      read_.filter = ParseFilter(TextOf(*filter, "FILTER"), unit_);
    }
    if (const Argument* formatter = Find(hash, "FORMATTER")) {
      const auto format = FormatNamed(formatter->text);
      if (!format) {
        Fail(ErrorCode::kUnsupported, "FORMATTER may be toStringBinary, toString, toInt or toLong");
      }
      usual_format_ = *format;
    }
  }

  const FilteredRead& read() const { return read_; }

  static void AppendColumn(std::string& out, const Cell& cell) {
    AppendPrintable(out, cell.family);
    out += ':';
    AppendPrintable(out, cell.qualifier);
  }

  void AppendContents(std::string& out, const Cell& cell) {
    const size_t start = out.size();
    out += TimeText(cell.timestamp);
    if (cell.op == Op::kPut) {
      AppendValue(out.append(", value="), cell);
    } else {
      out.append(", type=").append(MarkerName(cell.op));
    }
    if (out.size() - start > max_length_) out.resize(start + max_length_);
  }

 private:
  void SetTimeRange(const Argument& range) {
    if (ItemsOf(range).size() != 2) Fail(ErrorCode::kInvalid, "TIMERANGE must be [min, max]");
    read_.cells.min_time = time_.Bound(MillisOf(range.items[0]));
    read_.cells.max_time = time_.Bound(MillisOf(range.items[1]));
    if (read_.cells.max_time < read_.cells.min_time) {
      Fail(ErrorCode::kInvalid, "TIMERANGE ends before it begins");
    }
  }

  // A row's cells were mostly written together, so the last text is kept.
  const std::string& TimeText(int64_t timestamp) {
    if (std::exchange(shown_time_, timestamp) == timestamp) return time_text_;
    const int64_t millis = time_.Millis(timestamp);
    time_text_ = "timestamp=";
    if (settings_.iso_times)
      return time_text_ += LocalTime("%Y-%m-%dT%H:%M:%E3S", millis, settings_.zone);
    absl::StrAppend(&time_text_, millis);
    return time_text_;
  }

  static std::string ColumnOf(const Cell& cell) {
    std::string column;
    AppendColumn(column, cell);
    return column;
  }

  void AppendValue(std::string& out, const Cell& cell) const {
    const auto found = formats_.empty() ? formats_.end() : formats_.find(ColumnOf(cell));
    const Format format = found != formats_.end() ? found->second : usual_format_;
    if (format == Format::kEscaped) return AppendPrintable(out, cell.value);
    if (format == Format::kText) return absl::StrAppend(&out, cell.value);
    const size_t bytes = format == Format::kInt ? 4 : 8;
    if (cell.value.size() != bytes) {
      Fail(ErrorCode::kInvalid, "{} of row {} is {} bytes wide, so it is no {}-byte number",
           ColumnOf(cell), Printable(cell.row), cell.value.size(), bytes);
    }
    const uint64_t bits = ByteReader(cell.value).BigEndian(bytes);
    absl::StrAppend(&out, bytes == 4 ? static_cast<int32_t>(bits) : static_cast<int64_t>(bits));
  }

  TimeScale time_;
  TimeUnit unit_;
  const Settings& settings_;
  FilteredRead read_;
  std::map<std::string, Format> formats_;  // By column.
  Format usual_format_ = Format::kEscaped;
  size_t max_length_ = std::string::npos;
  std::optional<int64_t> shown_time_;
  std::string time_text_;
};

KeyRange RowsOf(const Argument& hash, Direction direction) {
  const auto text_of = [&](std::string_view key) {
    const Argument* value = Find(hash, key);
    return value != nullptr ? TextOf(*value, key) : std::string();
  };
  if (Find(hash, "ROWPREFIXFILTER") != nullptr) return KeysWithPrefix(text_of("ROWPREFIXFILTER"));
  const std::string start = text_of("STARTROW");
  const std::string stop = text_of(Find(hash, "STOPROW") != nullptr ? "STOPROW" : "ENDROW");
  return RowsBetween(start, stop, direction);
}

// The cells that a scan's options select, up to its LIMIT of rows.
class ShellScan {
 public:
  ShellScan(const Call& call, const Argument& hash)
      : cancel_(call.cancel), table_(call.OpenTable()), request_(call, *table_) {
    request_.AddOptions(hash);
    ScanLimits limits;
    if (const Argument* limit = Find(hash, "LIMIT")) {
      limits.rows = std::max<int64_t>(IntegerOf(*limit, "LIMIT", -1, kMaxLong), 0);
    }
    const Argument* reversed = Find(hash, "REVERSED");
    const Direction direction = reversed != nullptr && BooleanOf(*reversed, "REVERSED")
                                    ? Direction::kReverse
                                    : Direction::kForward;
    cursor_ =
        Limited(ScanFiltered(*table_, RowsOf(hash, direction), request_.read(), direction), limits);
  }

  const Cell* Next() {
    cancel_.ThrowIfCancelled();
    const Cell* cell = cursor_->Next();
    if (cell != nullptr && cell->starts_row) ++rows_;
    return cell;
  }
  void SkipRow() { cursor_->SkipRow(); }

  const TableSchema& schema() const { return table_->schema(); }
  CellRequest& request() { return request_; }
  int64_t rows() const { return rows_; }

 private:
  const CancelToken& cancel_;
  const std::shared_ptr<WideTable> table_;
  CellRequest request_;
  std::unique_ptr<CellCursor> cursor_;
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
  CellRequest request(call, *table);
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
  const auto cursor = GetFiltered(*table, TextOf(call.arguments[1], "The row"), request.read());
  call.out.Heading("COLUMN", "CELL");
  uint64_t rows = 0;
  for (; const Cell* cell = cursor->Next(); rows = 1) {
    call.cancel.ThrowIfCancelled();
    std::string column;
    std::string contents;
    CellRequest::AppendColumn(column, *cell);
    request.AppendContents(contents, *cell);
    call.out.Row(column, contents);
  }
  call.out.RowCount(rows);
}

void Scan(const Call& call) {
  ShellScan scan(call, ScanOptions(call));
  call.out.Heading("ROW", "COLUMN+CELL");
  std::string row;
  std::string rest;
  const auto print = [&](const Cell& cell) {
    CellRequest::AppendColumn(rest.assign("column="), cell);
    scan.request().AppendContents(rest.append(", "), cell);
    call.out.Row(row, rest);
  };
  while (const Cell* cell = scan.Next()) {
    if (cell->starts_row) AppendPrintable(row.erase(), cell->row);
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
  call.result = {.text = std::to_string(scan.rows())};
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
  if (table->schema().families[cell->family_id - 1].counter) {
    call.out.Line(fmt::format("COUNTER VALUE = {}", cell->value));
    return;
  }
  if (cell->value.size() != sizeof(int64_t)) {
    Fail(ErrorCode::kInvalid, "Field is not a long, it's {} bytes wide", cell->value.size());
  }
  call.out.Line(
      fmt::format("COUNTER VALUE = {}", static_cast<int64_t>(ByteReader(cell->value).BigEndian())));
}

}  // namespace colonnade::hbase
