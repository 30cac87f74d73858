#include "hbase_gateway/import/source.h"

#include <algorithm>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/error.h"
#include "hbase_gateway/import/scheme.h"
#include "hbase_rules/families.h"
#include "hbase_rules/names.h"
#include "thrift1_wire/Hbase.h"
#include "thrift_io/protocol.h"

namespace colonnade::hbase {
namespace {

constexpr size_t kMaxReplyBytes = size_t{1} << 30;
constexpr int32_t kCellsPerResult = 64;
constexpr int32_t kMaxResultsPerPage = 512;
constexpr size_t kWantedPageBytes = size_t{4} << 20;
constexpr int32_t kVersionsPerCall = 64;
// Requests that are sent before their replies are read must fit in the sockets' buffers.
constexpr size_t kPipelineBytes = size_t{32} << 10;
constexpr size_t kRequestOverheadBytes = 96;

struct Url {
  net::Address address{.port = 9090};
  std::string table;
  bool framed = false;
  thrift_io::Encoding encoding = thrift_io::Encoding::kBinary;
};

Url ParseUrl(std::string_view text) {
  const auto require = [&](bool holds) {
    if (holds) return;
    Fail(ErrorCode::kInvalid, "Write hbase://host[:port]/table[?framed][&compact], not '{}'", text);
  };
  using Halves = std::pair<std::string_view, std::string_view>;
  require(text.starts_with(kHbaseScheme));
  const Halves query = absl::StrSplit(text.substr(kHbaseScheme.size()), absl::MaxSplits('?', 1));
  auto [host, table] = Halves(absl::StrSplit(query.first, absl::MaxSplits('/', 1)));
  Url url{.table = std::string(table)};
  if (const size_t colon = host.rfind(':'); colon != host.npos && !host.ends_with(']')) {
    uint32_t port = 0;
    require(absl::SimpleAtoi(host.substr(colon + 1), &port) && std::in_range<uint16_t>(port));
    url.address.port = port;
    host = host.substr(0, colon);
  }
  url.address.host = host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
  require(!host.empty() && !table.empty());
  for (const std::string_view option : absl::StrSplit(query.second, '&', absl::SkipEmpty())) {
    require(option == "framed" || option == "compact");
    if (option == "framed") url.framed = true;
    if (option == "compact") url.encoding = thrift_io::Encoding::kCompact;
  }
  return url;
}

size_t BytesIn(std::span<const thrift1::RowResult> rows) {
  size_t bytes = 0;
  for (const thrift1::RowResult& row : rows) {
    for (const auto& [column, cell] : row.cells) bytes += column.size() + cell.value.size();
  }
  return bytes;
}

}  // namespace

SourceTable::SourceTable(std::string_view text) {
  const Url url = ParseUrl(text);
  name_ = url.table;
  identity_ = fmt::format("{}{}:{}/{}", kHbaseScheme, url.address.host, url.address.port, name_);
  connection_ = net::Connect(url.address);
  client_ = std::make_unique<thrift1::HbaseClient>(thrift_io::MakeProtocol(
      std::make_shared<thrift_io::Transport>(*connection_, url.framed, kMaxReplyBytes),
      url.encoding));
  Talk([&] { ReadSchema(); });
}

SourceTable::~SourceTable() = default;

void SourceTable::ReadSchema() {
  std::map<std::string, thrift1::Family> families;
  client_->getColumnDescriptors(families, name_);
  for (const auto& [name, family] : families) {
    options_.families.push_back(
        {.name = ParseColumn(name).family,
         .max_versions = static_cast<uint32_t>(family.versions % kUnlimited),
         .ttl_seconds = std::max(family.ttl_seconds, 0) % kUnlimited});
  }
}

void SourceTable::Read(const std::string& start, Sink& sink) {
  Talk([&] {
    thrift1::Scan scan;
    scan.__set_start(start);
    scan.__set_cells_per_result(kCellsPerResult);
    scan.__set_caching(kMaxResultsPerPage);
    const int32_t scanner = client_->scannerOpenWithScan(name_, scan, {});
    // Pages start small, since nothing says how large the cells are.
    for (int32_t results = 1;;) {
      std::vector<thrift1::RowResult> rows;
      client_->scannerGetList(rows, scanner, results);
      if (rows.empty()) break;
      results = BytesIn(rows) < kWantedPageBytes ? std::min(2 * results, kMaxResultsPerPage)
                                                 : std::max(results / 2, 1);
      ReadPage(rows, sink);
    }
    client_->scannerClose(scanner);
  });
}

// A scan gives only the newest version of a column, so the others are asked for one column at a
// time. Many such calls are sent at once, to spare the round trips.
void SourceTable::ReadPage(std::span<thrift1::RowResult> rows, Sink& sink) {
  struct Column {
    const std::string& key;
    const std::string& name;
    thrift1::Cell& newest;
    bool has_history;
  };
  std::vector<Column> columns;
  for (thrift1::RowResult& row : rows) {
    for (auto& [name, cell] : row.cells)
      columns.push_back({row.key, name, cell, KeepsVersions(name)});
  }
  const auto take_all = [&](const Column& column, std::vector<thrift1::Cell>& versions) {
    for (thrift1::Cell& cell : versions) {
      sink.Add(column.key, column.name, std::move(cell.value), cell.timestamp);
    }
  };
  std::vector<thrift1::Cell> versions;
  for (size_t done = 0, asked = 0; done < columns.size();) {
    for (size_t bytes = 0; asked < columns.size() && bytes < kPipelineBytes; ++asked) {
      const Column& column = columns[asked];
      if (!column.has_history) continue;
      client_->send_getVerTs(name_, column.key, column.name, column.newest.timestamp,
                             kVersionsPerCall, {});
      bytes += kRequestOverheadBytes + name_.size() + column.key.size() + column.name.size();
    }
    std::vector<std::pair<const Column*, int64_t>> unfinished;
    for (; done < asked; ++done) {
      const Column& column = columns[done];
      sink.Add(column.key, column.name, std::move(column.newest.value), column.newest.timestamp);
      if (!column.has_history) continue;
      client_->recv_getVerTs(versions);
      take_all(column, versions);
      if (versions.size() == kVersionsPerCall) {
        unfinished.emplace_back(&column, versions.back().timestamp);
      }
    }
    for (auto [column, before] : unfinished) {
      do {
        client_->getVerTs(versions, name_, column->key, column->name, before, kVersionsPerCall, {});
        take_all(*column, versions);
        if (!versions.empty()) before = versions.back().timestamp;
      } while (versions.size() == kVersionsPerCall);
    }
    sink.Reached(columns[done - 1].key);
  }
}

bool SourceTable::KeepsVersions(const std::string& column) const {
  const auto family =
      std::ranges::find(options_.families, ParseColumn(column).family, &FamilyOptions::name);
  return family == options_.families.end() || family->max_versions != 1;
}

void SourceTable::Talk(const std::function<void()>& calls) const {
  const auto fail = [&](const std::string& message) {
    Fail(ErrorCode::kIo, "Cannot read {}: {}", identity_, message.substr(0, message.find('\n')));
  };
  try {
    calls();
  } catch (const thrift1::IoError& error) {
    fail(error.message);
  } catch (const apache::thrift::TException& error) {
    fail(fmt::format("{}. Is that HBase's Thrift 1 gateway?", error.what()));
  } catch (const net::Disconnected&) {
    fail("the server closed the connection. If it is framed or compact, add ?framed or ?compact");
  }
}

}  // namespace colonnade::hbase
