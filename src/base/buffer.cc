#include "base/buffer.h"

#include <mimalloc.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <new>
#include <thread>

#include "base/huge_pages.h"

namespace colonnade {
namespace {

// The sanitizers' builds would see nothing of mimalloc's memory.
#ifdef NDEBUG
constexpr bool kPooled = true;
#else
constexpr bool kPooled = false;
#endif

constexpr std::chrono::milliseconds kKeptFor(5000);

std::atomic<bool> release_is_due = false;

[[gnu::constructor]] void ConfigurePool() {
  mi_option_set(mi_option_purge_delay, kKeptFor.count());
  // The pool fills from its start. That has small pages, since a small query would clear far more
  // of a huge page than it uses. Past this arena, only large buffers ask for huge pages.
  constexpr size_t kArenaBytes = size_t{1} << 30;
  constexpr size_t kSmallPagedBytes = size_t{16} << 20;
  mi_option_disable(mi_option_allow_thp);
  mi_arena_id_t arena = nullptr;
  if (!kPooled || mi_reserve_os_memory_ex(kArenaBytes, /*commit=*/false, /*allow_large=*/false,
                                          /*exclusive=*/false, &arena) != 0) {
    return;
  }
  size_t bytes = 0;
  char* const start = static_cast<char*>(mi_arena_area(arena, &bytes));
  AdviseHugePages(start + kSmallPagedBytes, bytes - kSmallPagedBytes);
}

void ReleaseAfterPause() {
  std::this_thread::sleep_for(kKeptFor);
  release_is_due = false;
  mi_thread_init();  // Or it would collect nothing.
  mi_collect(/*force=*/true);
}

// mimalloc releases memory only while it is being called, and a result may outlive its database.
void ScheduleRelease() {
  if (release_is_due.load(std::memory_order_relaxed) || release_is_due.exchange(true)) return;
  // The new thread must not take a signal that the program waits for elsewhere.
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  try {
    std::thread(ReleaseAfterPause).detach();
  } catch (const std::exception&) {
    release_is_due = false;
  }
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void* Prepared(void* buffer, size_t bytes) {
  if (buffer == nullptr) throw std::bad_alloc();
  AdviseHugePages(buffer, bytes);
  return buffer;
}

}  // namespace

void* AllocateBuffer(size_t bytes) {
  return Prepared(kPooled ? mi_malloc(bytes) : std::malloc(bytes), bytes);
}

void* ResizeBuffer(void* buffer, size_t bytes) {
  return Prepared(kPooled ? mi_realloc(buffer, bytes) : std::realloc(buffer, bytes), bytes);
}

void* AllocateZeros(size_t count, size_t size) {
  return Prepared(std::calloc(count, size), count * size);
}

void FreeBuffer(void* buffer) {
  if (!kPooled) return std::free(buffer);
  mi_free(buffer);
  ScheduleRelease();
}

}  // namespace colonnade
