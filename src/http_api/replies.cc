#include "http_api/replies.h"

#include <utility>

#include "service/http_errors.h"

namespace colonnade::http_api {
namespace {

net::HttpHeaders Uncached(net::HttpHeaders headers) {
  headers.emplace_back("Cache-Control", "no-store");
  return headers;
}

}  // namespace

std::string JsonBody(const HttpCall& call) {
  constexpr size_t kMaxJsonBytes = 16 << 20;
  return call.http.ReadBody(kMaxJsonBytes);
}

std::optional<std::string> QueryOption(const HttpCall& call, const std::string& name) {
  const auto options = call.http.query();
  const auto found = options.find(name);
  return found == options.end() ? std::nullopt : std::optional(found->second);
}

void Reply(const HttpCall& call, const Json& json, net::HttpHeaders headers) {
  call.http.OfferGzip();
  call.http.Respond(200, kJsonType, json.text() + '\n', Uncached(std::move(headers)));
}

void ReplyDone(const HttpCall& call, net::HttpHeaders headers) {
  call.http.Respond(204, {}, {}, Uncached(std::move(headers)));
}

double SecondsSince(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

ReplyStream::ReplyStream(const HttpCall& call, std::string_view content_type,
                         net::HttpHeaders headers)
    : http_(call.http), content_type_(content_type), headers_(Uncached(std::move(headers))) {}

void ReplyStream::Append(std::string_view bytes) {
  const std::scoped_lock lock(mutex_);
  pending_ += bytes;
}

bool ReplyStream::full() const {
  constexpr size_t kFullBytes = 128 << 10;
  const std::scoped_lock lock(mutex_);
  return pending_.size() >= kFullBytes;
}

void ReplyStream::Flush() {
  const std::scoped_lock lock(mutex_);
  if (!http_.answered()) http_.BeginResponse(200, content_type_, headers_);
  http_.WriteBody(pending_);
  pending_.clear();
}

void ReplyStream::Finish() {
  const std::scoped_lock lock(mutex_);
  if (http_.answered()) {
    http_.WriteBody(pending_);
  } else {
    http_.Respond(200, content_type_, pending_, headers_);
  }
}

EventStream::EventStream(const HttpCall& call) : call_(call), body_(call, "application/x-ndjson") {
  call.http.OfferGzip();
}

void EventStream::Send(Json::Members event) { body_.Append(Json::Object(event).text() + '\n'); }

void EventStream::SetStage(std::string_view stage, std::optional<double> fraction) {
  const std::scoped_lock lock(mutex_);
  stage_ = stage;
  fraction_ = fraction;
}

void EventStream::Tick() {
  constexpr double kSecondsBetweenTicks = 0.15;
  std::unique_lock lock(mutex_);
  const double seconds = SecondsSince(start_);
  if (seconds < ticked_at_ + kSecondsBetweenTicks) return;
  ticked_at_ = seconds;
  Send({{"type", "progress"}, {"seconds", seconds}, {"stage", stage_}, {"fraction", fraction_}});
  lock.unlock();
  try {
    body_.Flush();
  } catch (const net::Disconnected&) {
    // Whoever watches the connection cancels the work.
  }
}

void EventStream::Conclude(const std::function<void()>& work) {
  try {
    work();
    Send({{"type", "end"}});
  } catch (const Error& error) {
    call_.failed = true;
    Send({{"type", "error"}, {"error", Json::Verbatim(ErrorJson(error))}});
  }
  body_.Finish();
}

}  // namespace colonnade::http_api
