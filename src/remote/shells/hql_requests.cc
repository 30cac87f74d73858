#include "remote/shells/hql_requests.h"

#include <functional>
#include <variant>

#include "hql/parse/parser.h"
#include "remote/shells/operations.h"

namespace colonnade::remote {
namespace {

bool ReadsFile(const hql::Statement& statement, const std::string& path) {
  if (const auto* load = std::get_if<hql::Load>(&statement)) {
    return load->file == path || load->header_file == path;
  }
  if (const auto* create = std::get_if<hql::CreateTable>(&statement)) {
    return create->schema_file == path;
  }
  const auto* alter = std::get_if<hql::AlterTable>(&statement);
  return alter != nullptr && alter->schema_file == path;
}

bool WritesFile(const hql::Statement& statement, const std::string& path) {
  if (const auto* load = std::get_if<hql::Load>(&statement)) {
    return load->into_file && load->target == path;
  }
  const auto* select = std::get_if<hql::Select>(&statement);
  return select != nullptr && select->file == path;
}

}  // namespace

HqlRequests::HqlRequests(const Conversation& conversation, hql::Host& host,
                         std::string_view statement)
    : channel_(conversation.channel()),
      host_(host),
      statement_(statement),
      files_(conversation, FileSender::Folders::kEmpty,
             std::bind_front(&HqlRequests::FindInput, this)) {}

void HqlRequests::Answer(const Frame& request) {
  const auto pass = [&](const auto& operation, auto method, auto* object) {
    return request.Is(operation) &&
           (channel_.Answer(operation, request, std::bind_front(method, object)), true);
  };
  if (!pass(kPrint, &hql::Host::Print, &host_) && !pass(kInform, &hql::Host::Inform, &host_) &&
      !pass(kWarn, &hql::Host::Warn, &host_) &&
      !pass(kCreateOutput, &HqlRequests::CreateOutput, this) &&
      !pass(kWriteOutput, &HqlRequests::WriteOutput, this) &&
      !pass(kCommitOutput, &HqlRequests::CommitOutput, this)) {
    files_.Answer(request);
  }
}

InputPlace HqlRequests::FindInput(const std::string& path) {
  if (!ReadsFile(hql::Parse(statement_, {}), path)) RefuseUnnamedFile(path);
  return host_.FindInput(path);
}

void HqlRequests::CreateOutput(const std::string& path) {
  if (!WritesFile(hql::Parse(statement_, {}), path)) RefuseUnnamedFile(path);
  output_ = host_.CreateOutput(path);
}

void HqlRequests::WriteOutput(std::string_view bytes) try {
  if (output_) output_->Write(bytes);
} catch (const Error& error) {
  write_failure_ = Failure::Of(error);
  output_.reset();
}

void HqlRequests::CommitOutput() {
  if (write_failure_) write_failure_->Throw();
  if (!output_) FailMalformed();
  std::exchange(output_, nullptr)->Commit();
}

}  // namespace colonnade::remote
