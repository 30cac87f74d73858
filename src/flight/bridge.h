#pragma once

// All that the server (host/) and the loadable module (module/) know of each other. The module
// speaks gRPC and Flight SQL, and the host does what is asked. Both throw colonnade::Error. Arrow's
// structs pass to whoever gets them.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/error.h"
#include "colonnade/session.h"

namespace colonnade::flight {

// A statement's text, or the handle of a prepared one.
struct StatementName {
  std::string text;
  bool is_handle = false;
};

struct Described {
  std::string handle;  // Of one that was prepared.
  size_t parameters = 0;
  ArrowSchema columns;
};

struct Started {
  std::string ticket;  // Empty if the statement gives no table.
  int64_t rows_affected = -1;
  ArrowSchema columns;
};

class Rows {
 public:
  virtual ~Rows() = default;

  virtual ArrowSchema Schema() = 0;
  // At the end, returns one that is marked as released.
  virtual ArrowArray Next() = 0;
};

// A row of a listing, as text by the names that Flight SQL gives its columns. Others are NULL.
using Record = std::map<std::string, std::string>;
// As in SQL's LIKE. With none, all names match.
using Pattern = std::optional<std::string>;

// One request of a client who has logged in. For one thread at a time. It must outlive its Rows.
class Call {
 public:
  virtual ~Call() = default;

  // Empty, or the bearer token by which the client should name its session from now on.
  virtual const std::string& new_token() const = 0;

  virtual Described Describe(const StatementName& statement) = 0;
  virtual Described Prepare(const std::string& text) = 0;
  virtual void Bind(const std::string& handle, ArrowArrayStream& parameters) = 0;
  virtual void Unprepare(const std::string& handle) = 0;

  // A write is complete when this returns.
  virtual Started Start(const StatementName& statement) = 0;
  virtual std::unique_ptr<Rows> Open(const std::string& ticket) = 0;
  virtual void Cancel(const std::string& ticket) = 0;

  // These return the count of rows. `parameters` may be nullptr.
  virtual uint64_t Update(const StatementName& statement, ArrowArrayStream* parameters) = 0;
  virtual uint64_t Ingest(const std::string& table, ArrowArrayStream& rows,
                          const IngestOptions& options) = 0;

  virtual std::vector<Record> ListDatabases(const Pattern& databases) = 0;
  virtual std::vector<Record> ListTables(const Pattern& databases, const Pattern& tables,
                                         const std::vector<std::string>& kinds) = 0;
  virtual std::vector<Record> ListTypes() = 0;
  // An empty `database` is the current one.
  virtual std::vector<Record> ListPrimaryKeys(const std::string& database,
                                              const std::string& table) = 0;
  virtual ArrowSchema ColumnsOf(const std::string& database, const std::string& table) = 0;

  virtual Record Options() = 0;
  // Returns false if there is no such option.
  virtual bool SetOption(const std::string& name, const std::string& value) = 0;
  virtual void CloseSession() = 0;
};

// Thread-safe.
class Host {
 public:
  struct Request {
    std::string peer;  // As `127.0.0.1:5000` or `[::1]:5000`.
    std::string_view authorization;
    bool is_handshake = false;
    std::function<bool()> is_cancelled;  // For as long as the call lives.
  };

  virtual ~Host() = default;

  // Throws kDenied if the client cannot log in.
  virtual std::unique_ptr<Call> Admit(Request request) = 0;
  virtual void Count(std::string_view method, std::chrono::nanoseconds took, bool failed) = 0;
};

struct Settings {
  std::string version;
  // In PEM. If empty, connections are plain.
  std::string tls_certificates;
  std::string tls_key;
  size_t message_bytes = 0;
  size_t max_calls = 0;
  // Arrow insists on listening somewhere. The host removes this Unix socket once it is made.
  std::string unused_socket;
};

// Destroying it ends its connections, and waits for its calls.
class Module {
 public:
  virtual ~Module() = default;

  // Takes over a connected socket that does not block. Thread-safe.
  virtual void Adopt(int descriptor) = 0;
};

// The module exports one of these. `host` must outlive the result.
using StartModule = std::unique_ptr<Module> (*)(Host& host, const Settings& settings);
inline constexpr const char* kStartModuleSymbol = "colonnade_start_flight";

}  // namespace colonnade::flight
