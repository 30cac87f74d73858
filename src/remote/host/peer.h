#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "remote/host/commons.h"
#include "remote/host/hosted_scan.h"
#include "remote/host/hosted_session.h"
#include "remote/shells/operations.h"

namespace colonnade::remote {

// One connection: its user's view of the database, and its scan or session.
class Peer {
 public:
  // The arguments must outlive this.
  Peer(Commons& commons, net::Connection& connection, const Access& access);

  Channel& channel() { return channel_; }
  Database& database() const { return *database_; }
  // Throws kInvalid if there is none.
  HostedSession& session() const;
  bool stops_server() const { return session_ && session_->stops_server(); }

  // The operations of these names.
  void Release();
  CellPage Scan(Name table, const ScanOptions& options, uint64_t first_page_bytes);
  CellPage FetchCells(uint64_t unwanted_row);
  void Cancel(SessionKey key, StatementNumber number);
  SessionKey OpenSql(const std::string& working_folder);
  SessionKey OpenHql(bool times_as_nanoseconds, const ZoneName& zone);
  SessionKey OpenHBase(bool at_prompt, bool iso_times, const ZoneName& zone);
  SessionKey OpenImport();
  SessionKey OpenMaintenance();

 private:
  SessionKey Open(Access access, const HostedSession::Open& open);

  Commons& commons_;
  const Access& access_;
  Channel channel_;
  const std::shared_ptr<Database> database_;
  std::optional<HostedScan> scan_;
  std::unique_ptr<HostedSession> session_;
};

}  // namespace colonnade::remote
