#include "tablespace/query/virtual/large_stack.h"

#include <pthread.h>

#include <exception>
#include <system_error>

#include "base/error.h"

namespace colonnade::tablespace {

void RunOnLargeStack(size_t stack_bytes, const std::function<void()>& work) {
  struct Job {
    const std::function<void()>& work;
    std::exception_ptr failure;
  } job{work};
  const auto run = [](void* argument) -> void* {
    Job& given = *static_cast<Job*>(argument);
    try {
      given.work();
    } catch (...) {
      given.failure = std::current_exception();
    }
    return nullptr;
  };
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_t thread{};
  const int refusal = ::pthread_create(&thread, &attributes, run, &job);
  ::pthread_attr_destroy(&attributes);
  if (refusal != 0) {
    Fail(ErrorCode::kLimit, "Cannot start a thread for so long a query: {}",
         std::generic_category().message(refusal));
  }
  ::pthread_join(thread, nullptr);
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace colonnade::tablespace
