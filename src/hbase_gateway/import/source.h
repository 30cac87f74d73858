#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/database.h"
#include "net/connection.h"

namespace colonnade::thrift1 {
class HbaseClient;
class RowResult;
}  // namespace colonnade::thrift1

namespace colonnade::hbase {

// A table on an HBase Thrift server. Not thread-safe. The server's failures are thrown as kIo.
class SourceTable {
 public:
  class Sink {
   public:
    virtual ~Sink() = default;

    // `column` is `family:qualifier`.
    virtual void Add(const std::string& key, const std::string& column, std::string value,
                     int64_t timestamp) = 0;
    // Every row before `key` has now been given whole.
    virtual void Reached(const std::string& key) = 0;
  };

  // Connects, and reads the schema. import.h describes `url`.
  explicit SourceTable(std::string_view url);
  ~SourceTable();

  const std::string& name() const { return name_; }
  // The same for every URL of this table.
  const std::string& identity() const { return identity_; }
  const TableOptions& options() const { return options_; }

  // Gives every version of every cell from the row `start` on.
  void Read(const std::string& start, Sink& sink);

 private:
  void ReadSchema();
  void ReadPage(std::span<thrift1::RowResult> rows, Sink& sink);
  bool KeepsVersions(const std::string& column) const;
  // Turns the exceptions of Thrift and of the connection into errors.
  void Talk(const std::function<void()>& calls) const;

  std::string name_;
  std::string identity_;
  TableOptions options_;
  std::unique_ptr<net::Connection> connection_;
  std::unique_ptr<thrift1::HbaseClient> client_;
};

}  // namespace colonnade::hbase
