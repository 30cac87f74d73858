#include "remote/host/native_protocol.h"

#include <array>
#include <chrono>
#include <functional>

#include "base/error.h"
#include "base/version.h"
#include "remote/host/peer.h"

namespace colonnade::remote {

// Leads each operation to the call that performs it.
class NativeProtocol::Router {
 public:
  explicit Router(Service& service) : commons_{service} {
    OnDatabase(kCreateNamespace, &Database::CreateNamespace);
    OnDatabase(kDropNamespace, &Database::DropNamespace);
    OnDatabase(kListNamespaces, &Database::ListNamespaces);
    OnDatabase(kCreateTable, &Database::CreateTable);
    OnDatabase(kOpenTable, &Database::OpenTable);
    OnDatabase(kHasTable, &Database::HasTable);
    OnDatabase(kListTables, &Database::ListTables);
    OnDatabase(kDescribeTable, &Database::DescribeTable);
    OnDatabase(kAlterTable, &Database::AlterTable);
    OnDatabase(kTruncateTable, &Database::TruncateTable);
    OnDatabase(kDropTable, &Database::DropTable);

    OnTable(kBatch, &Table::Batch);
    OnTable(kCheckAndApply, &Table::CheckAndApply);
    OnTable(kIncrement, &Table::Increment);
    OnTable(kAppend, &Table::Append);
    OnTable(kGet, &Table::Get);
    OnTable(kMultiGet, &Table::MultiGet);

    On(kRelease, &Peer::Release);
    On(kScan, &Peer::Scan);
    On(kFetchCells, &Peer::FetchCells);
    On(kCancel, &Peer::Cancel);
    On(kOpenSql, &Peer::OpenSql);
    On(kOpenHql, &Peer::OpenHql);
    On(kOpenHBase, &Peer::OpenHBase);
    On(kOpenImport, &Peer::OpenImport);
    On(kOpenMaintenance, &Peer::OpenMaintenance);

    OnSession(kComplete, &HostedSession::Complete);
    OnSession(kRunSql, &HostedSession::RunSql);
    OnSession(kFetchRows, &HostedSession::FetchRows);
    OnSession(kCloseResult, &HostedSession::CloseResult);
    OnSession(kRunMany, &HostedSession::RunMany);
    OnSession(kDescribeSql, &HostedSession::DescribeSql);
    OnSession(kIngest, &HostedSession::Ingest);
    OnSession(kRunHql, &HostedSession::RunHql);
    OnSession(kUseNamespace, &HostedSession::UseNamespace);
    OnSession(kRunHBase, &HostedSession::RunHBase);
    OnSession(kRunImport, &HostedSession::RunImport);
    OnSession(kRunCheck, &HostedSession::RunCheck);
    OnSession(kRunBackup, &HostedSession::RunBackup);
  }

  void Serve(net::Connection& connection, const Access& access) {
    Peer peer(commons_, connection, access);
    try {
      peer.channel().Send(kWelcome, peer.channel().max_bytes());
      while (!peer.stops_server()) Answer(peer, peer.channel().Receive());
    } catch (const net::Disconnected&) {
      // This is how a client leaves.
    } catch (const Error& error) {
      commons_.service.log().Write(Log::Level::kWarning, "bad_request",
                                   {{"peer", connection.peer()}, {"error", error.what()}});
    }
    if (peer.stops_server()) commons_.service.RequestStop();
  }

 private:
  struct Route {
    std::function<bool(Peer&, const Frame&)> answer;
    Metrics::Requests* requests = nullptr;
  };

  void Answer(Peer& peer, const Frame& request) const {
    const Route& route = routes_[request.kind];
    if (!route.answer) {
      peer.channel().Refuse(
          {ErrorCode::kUnsupported, fmt::format("This server has no operation {}", request.kind)});
      return;
    }
    const auto start = std::chrono::steady_clock::now();
    const bool succeeded = route.answer(peer, request);
    route.requests->Record(std::chrono::steady_clock::now() - start, !succeeded);
  }

  // `perform` takes the peer, then the operation's arguments.
  template <typename Signature, typename Perform>
  void On(const Operation<Signature>& operation, Perform perform) {
    const auto answer = [&operation, perform](Peer& peer, const Frame& request) {
      return peer.channel().Answer(operation, request, std::bind_front(perform, std::ref(peer)));
    };
    routes_[operation.number] = {
        answer, &commons_.service.metrics().RequestsOf(kProtocolLabel, operation.name)};
  }
  template <typename Signature, typename Method>
  void OnDatabase(const Operation<Signature>& operation, Method method) {
    On(operation, [method](Peer& peer, const auto&... arguments) {
      return (peer.database().*method)(arguments...);
    });
  }
  template <typename Signature, typename Method>
  void OnTable(const Operation<Signature>& operation, Method method) {
    On(operation, [method](Peer& peer, Name table, const auto&... arguments) {
      return (*peer.database().OpenTable(table).*method)(arguments...);
    });
  }
  template <typename Signature, typename Method>
  void OnSession(const Operation<Signature>& operation, Method method) {
    On(operation, [method](Peer& peer, const auto&... arguments) {
      return (peer.session().*method)(arguments...);
    });
  }

  Commons commons_;
  std::array<Route, 256> routes_;  // By the kind of frame.
};

NativeProtocol::NativeProtocol(Service& service) : router_(std::make_unique<Router>(service)) {}

NativeProtocol::~NativeProtocol() = default;

void NativeProtocol::Serve(net::HttpExchange& request, const Access& access) {
  if (request.Header("Upgrade") != kProtocol) {
    Fail(ErrorCode::kUnsupported,
         "This server, of Colonnade {}, speaks {} here. Use a client of the same version",
         Version(), kProtocol);
  }
  router_->Serve(request.Upgrade(kProtocol), access);
}

}  // namespace colonnade::remote
