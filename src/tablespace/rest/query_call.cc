#include "tablespace/rest/query_call.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <chrono>
#include <random>
#include <set>

#include "base/error.h"
#include "service/json_input.h"
#include "service/log.h"
#include "tablespace/query/json_rows.h"
#include "tablespace/rest/replies.h"

namespace colonnade::tablespace {
namespace {

constexpr size_t kMaxQueryBodyBytes = size_t{16} << 20;
constexpr size_t kUsualReplyBytes = 2000;

struct QueryRequest {
  std::string sql;
  std::optional<std::string> key;
  std::optional<std::string> partition;
  std::vector<Parameter> parameters;
  std::string callback;
  bool lists_columns = false;
};

std::vector<Parameter> ParametersOf(const JsonPlace& json) {
  std::vector<Parameter> parameters;
  if (json.is_list()) {
    for (const JsonPlace& item : json.Items()) parameters.push_back({"", item.Scalar()});
  } else {
    for (const auto& [name, value] : json.Members()) {
      parameters.push_back({std::string(name), value.Scalar()});
    }
  }
  return parameters;
}

// Takes what `query` and `multiquery` share.
QueryRequest TakeStatement(UrlParameters& url) {
  QueryRequest request{.sql = TakeParameter(url, "sql").value_or(""),
                       .callback = TakeParameter(url, "callback").value_or(""),
                       .lists_columns = TakeFlag(url, "columns")};
  if (const auto json = TakeParameter(url, "params")) {
    request.parameters = ParametersOf(JsonInput("params", *json).root());
  }
  return request;
}

QueryRequest ReadFromUrl(net::HttpExchange& http) {
  UrlParameters url = http.query();
  QueryRequest request = TakeStatement(url);
  request.partition = TakeParameter(url, "partition");
  for (auto [part, end] = url.equal_range("key"); part != end; ++part) {
    request.key = std::move(request.key).value_or("") + part->second;
  }
  return request;
}

QueryRequest ReadFromBody(net::HttpExchange& http) {
  const JsonInput input("body", http.ReadBody(kMaxQueryBodyBytes));
  const JsonPlace& body = input.root();
  QueryRequest request{.parameters = ParametersOf(body["params"]),
                       .lists_columns = body["columns"].Flag()};
  if (const JsonPlace sql = body["sql"]) request.sql = sql.Text();
  if (const JsonPlace callback = body["callback"]) request.callback = callback.Text();
  if (const JsonPlace partition = body["partition"]) request.partition = partition.Word();
  const JsonPlace key = body["key"];
  if (!key.is_list()) {
    if (key) request.key = key.Word();
    return request;
  }
  // A null is empty, as in a row's key. Splout's client also sends one beside a partition.
  if (!request.partition) request.key.emplace();
  for (const JsonPlace& part : key.Items()) {
    if (part) request.key = std::move(request.key).value_or("") + part.Word();
  }
  return request;
}

std::optional<int> ChooseShard(const QueryRequest& request, const PartitionMap& map) {
  if (request.key && request.partition) {
    Fail(ErrorCode::kInvalid, "Give a key or a partition, not both");
  }
  if (request.key) {
    if (const std::optional<int> shard = map.ShardOf(*request.key)) return shard;
    Fail(ErrorCode::kNotFound, "No partition holds the key '{}'", *request.key);
  }
  if (!request.partition) return std::nullopt;
  if (*request.partition == "random") {
    thread_local std::minstd_rand random(std::random_device{}());
    return map.entries[random() % map.entries.size()].shard;
  }
  int shard = 0;
  if (!absl::SimpleAtoi(*request.partition, &shard)) {
    Fail(ErrorCode::kInvalid, "A partition is a number or `random`, not '{}'", *request.partition);
  }
  return shard;
}

std::chrono::milliseconds Since(std::chrono::steady_clock::time_point start) {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
}

void AppendResult(std::string& out, const QueryRequest& request, std::optional<int> shard,
                  const QueryLimits& limits, QueryTarget& target) {
  if (request.sql.empty()) Fail(ErrorCode::kInvalid, "The request has no `sql`");
  const auto start = std::chrono::steady_clock::now();
  out += R"({"result":)";
  const Query query{request.sql, request.parameters, shard, limits};
  std::string labels;
  if (std::optional<JsonAnswer> answer = target.PassOn(query)) {
    out += answer->rows;
    labels = std::move(answer->labels);
  } else {
    JsonRows rows(out);
    target.Run(query, rows);
    rows.Finish();
    if (request.lists_columns) labels = rows.Labels();
  }
  absl::StrAppend(&out, R"(,"shard":)", shard ? absl::StrCat(*shard) : "null", R"(,"millis":)",
                  Since(start).count(), R"(,"error":null)");
  if (request.lists_columns) absl::StrAppend(&out, R"(,"columns":)", labels);
  out += '}';
}

// Calls `append`. If that fails, what it appended gives way to the error.
template <typename Append>
bool AppendOrReport(std::string& out, const Append& append) {
  const size_t size = out.size();
  try {
    append();
    return true;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kDenied) throw;
    out.resize(size);
    absl::StrAppend(&out, R"({"result":null,"shard":null,"millis":null,"error":)",
                    JsonString(error.what()), "}");
    return false;
  }
}

using KeyRanges = std::vector<std::pair<std::string, std::string>>;

KeyRanges RangesOf(const UrlParameters& url) {
  if (url.count("keymins") != url.count("keymaxs")) {
    Fail(ErrorCode::kInvalid, "Give as many `keymins` as `keymaxs`");
  }
  KeyRanges ranges;
  auto high = url.lower_bound("keymaxs");
  for (auto [low, end] = url.equal_range("keymins"); low != end; ++low, ++high) {
    ranges.emplace_back(low->second, high->second);
  }
  return ranges;
}

std::set<int> ShardsTouched(const KeyRanges& ranges, const PartitionMap& map) {
  std::set<int> shards;
  const auto add = [&](const std::vector<int>& more) { shards.insert(more.begin(), more.end()); };
  if (ranges.empty()) add(map.Shards());
  for (const auto& [low, high] : ranges) add(map.Shards(low, high));
  return shards;
}

}  // namespace

