// The module's entry: a gRPC server that accepts no connections, but is handed them.

#include <absl/log/globals.h>
#include <grpcpp/passive_listener.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include <chrono>
#include <tuple>

#include "flight/module/sql_service.h"
#include "flight/module/whole_uploads.h"

namespace colonnade::flight {
namespace {

constexpr int kMaxCallsOfAConnection = 100;

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const Settings& settings) {
  if (settings.tls_certificates.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options;
  options.pem_key_cert_pairs = {{settings.tls_key, settings.tls_certificates}};
  return grpc::SslServerCredentials(options);
}

class GrpcModule final : public Module {
 public:
  GrpcModule(Host& host, const Settings& settings)
      : service_(WithWholeUploads(NewSqlService(settings.version))) {
    // The server's log is all JSON, and gRPC would write its own lines there.
    absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
    af::FlightServerOptions options(Require(af::Location::ForGrpcUnix(settings.unused_socket)));
    // Admission does the work, but without a handler there would be no handshake.
    options.auth_handler = std::make_shared<af::NoOpAuthHandler>();
    options.middleware.emplace_back(kAdmissionKey, NewAdmission(host));
    options.builder_hook = [&](void* untyped) {
      auto& builder = *static_cast<grpc::ServerBuilder*>(untyped);
      builder.SetMaxReceiveMessageSize(static_cast<int>(settings.message_bytes));
      builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, kMaxCallsOfAConnection);
      AllowBareHeaders(builder);
      grpc::ResourceQuota quota;
      builder.SetResourceQuota(
          quota.SetMaxThreads(static_cast<int>(settings.max_calls) + kMaxCallsOfAConnection));
      builder.experimental().AddPassiveListener(CredentialsOf(settings), listener_);
    };
    Require(service_->Init(options));
  }

  ~GrpcModule() override {
    const auto now = std::chrono::system_clock::now();
    std::ignore = service_->Shutdown(&now);
  }

  void Adopt(int descriptor) override {
    const absl::Status status = listener_->AcceptConnectedFd(descriptor);
    if (!status.ok()) throw Error(ErrorCode::kIo, status.ToString());
  }

 private:
  const std::unique_ptr<af::FlightServerBase> service_;
  std::unique_ptr<grpc::experimental::PassiveListener> listener_;
};

}  // namespace

extern "C" const StartModule colonnade_start_flight =
    [](Host& host, const Settings& settings) -> std::unique_ptr<Module> {
  return std::make_unique<GrpcModule>(host, settings);
};

}  // namespace colonnade::flight
