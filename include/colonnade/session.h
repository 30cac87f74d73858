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

// The value of one `?`: NULL, a BOOLEAN, an integer, a DOUBLE, a STRING, a BINARY, a DATE or a
// TIMESTAMP. As in a statement's text, an integer is an INT if it fits and otherwise a BIGINT.
// Pass a decimal as text, to `CAST(? AS DECIMAL(10, 2))`.
using Parameter = std::variant<std::nullptr_t, bool, int64_t, double, std::string, Binary,
                               std::chrono::sys_days, Timestamp>;

// The unit of an exported TIMESTAMP. Nanoseconds reach the years 1678 to 2261, microseconds all.
enum class ArrowTime : uint8_t { kMicroseconds, kNanoseconds };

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
  virtual void ExportArrow(ArrowArrayStream& stream, ArrowTime unit = ArrowTime::kNanoseconds) = 0;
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

  // Makes the running statement, or the reading of its result, throw kCancelled. The next Execute
  // starts afresh. May be called from any thread.
  virtual void Cancel() = 0;
};

}  // namespace colonnade
