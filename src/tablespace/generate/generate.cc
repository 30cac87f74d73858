#include "tablespace/generate/generate.h"

#include <atomic>
#include <deque>
#include <mutex>
#include <numeric>
#include <tuple>

#include "base/file.h"
#include "base/machine.h"
#include "store/scratch_dir.h"
#include "tablespace/format/folder.h"
#include "tablespace/format/partition_writer.h"
#include "tablespace/generate/error_context.h"
#include "tablespace/generate/hook_database.h"
#include "tablespace/generate/keys/key_router.h"
#include "tablespace/generate/keys/key_sample.h"
#include "tablespace/generate/output_folder.h"
#include "tablespace/generate/rows/row_datum.h"
#include "tablespace/generate/rows/row_sorter.h"
#include "tablespace/generate/steps.h"
#include "tablespace/sqlite/staging.h"

namespace colonnade::tablespace::generate {
namespace {

// Reports how much of one stage is done. Thread-safe.
class StageProgress {
 public:
  StageProgress(const LoadContext& context, std::string_view stage, double total)
      : context_(context), stage_(stage), total_(std::max(total, 1.0)) {
    Add(0);
  }

  void Add(double amount) {
    const std::scoped_lock lock(mutex_);
    done_ += amount;
    context_.progress(stage_, done_ / total_);
  }

 private:
  const LoadContext& context_;
  const std::string_view stage_;
  const double total_;
  std::mutex mutex_;
  double done_ = 0;  // Guarded by mutex_.
};

// One tablespace: its keys are sampled, its rows are sorted into a stream for each table and
// partition, and then each partition is written by one thread.
class Generation {
 public:
  Generation(const Descriptor& descriptor, const Options& options, const OutputFolder& folder,
             const CancelToken& cancel)
      : descriptor_(descriptor),
        folder_(folder),
        resources_(ThreadsOrDefault(options.threads), MemoryOrDefault(options.memory_bytes),
                   folder.temp()),
        duck_(resources_),
        context_{resources_, duck_, cancel, options.progress},
        tables_(PlanTables(descriptor, options.run_query, context_)),
        script_(tables_),
        rehearsal_(Rehearse(script_, tables_, cancel)) {
    for (size_t table = 0; table < tables_.size(); ++table) {
      layouts_.emplace_back(tables_[table].columns, tables_[table].order);
      for (const SizedSource& input : tables_[table].sources) inputs_.push_back({table, &input});
    }
    if (options.known_map) map_ = options.known_map(descriptor.name);
  }

  const PartitionMap& Map() {
    if (map_.entries.empty()) map_ = SampleRanges();
    return map_;
  }

  std::vector<int> Route() {
    const KeyRouter router(Map());
    shards_ = router.shards();
    std::mutex mutex;
    std::vector<std::tuple<size_t, uint64_t, int>> routed;  // Source, line and shard.
    ForEachInput("Routing", [&](size_t source, Pass& pass) {
      const size_t table = inputs_[source].table;
      if (!tables_[table].keys) return;
      pass.consume = [&](Records& rows) {
        const std::vector<uint32_t> streams = StreamsOf(table, rows, router);
        const std::scoped_lock lock(mutex);
        for (size_t row = 0; row < streams.size(); ++row) {
          routed.emplace_back(source, rows.lines[row], shards_[streams[row] - StreamOf(table, 0)]);
        }
      };
      inputs_[source].sized->source->Read(pass);
    });
    std::ranges::sort(routed);
    std::vector<int> shards;
    shards.reserve(routed.size());
    for (const auto& [source, line, shard] : routed) shards.push_back(shard);
    return shards;
  }

  Report Run() {
    const KeyRouter router(Map());
    shards_ = router.shards();
    Report report{.folder = folder_.target(), .partitions = shards_.size()};
    RowSorter sorter(resources_, tables_.size() * shards_.size());
    report.tables = SortRows(router, sorter);
    report.bytes = WritePartitions(sorter, report.tables);
    WriteDescription(folder_.draft(), {map_, descriptor_.init_statements});
    return report;
  }

 private:
  struct Input {
    size_t table;
    const SizedSource* sized;
  };
  using ReadRows = std::function<void(size_t table, const std::function<void(const Batch&)>&)>;

  uint32_t StreamOf(size_t table, size_t partition) const {
    return table * shards_.size() + (tables_[table].keys ? partition : 0);
  }

