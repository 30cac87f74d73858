#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/input_place.h"
#include "remote/client/conversation.h"
#include "sql/statements/result.h"
#include "sql/statements/settings.h"
#include "sql/statements/write/row_feed.h"

namespace colonnade::remote {

// An SqlSession on a server. Own it through a shared_ptr: its results keep it alive.
class RemoteSql : public std::enable_shared_from_this<RemoteSql> {
 public:
  explicit RemoteSql(Pool& pool);

  Result Execute(std::string_view statement, TextPosition origin,
                 std::span<const Parameter> parameters);
  uint64_t ExecuteMany(std::string_view statement, std::span<const std::vector<Parameter>> rows);
  StatementShape Describe(std::string_view statement, std::span<const Parameter> parameters);
  uint64_t Ingest(std::string_view table, RowFeed& rows, const IngestOptions& options);
  const std::string& current_database() const { return current_database_; }

  Conversation& conversation() { return conversation_; }
  // Returns `work(channel)`, for a request of any other kind.
  template <typename Work>
  decltype(auto) Use(const Work& work) {
    if (feeding_) {
      Fail(ErrorCode::kInvalid, "On a server, a session cannot ingest its own result. Use another");
    }
    const std::scoped_lock lock(mutex_);
    Settle();
    return conversation_.Use(work);
  }

 private:
  class Rows;

  RowPage Fetch(StatementNumber result, bool read_ahead);
  void Close(StatementNumber result);
  // Takes the page that was asked for ahead of need, if any, so that another request can be made.
  void Settle();

  InputPlace FindNamedFile(const std::string& path, std::string_view statement,
                           std::span<const Parameter> parameters) const;
  void FollowSettings(std::string_view statement, std::span<const Parameter> parameters);

  Conversation conversation_;
  std::string current_database_;
  // A copy of the server's, since variables decide which file a statement names.
  Settings settings_;

  // Whether an ingest is calling its stream, which may come back to this object.
  std::atomic<bool> feeding_ = false;
  // Arrow's consumers release a result on any thread.
  std::recursive_mutex mutex_;                    // Guards the connection, and what follows.
  std::optional<StatementNumber> reading_ahead_;  // Unless that result has been closed.
  std::map<StatementNumber, RowPage> early_pages_;
  std::vector<StatementNumber> closed_meanwhile_;
};

}  // namespace colonnade::remote
