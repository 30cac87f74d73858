#include "hbase_gateway/core/client.h"

#include <chrono>

#include "tables/wide/wide_name.h"

namespace colonnade::hbase {

Client::Client(Shared& shared, std::string_view protocol)
    : shared_(shared), warehouse_(shared.service.instance().warehouse()), protocol_(protocol) {}

void Client::Measure(const char* method, absl::FunctionRef<void()> call) {
  Metrics::Requests*& requests = requests_[method];
  if (requests == nullptr) requests = &service().metrics().RequestsOf(protocol_, method);
  const auto start = std::chrono::steady_clock::now();
  try {
    call();
  } catch (...) {
    requests->Record(std::chrono::steady_clock::now() - start, /*failed=*/true);
    throw;
  }
  requests->Record(std::chrono::steady_clock::now() - start, /*failed=*/false);
}

ClientTable Client::Open(std::string_view label, Right right) {
  if (const uint64_t version = warehouse_.catalog_version(); version != catalog_version_) {
    tables_.clear();
    catalog_version_ = version;
  }
  if (const auto found = tables_.find(label); found != tables_.end()) {
    access_.Require(right, found->second.name.database);
    std::shared_ptr<WideTable> wide = found->second.wide.lock();
    if (wide && wide->schema().enabled) return ClientTable(std::move(wide));
  }
  const TableName name = ParseWideName(label);
  std::shared_ptr<WideTable> wide = admin().Find(name, right);
  RequireEnabled(*wide, name);
  tables_[label] = {name, wide};
  return ClientTable(std::move(wide));
}

std::shared_ptr<Scan> Client::StartScan(
    std::string_view label, absl::FunctionRef<ScanRequest(const ClientTable&)> request) {
  const ClientTable table = Open(label, Right::kRead);
  return std::make_shared<Scan>(ParseWideName(label), table, request(table));
}

void Client::Read(Scan& scan, const Page& page, Reply::Visit visit) {
  access_.Require(Right::kRead, scan.name().database);
  std::unique_ptr<Activity::Statement> listed;
  if (!scan.request().read.filter.keeps_everything()) {
    listed = service().activity().Begin(protocol_, access_, "scan " + WideTableLabel(scan.name()),
                                        [&scan] { scan.Cancel(); });
  }
  Reply reply = NewReply(std::move(visit));
  scan.Read(page, reply);
}

int32_t Client::AddScanner(std::shared_ptr<Scan> scan) {
  return shared_.scanners.Add(std::move(scan), access_.user);
}

std::shared_ptr<Scan> Client::FindScanner(int32_t id) {
  return shared_.scanners.Find(id, access_.user);
}

void Client::CloseScanner(int32_t id) { shared_.scanners.Close(id, access_.user); }

}  // namespace colonnade::hbase
