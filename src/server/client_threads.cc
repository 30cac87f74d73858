#include "server/client_threads.h"

#include <system_error>

#include "base/error.h"

namespace colonnade {
namespace {

// Statements, which recurse deeply, run on other threads.
constexpr size_t kClientStackBytes = 1 << 20;
constexpr std::chrono::seconds kTimeToAnswer(5);

}  // namespace

ClientThreads::~ClientThreads() {
  std::unique_lock lock(mutex_);
  const auto all_ended = [this] { return live_.empty(); };
  for (const Client& client : live_) client.socket->StopReading();
  one_ended_.wait_for(lock, kTimeToAnswer, all_ended);
  for (const Client& client : live_) client.socket->Shutdown();
  one_ended_.wait(lock, all_ended);
  lock.unlock();
  Reap();
}

size_t ClientThreads::count() const {
  const std::scoped_lock lock(mutex_);
  return live_.size();
}

void ClientThreads::Start(std::unique_ptr<net::Socket> socket,
                          std::function<void(net::Socket&)> serve) {
  const std::scoped_lock lock(mutex_);
  Client& client = live_.emplace_front(*this, std::move(socket), std::move(serve));
  client.place = live_.begin();
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, kClientStackBytes);
  const int failure = ::pthread_create(&client.thread, &attributes, Main, &client);
  ::pthread_attr_destroy(&attributes);
  if (failure == 0) return;
  live_.pop_front();
  Fail(ErrorCode::kLimit, "Cannot start a thread: {}", std::generic_category().message(failure));
}

void* ClientThreads::Main(void* client) {
  Client& self = *static_cast<Client*>(client);
  self.serve(*self.socket);
  self.socket->Finish();
  ClientThreads& owner = self.owner;
  const std::scoped_lock lock(owner.mutex_);
  self.socket.reset();
  owner.ended_.splice(owner.ended_.end(), owner.live_, self.place);
  owner.one_ended_.notify_one();
  return nullptr;
}

void ClientThreads::Reap() {
  std::list<Client> ended;
  {
    const std::scoped_lock lock(mutex_);
    ended.swap(ended_);
  }
  for (const Client& client : ended) ::pthread_join(client.thread, nullptr);
}

}  // namespace colonnade
