#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct gzFile_s;

namespace colonnade {

// A place in a user's file, for messages.
struct FileLine {
  // Throws kInvalid.
  [[noreturn]] void Reject(std::string_view cause) const;
  std::string ToString() const;

  std::string_view file;
  uint64_t number = 0;
  std::string_view unit = "line";
};

// A user's text in quotes, cut short if it is long.
std::string QuoteExcerpt(std::string_view text);

// The bytes of a file or a pipe, unpacked if they are gzipped.
class InputFile {
 public:
  // Messages call it `name`. Throws kNotFound or kIo.
  InputFile(const std::filesystem::path& path, std::string name);
  // The rest of an open file, as if it were a pipe, after the bytes that its owner has `buffered`.
  // `descriptor` stays open.
  InputFile(int descriptor, std::string name, std::string buffered);

  // Fills `buffer`, unless the file ends first. Throws kInvalid if its gzip data is cut or damaged.
  size_t Read(std::span<char> buffer);

  const std::string& name() const { return name_; }
  bool gzipped() const;
  // Both are always 0 for a pipe.
  uint64_t stored_bytes() const { return stored_bytes_; }
  double fraction_read() const;

 private:
  std::string name_;
  uint64_t stored_bytes_ = 0;
  std::string buffered_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
};

// Returns the first few bytes of a regular file, unpacked.
std::string ReadSignature(const std::filesystem::path& path, const std::string& name);

// By its byte order mark.
bool IsUtf16Signature(std::string_view signature);
bool IsParquetSignature(std::string_view signature);
bool IsOrcSignature(std::string_view signature);

// Throws kUnsupported if these are the first bytes of a known format that is not UTF-8 text.
void RefuseForeignFormat(std::string_view signature, std::string_view name);

}  // namespace colonnade