  // Calls `read(source, pass)` on all threads, with a pass that lacks only `wanted` and `consume`.
  // Files are read side by side, since one gzipped file can keep only one thread busy.
  void ForEachInput(std::string_view stage, const std::function<void(size_t, Pass&)>& read) {
    double bytes = 0;
    for (const Input& input : inputs_) bytes += static_cast<double>(input.sized->bytes);
    StageProgress progress(context_, stage, bytes);
    resources_.pool.ForEach(inputs_.size(), [&](size_t source, size_t /*worker*/) {
      const Input& input = inputs_[source];
      double shown = 0;
      const auto on_read = [&](double fraction) {
        progress.Add((fraction - std::exchange(shown, fraction)) *
                     static_cast<double>(input.sized->bytes));
      };
      Pass pass{.context = context_, .columns = tables_[input.table].columns, .on_read = on_read};
      read(source, pass);
      on_read(1);
    });
  }

  PartitionMap SampleRanges() {
    if (descriptor_.partitions == 1) return PartitionMap::FromBounds({});
    KeySample sample;
    ForEachInput("Sampling", [&](size_t source, Pass& pass) {
      KeyMakers* keys = tables_[inputs_[source].table].keys.get();
      if (keys == nullptr) return;
      pass.wanted = [&](uint64_t line) { return sample.Wants(source, line); };
      pass.consume = [&](Records& rows) { sample.Add(source, rows.lines, keys->KeysOf(rows)); };
      inputs_[source].sized->source->Read(pass);
    });
    return sample.Ranges(descriptor_.partitions);
  }

  std::vector<uint32_t> StreamsOf(size_t table, const Records& rows, const KeyRouter& router) {
    std::vector<uint32_t> streams(rows.fields.rows, StreamOf(table, 0));
    if (!tables_[table].keys) return streams;
    const Vector keys = tables_[table].keys->KeysOf(rows);
    for (size_t row = 0; row < streams.size(); ++row) {
      const std::optional<uint32_t> partition = router.Route(KeyAt(keys, row));
      if (!partition) {
        rows.PlaceOf(row).Reject(fmt::format("the partition map has no range for the key {}",
                                             QuoteExcerpt(KeyAt(keys, row))));
      }
      streams[row] += *partition;
    }
    return streams;
  }

  std::vector<Report::Table> SortRows(const KeyRouter& router, RowSorter& sorter) {
    std::vector<Losses> losses(inputs_.size());
    std::vector<std::atomic<uint64_t>> counts(tables_.size());
    ForEachInput("Sorting", [&](size_t source, Pass& pass) {
      const size_t table = inputs_[source].table;
      pass.consume = [&](Records& rows) {
        sorter.Add(layouts_[table], source, rows, StreamsOf(table, rows, router));
        counts[table] += rows.fields.rows;
      };
      losses[source] = inputs_[source].sized->source->Read(pass);
    });
    sorter.EndAdding();
    std::vector<Report::Table> reports;
    for (const TablePlan& table : tables_) {
      reports.push_back({.name = table.descriptor->name, .rows = counts[reports.size()]});
    }
    for (size_t source = 0; source < inputs_.size(); ++source) {
      reports[inputs_[source].table].losses.Merge(losses[source], Losses::Origin::kLaterFile);
    }
    return reports;
  }

  // Returns the bytes written.
  uint64_t WritePartitions(const RowSorter& sorter, const std::vector<Report::Table>& counts) {
    uint64_t rows = 0;
    for (size_t table = 0; table < tables_.size(); ++table) {
      rows += counts[table].rows * (tables_[table].keys ? 1 : shards_.size());
    }
    StageProgress progress(context_, "Writing", static_cast<double>(rows));
    const std::filesystem::path store = StoreFolder(folder_.draft());
    std::filesystem::create_directory(store);
    std::atomic<uint64_t> bytes = 0;
    resources_.pool.ForEach(shards_.size(), [&](size_t partition, size_t /*worker*/) {
      context_.cancel.ThrowIfCancelled();
      const ReadRows read = [&](size_t table, const std::function<void(const Batch&)>& consume) {
        sorter.Read(layouts_[table], StreamOf(table, partition), [&](const Batch& batch) {
          context_.cancel.ThrowIfCancelled();
          consume(batch);
          progress.Add(static_cast<double>(batch.rows));
        });
      };
      const std::filesystem::path file = PartitionFile(store, shards_[partition]);
      PartitionWriter writer(file, rehearsal_.schema, resources_, context_.cancel);
      if (rehearsal_.needs_staging) {
        Within(fmt::format("partition {}", shards_[partition]), [&] { WriteStaged(read, writer); });
      } else {
        WriteDirectly(read, writer);
      }
      writer.Finish();
      bytes += std::filesystem::file_size(file);
    });
    return bytes;
  }

  void WriteDirectly(const ReadRows& read, PartitionWriter& writer) const {
    for (size_t table = 0; table < tables_.size(); ++table) {
      const size_t stored = *writer.schema().FindTable(tables_[table].descriptor->name);
      read(table, [&](const Batch& rows) { writer.Append(stored, rows); });
    }
  }

