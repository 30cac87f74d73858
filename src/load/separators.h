#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "load/chunk_reader.h"

namespace colonnade {

// Where a chunk has a newline, its delimiter, or one more special byte such as a quote.
// They are found 64 bytes at a time, so splitting never looks inside a field.
class Separators {
 public:
  // Small enough to be copied into a loop's registers.
  class Cursor {
   public:
    // Must not be called after it has returned the chunk's last newline.
    char* Next() {
      while (bits_ == 0) {
        bits_ = *++word_;
        base_ += 64;
      }
      char* found = base_ + std::countr_zero(bits_);
      bits_ &= bits_ - 1;
      return found;
    }

   private:
    friend Separators;
    Cursor(const uint64_t* words, char* bytes) : word_(words), bits_(*words), base_(bytes) {}

    const uint64_t* word_;
    uint64_t bits_;
    char* base_;
  };

  Separators(const Chunk& chunk, char delimiter, char special);

  // Valid while this and the chunk live.
  Cursor Begin() const { return {words_.data(), bytes_}; }

 private:
  char* bytes_;
  std::vector<uint64_t> words_;  // A bit for each byte.
};

}  // namespace colonnade
