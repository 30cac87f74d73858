#include "duck/engine.h"

#include <duckdb.hpp>
#include <duckdb/main/connection_manager.hpp>
#include <duckdb/main/extension_helper.hpp>
#include <duckdb/storage/buffer/buffer_pool.hpp>

#include "base/buffer.h"
#include "duck/callbacks.h"
#include "duck/nested_values.h"

namespace colonnade {
namespace {

// DuckDB remembers the last 32,768 or so buffers of each kind long after they are freed, and those
// records, strewn over the heap, keep it from shrinking.
struct FreedBuffers : duckdb::BufferPool {
  // This would also spill the buffers of a running query.
  static void ForgetIfIdle(duckdb::DatabaseInstance& database) {
    if (database.GetConnectionManager().GetConnectionCount() > 0) return;
    (database.GetBufferPool().*&FreedBuffers::PurgeAgedBlocks)(0);
  }
};

duckdb::unique_ptr<duckdb::Allocator> NewBufferAllocator() {
  using Unused = duckdb::PrivateAllocatorData*;
  using Bytes = duckdb::data_ptr_t;
  using Size = duckdb::idx_t;
  return duckdb::make_uniq<duckdb::Allocator>(
      [](Unused, Size size) { return static_cast<Bytes>(AllocateBuffer(size)); },
      [](Unused, Bytes bytes, Size) { FreeBuffer(bytes); },
      [](Unused, Bytes bytes, Size, Size size) {
        return static_cast<Bytes>(ResizeBuffer(bytes, size));
      },
      nullptr);
}

}  // namespace

DuckEngine::DuckEngine(Resources& resources, Priority helpers)
    : resources_(resources), helpers_(helpers) {}

DuckEngine::~DuckEngine() = default;

std::unique_ptr<duckdb::Connection> DuckEngine::Connect() {
  std::call_once(started_, [this] {
    duckdb::DBConfig config;
    config.allocator = NewBufferAllocator();
    config.options.maximum_threads = resources_.pool.threads();
    config.options.maximum_memory = resources_.duck_bytes();
    config.options.load_extensions = false;
    config.options.temporary_directory = (resources_.temp_dir / "duckdb").string();
    for (const char* option : {"autoinstall_known_extensions", "autoload_known_extensions",
                               "enable_external_file_cache"}) {
      config.SetOptionByName(option, duckdb::Value::BOOLEAN(false));
    }
    // It ignores a frame of ROWS without an order, and would compute rand() twice.
    config.options.disabled_optimizers.insert(duckdb::OptimizerType::WINDOW_SELF_JOIN);
    // It picks the wrong first row of a partition that has a NULL in its order.
    config.options.disabled_optimizers.insert(duckdb::OptimizerType::TOP_N_WINDOW_ELIMINATION);
    database_ =
        AtPriority(helpers_, [&] { return std::make_unique<duckdb::DuckDB>(nullptr, &config); });
    // The others that are built in, ICU above all, would only slow the start.
    for (const char* extension : {"core_functions", "parquet"}) {
      duckdb::ExtensionHelper::LoadExtension(*database_, extension);
    }
    RegisterCallbacks(*database_);
    RegisterNestedValues(*database_);
  });
  FreedBuffers::ForgetIfIdle(*database_->instance);
  return std::make_unique<duckdb::Connection>(*database_);
}

}  // namespace colonnade
