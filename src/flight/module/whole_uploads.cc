#include "flight/module/whole_uploads.h"

#include <arrow/buffer.h>
#include <arrow/ipc/reader.h>
#include <grpcpp/support/server_interceptor.h>

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "flight/module/calls.h"

namespace colonnade::flight {
namespace {

namespace hooks = grpc::experimental;

// Arrow sends headers only ahead of a message, and Flight SQL's clients expect none but the result.
// So a message of this text is written, and is taken out again below Arrow.
constexpr std::string_view kHeadersOnly = "colonnade: headers only";

class BareHeaders final : public hooks::Interceptor {
 public:
  void Intercept(hooks::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(hooks::InterceptionHookPoints::PRE_SEND_MESSAGE)) {
      grpc::ByteBuffer& message = *batch->GetSerializedSendMessage();
      grpc::Slice bytes;
      if (message.DumpToSingleSlice(&bytes).ok() &&
          std::string_view(reinterpret_cast<const char*>(bytes.begin()), bytes.size())
              .ends_with(kHeadersOnly)) {
        message.Clear();
      }
    }
    batch->Proceed();
  }
};

class BareHeadersOfUploads final : public hooks::ServerInterceptorFactoryInterface {
 public:
  hooks::Interceptor* CreateServerInterceptor(hooks::ServerRpcInfo* call) override {
    return std::string_view(call->method()).ends_with("/DoPut") ? new BareHeaders : nullptr;
  }
};

class WholeUpload final : public af::FlightMessageReader {
 public:
  WholeUpload(std::unique_ptr<af::FlightMessageReader> upload, af::FlightMetadataWriter& reply)
      : upload_(std::move(upload)), reply_(reply) {}

  const af::FlightDescriptor& descriptor() const override { return upload_->descriptor(); }
  arrow::Result<std::shared_ptr<arrow::Schema>> GetSchema() override {
    return upload_->GetSchema();
  }
  arrow::ipc::ReadStats stats() const override { return upload_->stats(); }

  arrow::Result<af::FlightStreamChunk> Next() override {
    ARROW_ASSIGN_OR_RAISE(af::FlightStreamChunk chunk, upload_->Next());
    if (chunk.data || chunk.app_metadata) return chunk;
    if (!ending_) ending_ = reply_.WriteMetadata(arrow::Buffer(kHeadersOnly));
    if (!ending_->ok()) return arrow::Status::Cancelled("The client broke off");
    return chunk;
  }

 private:
  const std::unique_ptr<af::FlightMessageReader> upload_;
  af::FlightMetadataWriter& reply_;
  std::optional<arrow::Status> ending_;
};

// Flight SQL's server lets no subclass see an upload's reply, so this stands in front of it.
class Front final : public af::FlightServerBase {
 public:
  using Context = const af::ServerCallContext&;

  explicit Front(std::unique_ptr<af::FlightServerBase> service) : service_(std::move(service)) {}

  arrow::Status DoPut(Context context, std::unique_ptr<af::FlightMessageReader> upload,
                      std::unique_ptr<af::FlightMetadataWriter> reply) override {
    auto whole = std::make_unique<WholeUpload>(std::move(upload), *reply);
    return service_->DoPut(context, std::move(whole), std::move(reply));
  }
  arrow::Status GetFlightInfo(Context context, const af::FlightDescriptor& request,
                              std::unique_ptr<af::FlightInfo>* info) override {
    return service_->GetFlightInfo(context, request, info);
  }
  arrow::Status GetSchema(Context context, const af::FlightDescriptor& request,
                          std::unique_ptr<af::SchemaResult>* schema) override {
    return service_->GetSchema(context, request, schema);
  }
  arrow::Status DoGet(Context context, const af::Ticket& request,
                      std::unique_ptr<af::FlightDataStream>* stream) override {
    return service_->DoGet(context, request, stream);
  }
  arrow::Status DoAction(Context context, const af::Action& action,
                         std::unique_ptr<af::ResultStream>* result) override {
    return service_->DoAction(context, action, result);
  }
  arrow::Status ListActions(Context context, std::vector<af::ActionType>* actions) override {
    return service_->ListActions(context, actions);
  }

 private:
  const std::unique_ptr<af::FlightServerBase> service_;
};

}  // namespace

std::unique_ptr<af::FlightServerBase> WithWholeUploads(
    std::unique_ptr<af::FlightServerBase> service) {
  return std::make_unique<Front>(std::move(service));
}

void AllowBareHeaders(grpc::ServerBuilder& builder) {
  std::vector<std::unique_ptr<hooks::ServerInterceptorFactoryInterface>> factories;
  factories.push_back(std::make_unique<BareHeadersOfUploads>());
  builder.experimental().SetInterceptorCreators(std::move(factories));
}

}  // namespace colonnade::flight
