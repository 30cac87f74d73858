#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace colonnade {

// Turns a file's text into UTF-8, a piece at a time.
class TextDecoder {
 public:
  // Throws kInvalid for an encoding that iconv lacks. Messages call the file `file_name`.
  TextDecoder(std::string encoding, std::string file_name);

  // A character may lie across two pieces. The result lasts until the next call. Throws kInvalid,
  // naming the line, for bytes that are no character.
  std::string_view Decode(std::string_view piece);
  // Returns a last character that was held back, in case an accent followed. Throws kInvalid if the
  // file ended within one.
  std::string_view Finish();

 private:
  [[noreturn]] void Reject() const;

  const std::string encoding_;
  const std::string file_name_;
  std::unique_ptr<void, int (*)(void*)> converter_;
  std::string input_;
  std::string output_;
  uint64_t line_ = 1;
};

}  // namespace colonnade
