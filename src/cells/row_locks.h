#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string_view>

namespace colonnade {

// Keeps two writers from changing a row at once. Rows share a few locks, so that taking all of
// them, to fence a table, is cheap.
class RowLocks {
 public:
  using Set = uint32_t;
  static constexpr Set kAll = ~Set{0};

  static Set For(std::string_view key) {
    return Set{1} << (std::hash<std::string_view>()(key) % kCount);
  }

  class Guard {
   public:
    // Always in the same order, so that writers cannot deadlock.
    Guard(RowLocks& locks, Set set) : locks_(locks), set_(set) {
      for (size_t i = 0; i < kCount; ++i) {
        if ((set_ >> i & 1) != 0) locks_.mutexes_[i].lock();
      }
    }
    ~Guard() {
      for (size_t i = 0; i < kCount; ++i) {
        if ((set_ >> i & 1) != 0) locks_.mutexes_[i].unlock();
      }
    }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;

   private:
    RowLocks& locks_;
    const Set set_;
  };

 private:
  static constexpr size_t kCount = 8 * sizeof(Set);

  std::array<std::mutex, kCount> mutexes_;
};

}  // namespace colonnade
