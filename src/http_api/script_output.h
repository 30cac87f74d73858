#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "service/router.h"
#include "sql/parse/splitter.h"
#include "sql/statements/session_state.h"
#include "types/vector.h"

namespace colonnade::http_api {

// Makes an HTTP reply of what a script's statements give. For one thread at a time, except for
// Tick.
class ScriptOutput {
 public:
  struct Summary {
    uint64_t rows = 0;
    bool truncated = false;
    std::optional<uint64_t> rows_affected;
    double seconds = 0;
    std::string database;
  };

  virtual ~ScriptOutput() = default;

  // Calls `script`, which calls the functions below, and then ends the reply.
  virtual void Answer(const std::function<void()>& script) = 0;

  // `listed` outlives the statement's other calls.
  virtual void Begin(const ScriptStatement& statement, Activity::Statement& listed,
                     bool is_last) = 0;
  virtual void Columns(std::span<const Field> columns) = 0;
  virtual void Rows(const Batch& batch) = 0;
  // Whole lines, from a statement that has no columns.
  virtual void Text(std::string_view lines) = 0;
  virtual void Notice(std::string_view /*text*/) {}
  virtual void Done(const Summary& summary) = 0;
  // Called often, on the connection's thread. Does not throw.
  virtual void Tick() {}
};

// Passes on the first so many rows of one statement.
class RowLimit {
 public:
  RowLimit(ScriptOutput& target, uint64_t max_rows) : target_(target), max_rows_(max_rows) {}

  void Rows(const Batch& batch) {
    const uint64_t count = std::min<uint64_t>(batch.rows, max_rows_ - rows_);
    truncated_ = count < batch.rows;
    rows_ += count;
    if (count > 0) target_.Rows(truncated_ ? batch.Slice(0, count) : batch);
  }

  ScriptOutput& target() const { return target_; }
  uint64_t rows() const { return rows_; }
  bool truncated() const { return truncated_; }

 private:
  ScriptOutput& target_;
  const uint64_t max_rows_;
  uint64_t rows_ = 0;
  bool truncated_ = false;
};

enum class ResultFormat : uint8_t { kJson, kCsv, kParquet, kEvents };
inline constexpr std::array<std::string_view, 4> kResultFormatNames = {"json", "csv", "parquet",
                                                                       "events"};

std::unique_ptr<ScriptOutput> NewEventOutput(const HttpCall& call);
// Gives the last statement's rows, as the session's settings then say. With a `file_name`, a
// browser saves them.
std::unique_ptr<ScriptOutput> NewFileOutput(const HttpCall& call, const SessionState& session,
                                            ResultFormat format, std::string_view file_name);

}  // namespace colonnade::http_api
