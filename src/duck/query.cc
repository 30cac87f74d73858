#include "duck/query.h"

#include <chrono>
#include <stop_token>
#include <thread>

#include "base/sleep.h"
#include "duck/callbacks.h"
#include "duck/chunk_stream.h"
#include "duck/convert.h"

namespace colonnade {
namespace {

// A token can be set from a signal handler, so it cannot wake anyone and has to be polled.
void InterruptWhenCancelled(const std::stop_token& stop, const CancelToken& cancel,
                            duckdb::Connection& connection) {
  constexpr std::chrono::milliseconds kPollPeriod(20);
  while (SleepUnlessStopped(stop, kPollPeriod)) {
    if (cancel.cancelled()) connection.Interrupt();
  }
}

class QueryRows final : public BatchSource {
 public:
  QueryRows(DuckEngine& engine, DuckQuery query, const CancelToken& cancel)
      : cancel_(cancel),
        stream_(engine),
        state_(QueryState::Attach(stream_.connection(), std::move(query))),
        watcher_(InterruptWhenCancelled, std::cref(cancel), std::ref(stream_.connection())) {
    WithOurErrors([this] { stream_.Start(state_.query().sql); });
  }

  std::optional<Batch> Next() override {
    std::unique_ptr<duckdb::DataChunk> chunk;
    WithOurErrors([&] { chunk = stream_.Next(); });
    if (!chunk) return std::nullopt;
    Batch batch{.rows = chunk->size()};
    for (const Type& type : state_.query().result_types) {
      batch.columns.push_back(CopyFromDuck(chunk->data[batch.columns.size()], batch.rows, type));
    }
    return batch;
  }

 private:
  template <typename Work>
  void WithOurErrors(const Work& work) {
    try {
      work();
    } catch (const Error&) {
      state_.RethrowFailure();
      throw;
    }
    // An interrupted stream can look as if it had ended.
    cancel_.ThrowIfCancelled();
  }

  const CancelToken& cancel_;
  ChunkStream stream_;
  QueryState& state_;  // Owned by the stream's connection.
  std::jthread watcher_;
};

}  // namespace

std::string DuckTypeName(const Type& type) { return DuckTypeOf(type).ToString(); }

std::unique_ptr<BatchSource> RunDuckQuery(DuckEngine& engine, DuckQuery query,
                                          const CancelToken& cancel) {
  return std::make_unique<QueryRows>(engine, std::move(query), cancel);
}

}  // namespace colonnade
