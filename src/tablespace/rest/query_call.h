#pragma once

#include <optional>
#include <string>

#include "net/http.h"
#include "tablespace/format/partition_map.h"
#include "tablespace/query/query.h"
#include "tablespace/rest/options.h"

namespace colonnade::tablespace {

// A result as JsonRows writes it.
struct JsonAnswer {
  std::string labels;
  std::string rows;
};

// One version of the tablespace that a request names. An Error from it becomes the reply's `error`.
class QueryTarget {
 public:
  virtual ~QueryTarget() = default;

  virtual const PartitionMap& map() = 0;
  virtual void Run(const Query& query, RowSink& sink) = 0;
  // Asked first. Returns nothing if the query is to run here.
  virtual std::optional<JsonAnswer> PassOn(const Query& /*query*/) { return std::nullopt; }
};

QueryLimits LimitsOf(const RestOptions& options);

// These read a request for `query` or `multiquery`, find its partitions, and reply. They return
// whether it succeeded. They throw MalformedRequest, and kDenied, without having replied.
bool AnswerQuery(net::HttpExchange& http, const RestOptions& options, QueryTarget& target);
bool AnswerMultiQuery(net::HttpExchange& http, const RestOptions& options, QueryTarget& target);

}  // namespace colonnade::tablespace
