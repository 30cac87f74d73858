#include "flight/host/client_session.h"

#include "base/error.h"
#include "base/random_bytes.h"

namespace colonnade::flight {
namespace {

constexpr size_t kMaxPrepared = 4096;

size_t BytesOf(const ClientSession::Prepared& prepared) {
  size_t bytes = prepared.text.size() + prepared.parameters.size() * sizeof(Parameter);
  for (const Parameter& parameter : prepared.parameters) {
    if (const auto* text = std::get_if<std::string>(&parameter)) bytes += text->size();
    if (const auto* binary = std::get_if<Binary>(&parameter)) bytes += binary->bytes.size();
  }
  return bytes;
}

}  // namespace

std::string ClientSession::Prepare(std::string text) {
  const std::scoped_lock lock(mutex_);
  if (prepared_.size() >= kMaxPrepared) {
    Fail(ErrorCode::kLimit, "A session may have {} prepared statements. Close some", kMaxPrepared);
  }
  Prepared prepared{std::move(text)};
  Account(nullptr, prepared);
  // Random, so that a handle of an earlier session means nothing in this one.
  return prepared_.emplace(RandomBytes(16), std::move(prepared)).first->first;
}

ClientSession::Prepared ClientSession::FindPrepared(const std::string& handle) {
  const std::scoped_lock lock(mutex_);
  return RequirePrepared(handle);
}

void ClientSession::Bind(const std::string& handle, std::vector<Parameter> parameters) {
  const std::scoped_lock lock(mutex_);
  Prepared& prepared = RequirePrepared(handle);
  Prepared bound{prepared.text, std::move(parameters)};
  Account(&prepared, bound);
  prepared = std::move(bound);
}

void ClientSession::Unprepare(const std::string& handle) {
  const std::scoped_lock lock(mutex_);
  if (const auto removed = prepared_.extract(handle)) bytes_ -= BytesOf(removed.mapped());
}

ClientSession::Prepared& ClientSession::RequirePrepared(const std::string& handle) {
  const auto found = prepared_.find(handle);
  if (found == prepared_.end()) Fail(ErrorCode::kNotFound, "There is no such prepared statement");
  return found->second;
}

void ClientSession::Account(const Prepared* removed, const Prepared& added) {
  const size_t bytes = bytes_ + BytesOf(added) - (removed != nullptr ? BytesOf(*removed) : 0);
  if (bytes > max_bytes_) {
    Fail(ErrorCode::kLimit, "A session's prepared statements may hold {} bytes. Close some",
         fmt::group_digits(max_bytes_));
  }
  bytes_ = bytes;
}

}  // namespace colonnade::flight
