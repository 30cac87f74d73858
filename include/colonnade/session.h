#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "colonnade/arrow_abi.h"

namespace colonnade {

struct Binary {
  std::string bytes;
};

// A TIMESTAMP, which has no zone. This type holds the years 1678 to 2261.
using Timestamp = std::chrono::sys_time<std::chrono::nanoseconds>;

// A TIMESTAMP of any year or, if `in_utc`, a TIMESTAMP WITH LOCAL TIME ZONE.
struct MicroTimestamp {
  std::chrono::sys_time<std::chrono::microseconds> time;
  bool in_utc = false;
};

// A DECIMAL of up to 38 digits, such as "-12.50" or "1.5E+3".
struct DecimalText {
  std::string text;
};

// The value of one `?`: NULL, a BOOLEAN, an integer, a DOUBLE, a STRING, a BINARY, a DATE, a
// TIMESTAMP, a DECIMAL or an INTERVAL DAY TO SECOND. As in a statement's text, an integer is an INT
// if it fits and otherwise a BIGINT.
using Parameter =
    std::variant<std::nullptr_t, bool, int64_t, double, std::string, Binary, std::chrono::sys_days,
                 Timestamp, MicroTimestamp, DecimalText, std::chrono::nanoseconds>;

// The unit of an exported TIMESTAMP. Nanoseconds reach the years 1678 to 2261, microseconds all.
enum class ArrowTime : uint8_t { kMicroseconds, kNanoseconds };

inline constexpr size_t kLargeArrowBatch = 65536;

struct ResultColumn {
  std::string name;
  std::string type;  // As DESCRIBE prints it: `string`, `decimal(10,2)`.
};

// What a statement gives back. Rows are computed as they are read, from the snapshot at which the
// statement began. For one thread at a time, and not while another uses its session.
class ResultSet {
 public:
  virtual ~ResultSet() = default;

  // Empty if the statement returns no table.
  virtual const std::vector<ResultColumn>& columns() const = 0;
  // How many rows an INSERT, LOAD DATA or CREATE TABLE AS SELECT wrote.
  virtual std::optional<uint64_t> rows_affected() const = 0;
  // Sentences for the user, such as how many fields LOAD DATA could not parse.
  virtual const std::vector<std::string>& notices() const = 0;

  // Moves to the first or next row, or returns false at the end. Throws what the query throws.
  virtual bool Next() = 0;

  // These read a column of the current row, counting from 0, and give nullopt for NULL. They throw
  // kInvalid if there is no such row or column, or if the column has another type.
  virtual std::optional<bool> Boolean(size_t column) const = 0;
  // TINYINT to BIGINT.
  virtual std::optional<int64_t> Integer(size_t column) const = 0;
  // Any number, as the nearest double.
  virtual std::optional<double> Double(size_t column) const = 0;
  // A TIMESTAMP, the start of a DATE, or in UTC a TIMESTAMP WITH LOCAL TIME ZONE. Throws kLimit for
  // a year that Timestamp cannot hold.
  virtual std::optional<Timestamp> Time(size_t column) const = 0;
  // Any type: the bytes of a STRING or BINARY, and others as Hive prints them, nested ones too. The
  // view lasts until the next call of Next.
  virtual std::optional<std::string_view> Text(size_t column) = 0;

  // Hands the rows that Next has not reached to `stream`, and leaves none here. The caller must
  // release the stream, which may outlive this object. A value that its Arrow type cannot hold
  // exactly fails the stream, as does a STRING that is not UTF-8.
  // No batch has more than `batch_rows` rows. A large result is fastest with kLargeArrowBatch.
  virtual void ExportArrow(ArrowArrayStream& stream, ArrowTime unit = ArrowTime::kNanoseconds,
                           size_t batch_rows = 2048) = 0;
};

// What can be known of a statement without running it.
struct StatementDescription {
  size_t parameter_count = 0;
  // Has the statement's columns, and no rows. Its ExportArrow gives the Arrow schema.
  std::unique_ptr<ResultSet> result;
};

enum class IngestMode : uint8_t {
  kCreate,  // Throws kAlreadyExists if the table exists.
  kAppend,  // Throws kNotFound if it does not.
  kCreateOrAppend,
  kReplace,  // Any table of that name gives way to a new one, in one step.
};

struct IngestOptions {
  IngestMode mode = IngestMode::kCreate;
  // The table is the session's own, and goes with it.
  bool temporary = false;
  // With this column as its row key, a new table maps a new wide table. Otherwise it is managed.
  std::string key = {};
  // The partition columns of a new managed table.
  std::vector<std::string> partition_by = {};
};

// Runs HiveQL, with its own current database, settings and variables. Sessions are cheap, and each
// is for one thread at a time, except for Cancel.
class Session {
 public:
  virtual ~Session() = default;

  // Runs one statement. Each `?` takes the next parameter, as a value: it is never read as SQL.
  // A query sees every write acknowledged before it began. A write is atomic, and on disk when this
  // returns. Errors begin "line L, column C: ".
  virtual std::unique_ptr<ResultSet> Execute(std::string_view statement,
                                             const std::vector<Parameter>& parameters = {}) = 0;

  // Runs an INSERT INTO, UPDATE, DELETE or MERGE once for each row of parameters, all as one atomic
  // write, and returns how many rows that wrote or changed. No run sees what another wrote, so two
  // that change the same row throw kInvalid. Any other kind of statement throws kUnsupported.
  virtual uint64_t ExecuteMany(std::string_view statement,
                               const std::vector<std::vector<Parameter>>& rows) = 0;

  // Changes nothing. Without `parameters`, each `?` is taken as NULL, and so a column whose type
  // depends on one may have another when the statement runs.
  virtual StatementDescription Describe(std::string_view statement,
                                        const std::vector<Parameter>& parameters = {}) = 0;

  // Writes all of `rows` to `table`, which is NAME or DATABASE.NAME, as one atomic write, and
  // returns their count. Reads the stream on this thread, and releases it, on failure too. Its
  // arrays may be released on any thread.
  //
  // Columns are matched by name, ignoring case. One that the stream lacks takes its default. In a
  // mapped table rows are upserted: a NULL deletes its cell, and an absent column keeps it. A value
  // that its column cannot hold exactly throws kInvalid, and a type that SQL lacks kUnsupported.
  virtual uint64_t Ingest(std::string_view table, ArrowArrayStream& rows,
                          const IngestOptions& options = {}) = 0;

  // Makes the running call, or the reading of its result, throw kCancelled. The next call
  // starts afresh. May be called from any thread.
  virtual void Cancel() = 0;
};

}  // namespace colonnade
