#pragma once

#include <semaphore.h>

#include <atomic>
#include <thread>

#include "remote/client/conversation.h"

namespace colonnade::remote {

// Lets a signal handler cancel a statement, by leaving the call to the server to a thread.
class CancelRelay {
 public:
  explicit CancelRelay(Conversation& conversation) : conversation_(conversation) {
    ::sem_init(&wanted_, 0, 0);
    thread_ = std::thread([this] {
      while (!stopping_) {
        if (::sem_wait(&wanted_) == 0 && !stopping_) conversation_.SendCancel();
      }
    });
  }
  ~CancelRelay() {
    stopping_ = true;
    ::sem_post(&wanted_);
    thread_.join();
    ::sem_destroy(&wanted_);
  }
  CancelRelay(const CancelRelay&) = delete;
  CancelRelay& operator=(const CancelRelay&) = delete;

  void Cancel() {
    conversation_.NoteCancel();
    ::sem_post(&wanted_);
  }

 private:
  Conversation& conversation_;
  sem_t wanted_{};  // POSIX's, whose post is safe in a signal handler.
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace colonnade::remote