  void WriteStaged(const ReadRows& read, PartitionWriter& writer) const {
    ScratchDir scratch(resources_.temp_dir);
    // Half of a thread's share, since SQLite sorts in as much again.
    const size_t cache_kib = resources_.query_bytes() / resources_.pool.threads() / 2 / 1024;
    HookDatabase hooks(absolute(scratch.NewFileName()),
                       fmt::format("PRAGMA synchronous = OFF; PRAGMA cache_size = -{}", cache_kib),
                       context_.cancel);
    SqliteDatabase& database = hooks.sqlite();
    const auto run = [&](const std::vector<BuildScript::Step>& steps) {
      for (const auto& step : steps) Within(step.place, [&] { database.Execute(step.sql); });
    };
    run(script_.before_rows);
    // Unlike BEGIN, this works inside a transaction that a hook has begun.
    database.Execute("SAVEPOINT loading");
    for (size_t table = 0; table < tables_.size(); ++table) {
      Within(script_.inserts[table].place, [&] {
        SqliteStatement insert(database, script_.inserts[table].sql);
        read(table, [&](const Batch& rows) { InsertRows(rows, insert); });
      });
    }
    database.Execute("RELEASE loading");
    run(script_.after_rows);
    for (size_t table = 0; table < writer.schema().tables.size(); ++table) {
      CopyTable(database, table, writer);
    }
  }

  static void InsertRows(const Batch& rows, SqliteStatement& insert) {
    for (size_t row = 0; row < rows.rows; ++row) {
      int parameter = 0;
      for (const Vector& column : rows.columns) insert.Bind(++parameter, DatumAt(column, row));
      insert.Step();
      insert.Reset();
    }
  }

  const Descriptor& descriptor_;
  const OutputFolder& folder_;
  Resources resources_;
  DuckEngine duck_;
  const LoadContext context_;
  const std::vector<TablePlan> tables_;
  const BuildScript script_;
  const Rehearsal rehearsal_;
  std::vector<RowLayout> layouts_;
  std::vector<Input> inputs_;  // A source is known by its place here.
  PartitionMap map_;
  std::vector<int> shards_;  // A partition is known by its place here.
};

}  // namespace

PartitionMap ChooseRanges(const Descriptor& descriptor, const Options& options,
                          const CancelToken& cancel) {
  CheckDescriptor(descriptor);
  const OutputFolder work(options.output, descriptor.name);
  return Generation(descriptor, options, work, cancel).Map();
}

std::vector<int> RouteRows(const Descriptor& descriptor, const Options& options,
                           const CancelToken& cancel) {
  CheckDescriptor(descriptor);
  const OutputFolder work(options.output, descriptor.name);
  return Generation(descriptor, options, work, cancel).Route();
}

void Assemble(const Descriptor& descriptor, const PartitionMap& map,
              const std::filesystem::path& store, const std::filesystem::path& output) {
  CheckDescriptor(descriptor);
  OutputFolder folder(output, descriptor.name);
  std::filesystem::create_directory(StoreFolder(folder.draft()));
  for (const int shard : map.Shards()) {
    const std::filesystem::path file = PartitionFile(store, shard);
    SyncFile(file);
    std::filesystem::rename(file, PartitionFile(StoreFolder(folder.draft()), shard));
  }
  WriteDescription(folder.draft(), {map, descriptor.init_statements});
  folder.Publish();
}

std::vector<Report> Generate(std::span<const Descriptor> descriptors, const Options& options,
                             const CancelToken& cancel) {
  const auto place_of = [](const Descriptor& descriptor) {
    return "tablespace " + QuoteExcerpt(descriptor.name);
  };
  for (const Descriptor& descriptor : descriptors) {
    Within(place_of(descriptor), [&] {
      CheckDescriptor(descriptor);
      if (std::ranges::count(descriptors, descriptor.name, &Descriptor::name) > 1) {
        Fail(ErrorCode::kInvalid, "Two descriptors have this name");
      }
    });
  }
  std::deque<OutputFolder> folders;
  for (const Descriptor& descriptor : descriptors) {
    folders.emplace_back(options.output, descriptor.name);
  }
  std::vector<Report> reports;
  for (const Descriptor& descriptor : descriptors) {
    reports.push_back(Within(place_of(descriptor), [&] {
      return Generation(descriptor, options, folders[reports.size()], cancel).Run();
    }));
  }
  cancel.ThrowIfCancelled();
  for (OutputFolder& folder : folders) folder.Publish();
  return reports;
}

}  // namespace colonnade::tablespace::generate
