#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "http_api/json.h"
#include "service/router.h"

namespace colonnade::http_api {

// Throws kLimit past 16 MiB.
std::string JsonBody(const HttpCall& call);
// From the URL.
std::optional<std::string> QueryOption(const HttpCall& call, const std::string& name);

void Reply(const HttpCall& call, const Json& json, net::HttpHeaders headers = {});
void ReplyDone(const HttpCall& call, net::HttpHeaders headers = {});

double SecondsSince(std::chrono::steady_clock::time_point start);

// A body of any length. Its start is held back, so that a short one is sent whole and an early
// error can still become a status. Thread-safe.
class ReplyStream {
 public:
  ReplyStream(const HttpCall& call, std::string_view content_type, net::HttpHeaders headers = {});

  void Append(std::string_view bytes);
  // Whether enough has been appended to be worth sending.
  bool full() const;
  // These wait for the client.
  void Flush();
  void Finish();

 private:
  net::HttpExchange& http_;
  const std::string_view content_type_;
  const net::HttpHeaders headers_;
  mutable std::mutex mutex_;  // Guards the exchange and what follows.
  std::string pending_;
};

// A reply with an Event on each line. Thread-safe.
class EventStream {
 public:
  explicit EventStream(const HttpCall& call);

  ReplyStream& body() { return body_; }

  void Send(Json::Members event);
  // What progress events will say.
  void SetStage(std::string_view stage, std::optional<double> fraction);
  // Sends progress, and all that is held back, unless it has lately. Does not throw.
  void Tick();
  // Calls `work`, and then ends the reply with `end`, or with the Error that it threw.
  void Conclude(const std::function<void()>& work);

 private:
  const HttpCall& call_;
  ReplyStream body_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;  // Guards what follows.
  double ticked_at_ = 0;
  std::string stage_ = "running";
  std::optional<double> fraction_;
};

}  // namespace colonnade::http_api
