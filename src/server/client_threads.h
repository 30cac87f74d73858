#pragma once

#include <pthread.h>

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include "net/socket.h"

namespace colonnade {

// A thread for each connection. `count` is thread-safe; the rest is for one thread.
class ClientThreads {
 public:
  // Lets requests that have arrived be answered for a few seconds, then closes every connection and
  // waits for its thread.
  ~ClientThreads();

  size_t count() const;

  // Calls `serve`, which must not throw, on a new thread. Throws kLimit if there can be none.
  void Start(std::unique_ptr<net::Socket> socket, std::function<void(net::Socket&)> serve);
  // Frees the threads that have ended. Call it every so often.
  void Reap();

 private:
  struct Client {
    ClientThreads& owner;
    std::unique_ptr<net::Socket> socket;
    std::function<void(net::Socket&)> serve;
    std::list<Client>::iterator place;
    pthread_t thread{};
  };

  static void* Main(void* client);

  mutable std::mutex mutex_;
  std::condition_variable one_ended_;
  std::list<Client> live_;   // Guarded by mutex_.
  std::list<Client> ended_;  // Guarded by mutex_.
};

}  // namespace colonnade