QueryLimits LimitsOf(const RestOptions& options) {
  return {options.max_rows, std::chrono::milliseconds(options.max_millis), options.max_bytes};
}

bool AnswerQuery(net::HttpExchange& http, const RestOptions& options, QueryTarget& target) {
  const QueryRequest request = Understand([&] {
    QueryRequest read = http.method() == "POST" ? ReadFromBody(http) : ReadFromUrl(http);
    CheckCallback(read.callback, options);
    return read;
  });
  std::string reply;
  reply.reserve(kUsualReplyBytes);
  const bool succeeded = AppendOrReport(reply, [&] {
    AppendResult(reply, request, ChooseShard(request, target.map()), LimitsOf(options), target);
  });
  Reply(http, reply, request.callback);
  return succeeded;
}

bool AnswerMultiQuery(net::HttpExchange& http, const RestOptions& options, QueryTarget& target) {
  KeyRanges ranges;
  const QueryRequest request = Understand([&] {
    UrlParameters url = http.query();
    ranges = RangesOf(url);
    QueryRequest read = TakeStatement(url);
    CheckCallback(read.callback, options);
    return read;
  });
  std::string reply = "[";
  std::set<int> shards;
  bool succeeded = AppendOrReport(reply, [&] { shards = ShardsTouched(ranges, target.map()); });
  const auto start = std::chrono::steady_clock::now();
  for (const int shard : shards) {
    if (shard != *shards.begin()) reply += ',';
    succeeded &= AppendOrReport(reply, [&] {
      const QueryLimits limits = LimitsOf(options);
      if (Since(start) > limits.time || reply.size() > limits.memory_bytes) {
        Fail(ErrorCode::kLimit, "The partitions before {} used up the request's {} ms or {} bytes",
             shard, limits.time.count(), limits.memory_bytes);
      }
      AppendResult(reply, request, shard, limits, target);
    });
  }
  reply += ']';
  Reply(http, reply, request.callback);
  return succeeded;
}

}  // namespace colonnade::tablespace
