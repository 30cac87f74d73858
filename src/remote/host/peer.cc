#include "remote/host/peer.h"

#include <utility>

#include "api/local_database.h"
#include "base/error.h"
#include "base/version.h"
#include "remote/maintenance/maintainer.h"
#include "remote/shells/zones.h"

namespace colonnade::remote {

Peer::Peer(Commons& commons, net::Connection& connection, const Access& access)
    : commons_(commons),
      access_(access),
      channel_(connection, commons.service.limits().message_bytes),
      database_(OpenLocalDatabase(commons.instance(), access, channel_.max_bytes())) {}

HostedSession& Peer::session() const {
  if (!session_) Fail(ErrorCode::kInvalid, "No session is open");
  return *session_;
}

void Peer::Release() {
  scan_.reset();
  session_.reset();
}

CellPage Peer::Scan(Name table, const ScanOptions& options, uint64_t first_page_bytes) {
  scan_.emplace(commons_.scanners, channel_, *database_->OpenTable(table), options,
                first_page_bytes);
  return FetchCells(0);
}

CellPage Peer::FetchCells(uint64_t unwanted_row) {
  if (!scan_) Fail(ErrorCode::kInvalid, "No scan is open");
  CellPage page = scan_->NextPage(unwanted_row);
  if (!page.sequel.more) scan_.reset();
  return page;
}

void Peer::Cancel(SessionKey key, StatementNumber number) {
  commons_.keys.Cancel(key, number, access_);
}

SessionKey Peer::OpenSql(const std::string& working_folder) {
  Access access = access_;
  if (channel_.connection().from_owner()) access.home = working_folder;
  return Open(std::move(access), [](Workbench& bench, hql::Host&) { return bench.OpenSql(); });
}

SessionKey Peer::OpenHql(bool times_as_nanoseconds, const ZoneName& zone) {
  return Open(access_, [&](Workbench& bench, hql::Host& host) {
    return bench.OpenHql(host, {times_as_nanoseconds, ZoneNamed(zone)});
  });
}

SessionKey Peer::OpenHBase(bool at_prompt, bool iso_times, const ZoneName& zone) {
  hbase::Settings settings{Version(), at_prompt, iso_times};
  settings.zone = ZoneNamed(zone).value_or(settings.zone);
  return Open(access_, [&](Workbench& bench, hql::Host&) { return bench.OpenHBase(settings); });
}

SessionKey Peer::OpenImport() {
  return Open(access_, [](Workbench& bench, hql::Host&) { return bench.OpenImporter(); });
}

SessionKey Peer::OpenMaintenance() {
  return Open(access_, [&](Workbench&, hql::Host&) {
    return OpenLocalMaintainer(commons_.instance(), access_);
  });
}

SessionKey Peer::Open(Access access, const HostedSession::Open& open) {
  session_.reset();
  session_ = std::make_unique<HostedSession>(commons_, channel_, std::move(access), open);
  return session_->key();
}

}  // namespace colonnade::remote
