#pragma once

// The one header that a program needs. Failures are thrown as colonnade::Error.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/error.h"
#include "colonnade/session.h"
#include "colonnade/table.h"

namespace colonnade {

// A server has its own threads, memory and clock.
struct DatabaseOptions {
  // 0 means one for each core.
  size_t threads = 0;
  // Bounds caches, buffers and queries. 0 means half of the machine's memory.
  size_t memory_bytes = 0;
  // Nanoseconds since 1970, for timestamps and expiry. Called from any thread. If empty, the
  // system's clock.
  std::function<int64_t()> clock = {};
  // For a URL that names a user and has no password. If empty, $COLONNADE_PASSWORD.
  std::string password = {};
};

struct FamilyOptions {
  bool operator==(const FamilyOptions&) const = default;

  std::string name;
  // Versions kept for each column. 0 keeps all.
  uint32_t max_versions = 1;
  // This many versions outlive the TTL.
  uint32_t min_versions = 0;
  // Cells are hidden so long after their timestamps. 0 is never.
  int64_t ttl_seconds = 0;
  // Reading one access group reads none of another's bytes. A family cannot change its group.
  std::string access_group = "default";
};

struct TableOptions {
  bool operator==(const TableOptions&) const = default;

  std::vector<FamilyOptions> families;
  TimeUnit time_unit = TimeUnit::kMilliseconds;
  // How far back FOR SYSTEM_TIME AS OF may ask. 0 keeps no history.
  int64_t history_seconds = 0;
};

// An open database. Thread-safe. It closes when it and all that came from it (tables, scanners,
// sessions, results and Arrow streams) are gone, so they may be destroyed in any order.
//
// A table is named `table`, in the namespace `default`, or `namespace:table`. A namespace is also
// a SQL database. Each change of a definition is atomic, and on disk when it returns. Missing and
// duplicate names throw kNotFound and kAlreadyExists.
class Database {
 public:
  // `location` is a folder, which is created on first use, or a server's URL:
  // `colonnade://[user[:password]@]host[:port]`, with `colonnades://` for TLS. A folder that a
  // server has open is reached through that server. One that is otherwise open, in this process or
  // another, throws kConflict.
  //
  // With a server, any call may also throw kDenied, kLimit, or kIo if the connection is lost. A
  // write that throws kIo may have been applied, and is never sent again. Databases and tables
  // reconnect by themselves; a scanner or a session is lost with its connection.
  static std::shared_ptr<Database> Open(const std::string& location,
                                        const DatabaseOptions& options = {});
  virtual ~Database() = default;

  virtual void CreateNamespace(const std::string& name) = 0;
  // Throws kInvalid if it holds tables.
  virtual void DropNamespace(const std::string& name) = 0;
  virtual std::vector<std::string> ListNamespaces() const = 0;

  virtual std::shared_ptr<Table> CreateTable(std::string_view name,
                                             const TableOptions& options) = 0;
  virtual std::shared_ptr<Table> OpenTable(std::string_view name) = 0;
  virtual bool HasTable(std::string_view name) const = 0;
  // The wide tables, in order, and without their namespace.
  virtual std::vector<std::string> ListTables(
      const std::string& in_namespace = "default") const = 0;
  virtual TableOptions DescribeTable(std::string_view name) const = 0;
  // Gives the table exactly these options: a family that is left out is dropped, with its cells.
  // Start from DescribeTable. The time unit cannot change. Writers wait meanwhile; readers do not.
  virtual void AlterTable(std::string_view name, const TableOptions& options) = 0;
  // Removes every row.
  virtual void TruncateTable(std::string_view name) = 0;
  virtual void DropTable(std::string_view name) = 0;

  virtual std::unique_ptr<Session> NewSession() = 0;
};

}  // namespace colonnade
