#pragma once

#include <pthread.h>

#include <atomic>
#include <memory>

namespace colonnade::python {

// The process's one T. It is never destroyed, since threads may outlive the statics. A forked
// process makes its own, since the threads that used the old one, and held its locks, are not
// there.
template <typename T>
T& PerProcess() {
  static constinit std::atomic<T*> instance = nullptr;
  T* known = instance;
  if (known != nullptr) return *known;
  auto made = std::make_unique<T>();
  if (!instance.compare_exchange_strong(known, made.get())) return *known;
  pthread_atfork(nullptr, nullptr, [] { instance = nullptr; });
  return *made.release();
}

}  // namespace colonnade::python
