#include "flight/module/calls.h"

#include <absl/strings/str_replace.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>

#include <chrono>

namespace colonnade::flight {
namespace {

using Clock = std::chrono::steady_clock;

// gRPC writes `ipv4:127.0.0.1:5000` and `ipv6:%5Bfe80::1%25eth0%5D:5000`.
std::string PeerOf(const af::ServerCallContext& context) {
  const std::string& uri = context.peer();
  std::string peer =
      absl::StrReplaceAll(uri.substr(uri.find(':') + 1), {{"%5B", "["}, {"%5D", "]"}});
  if (const size_t scope = peer.find('%'); scope != peer.npos) {
    peer.erase(scope, peer.find(']') - scope);
  }
  return peer;
}

class AdmittedCall final : public af::ServerMiddleware {
 public:
  AdmittedCall(Host& host, af::FlightMethod method, Clock::time_point start,
               std::unique_ptr<Call> call)
      : host_(host), method_(method), start_(start), call_(std::move(call)) {}

  Call& call() const { return *call_; }

  std::string name() const override { return kAdmissionKey; }
  void SendingHeaders(af::AddCallHeaders* headers) override {
    if (call_->new_token().empty()) return;
    headers->AddHeader("authorization", "Bearer " + call_->new_token());
  }
  void CallCompleted(const arrow::Status& status) override {
    host_.Count(af::ToString(method_), Clock::now() - start_, !status.ok());
  }

 private:
  Host& host_;
  const af::FlightMethod method_;
  const Clock::time_point start_;
  const std::unique_ptr<Call> call_;
};

class Admission final : public af::ServerMiddlewareFactory {
 public:
  explicit Admission(Host& host) : host_(host) {}

  arrow::Status StartCall(const af::CallInfo& info, const af::ServerCallContext& context,
                          std::shared_ptr<af::ServerMiddleware>* middleware) override {
    const Clock::time_point start = Clock::now();
    const af::CallHeaders& headers = context.incoming_headers();
    const auto authorization = headers.find("authorization");
    try {
      *middleware = std::make_shared<AdmittedCall>(
          host_, info.method, start,
          host_.Admit({PeerOf(context), authorization != headers.end() ? authorization->second : "",
                       info.method == af::FlightMethod::Handshake,
                       [&context] { return context.is_cancelled(); }}));
      return arrow::Status::OK();
    } catch (const std::exception& error) {
      host_.Count(af::ToString(info.method), Clock::now() - start, /*failed=*/true);
      const auto* ours = dynamic_cast<const Error*>(&error);
      if (ours == nullptr || ours->code() != ErrorCode::kDenied) return StatusOf(error);
      return af::MakeFlightError(af::FlightStatusCode::Unauthenticated, error.what());
    }
  }

 private:
  Host& host_;
};

class ResultReader final : public arrow::RecordBatchReader {
 public:
  explicit ResultReader(std::unique_ptr<Rows> rows)
      : rows_(std::move(rows)), schema_(ImportSchema(rows_->Schema())) {}

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }
  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) override {
    return Guarded([&] {
      ArrowArray array = rows_->Next();
      *batch =
          array.release != nullptr ? Require(arrow::ImportRecordBatch(&array, schema_)) : nullptr;
      return arrow::Status::OK();
    });
  }

 private:
  const std::unique_ptr<Rows> rows_;
  const std::shared_ptr<arrow::Schema> schema_;
};

class UploadReader final : public arrow::RecordBatchReader {
 public:
  explicit UploadReader(af::FlightMessageReader& reader)
      : reader_(reader), schema_(Require(reader.GetSchema())) {}

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }
  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) override {
    af::FlightStreamChunk chunk;
    do {
      ARROW_ASSIGN_OR_RAISE(chunk, reader_.Next());
    } while (!chunk.data && chunk.app_metadata);
    *batch = std::move(chunk.data);
    return *batch ? (*batch)->ValidateFull() : arrow::Status::OK();
  }

 private:
  af::FlightMessageReader& reader_;
  const std::shared_ptr<arrow::Schema> schema_;
};

}  // namespace

std::shared_ptr<af::ServerMiddlewareFactory> NewAdmission(Host& host) {
  return std::make_shared<Admission>(host);
}

Call& CallOf(const af::ServerCallContext& context) {
  return static_cast<AdmittedCall*>(context.GetMiddleware(kAdmissionKey))->call();
}

arrow::Status StatusOf(const std::exception& error) {
  // It travels as a header, of which clients take 8 KiB, with three bytes for each that is not
  // ASCII.
  constexpr size_t kMaxMessageBytes = 1200;
  const std::string message(std::string_view(error.what()).substr(0, kMaxMessageBytes));
  const auto* ours = dynamic_cast<const Error*>(&error);
  switch (ours != nullptr ? ours->code() : ErrorCode::kIo) {
    case ErrorCode::kInvalid:
    case ErrorCode::kLimit:
      return {arrow::StatusCode::Invalid, message};
    case ErrorCode::kNotFound:
      return {arrow::StatusCode::KeyError, message};
    case ErrorCode::kAlreadyExists:
      return {arrow::StatusCode::AlreadyExists, message};
    case ErrorCode::kUnsupported:
      return {arrow::StatusCode::NotImplemented, message};
    case ErrorCode::kCancelled:
      return af::MakeFlightError(af::FlightStatusCode::Cancelled, message);
    case ErrorCode::kDenied:
      return af::MakeFlightError(af::FlightStatusCode::Unauthorized, message);
    default:
      return af::MakeFlightError(af::FlightStatusCode::Internal, message);
  }
}

void Require(const arrow::Status& status) {
  if (!status.ok()) throw Error(ErrorCode::kInvalid, status.message());
}

std::shared_ptr<arrow::Schema> ImportSchema(ArrowSchema schema) {
  return Require(arrow::ImportSchema(&schema));
}

std::unique_ptr<af::FlightDataStream> StreamOf(std::unique_ptr<Rows> rows) {
  return std::make_unique<af::RecordBatchStream>(std::make_shared<ResultReader>(std::move(rows)));
}

ArrowArrayStream UploadOf(af::FlightMessageReader& reader) {
  ArrowArrayStream stream{};
  Require(arrow::ExportRecordBatchReader(std::make_shared<UploadReader>(reader), &stream));
  return stream;
}

}  // namespace colonnade::flight
