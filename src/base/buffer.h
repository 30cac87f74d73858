#pragma once

// Memory for columns, hash tables and DuckDB. `malloc` hands a freed buffer back to the system, and
// faulting it in again costs more than most work on it. These are kept a few seconds for reuse.

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <memory>

namespace colonnade {

// Uninitialised. Both throw std::bad_alloc.
void* AllocateBuffer(size_t bytes);
void* ResizeBuffer(void* buffer, size_t bytes);
void FreeBuffer(void* buffer);
// From calloc, and so not kept. Throws std::bad_alloc.
void* AllocateZeros(size_t count, size_t size);

template <typename T>
struct BufferAllocator {
  using value_type = T;

  BufferAllocator() = default;
  template <typename Other>
  BufferAllocator(const BufferAllocator<Other>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(AllocateBuffer(count * sizeof(T))); }
  void deallocate(T* items, size_t /*count*/) { FreeBuffer(items); }
  bool operator==(const BufferAllocator&) const = default;
};

// Uninitialised.
template <typename T>
std::shared_ptr<T[]> SharedBuffer(size_t size) {
  return std::allocate_shared_for_overwrite<T[]>(BufferAllocator<T>(), size);
}

// An array of a trivial type, uninitialised unless it is Zeroed or Sparse.
template <typename T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t size) : items_(BufferAllocator<T>().allocate(size), FreeBuffer) {}
  static Buffer Zeroed(size_t size) {
    Buffer zeroed(size);
    std::memset(static_cast<void*>(zeroed.data()), 0, size * sizeof(T));
    return zeroed;
  }
  // Zeros that cost memory and time only where they are touched.
  static Buffer Sparse(size_t size) {
    Buffer sparse;
    sparse.items_ = {static_cast<T*>(AllocateZeros(size, sizeof(T))), std::free};
    return sparse;
  }

  explicit operator bool() const { return items_ != nullptr; }
  T* data() const { return items_.get(); }
  T& operator[](size_t index) const { return items_.get()[index]; }

 private:
  std::unique_ptr<T, void (*)(void*)> items_{nullptr, FreeBuffer};
};

}  // namespace colonnade
