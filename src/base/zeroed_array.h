#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>

#include "base/huge_pages.h"

namespace colonnade {

// An array of zeros that costs memory and time only where it is touched.
template <typename T>
class ZeroedArray {
 public:
  ZeroedArray() = default;
  explicit ZeroedArray(size_t size) : items_(static_cast<T*>(std::calloc(size, sizeof(T)))) {
    if (!items_) throw std::bad_alloc();
    AdviseHugePages(items_.get(), size * sizeof(T));
  }

  explicit operator bool() const { return items_ != nullptr; }
  T* data() const { return items_.get(); }
  T& operator[](size_t index) const { return items_.get()[index]; }

 private:
  struct Free {
    void operator()(T* items) const { std::free(items); }
  };

  std::unique_ptr<T, Free> items_;
};

}  // namespace colonnade
