#pragma once

#include "net/http.h"
#include "tablespace/format/partition_map.h"
#include "tablespace/query/query.h"
#include "tablespace/rest/options.h"

namespace colonnade::tablespace {

// One version of the tablespace that a request names. An Error from it becomes the reply's `error`.
class QueryTarget {
 public:
  virtual ~QueryTarget() = default;

  virtual const PartitionMap& map() = 0;
  virtual void Run(const Query& query, RowSink& sink) = 0;
};

// These read a request for `query` or `multiquery`, find its partitions, and reply. They return
// whether it succeeded. They throw MalformedRequest, and kDenied, without having replied.
bool AnswerQuery(net::HttpExchange& http, const RestOptions& options, QueryTarget& target);
bool AnswerMultiQuery(net::HttpExchange& http, const RestOptions& options, QueryTarget& target);

}  // namespace colonnade::tablespace
