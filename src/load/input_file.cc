#include "load/input_file.h"

#include <fcntl.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/file.h"

namespace colonnade {
namespace {

constexpr unsigned kBufferBytes = 32 << 10;

}  // namespace

void FileLine::Reject(std::string_view cause) const {
  Fail(ErrorCode::kInvalid, "{}: {}", ToString(), cause);
}

std::string FileLine::ToString() const { return fmt::format("{}, {} {}", file, unit, number); }

std::string QuoteExcerpt(std::string_view text) {
  constexpr size_t kMaxBytes = 60;
  if (text.size() <= kMaxBytes) return fmt::format("'{}'", text);
  size_t size = kMaxBytes;
  while (size > 0 && (text[size] & 0xC0) == 0x80) --size;
  return fmt::format("'{}...'", text.substr(0, size));
}

InputFile::InputFile(const std::filesystem::path& path, std::string name)
    : name_(std::move(name)), file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) FailWithErrno("open", name_);
  if (std::filesystem::is_regular_file(path)) stored_bytes_ = std::filesystem::file_size(path);
  gzbuffer(file_.get(), kBufferBytes);
}

InputFile::InputFile(int descriptor, std::string name, std::string buffered)
    : name_(std::move(name)),
      buffered_(std::move(buffered)),
      file_(gzdopen(::fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "rb"), gzclose) {
  if (!file_) FailWithErrno("read", name_);
  gzbuffer(file_.get(), kBufferBytes);
}

size_t InputFile::Read(std::span<char> buffer) {
  size_t count = buffered_.copy(buffer.data(), buffer.size());
  buffered_.erase(0, count);
  count += gzfread(buffer.data() + count, 1, buffer.size() - count, file_.get());
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) FailWithErrno("read", name_);
  if (status != Z_OK) {
    Fail(ErrorCode::kInvalid, "{}: the gzip data {}", name_,
         status == Z_BUF_ERROR ? "ends too early" : "is damaged");
  }
  return count;
}

bool InputFile::gzipped() const { return gzdirect(file_.get()) == 0; }

double InputFile::fraction_read() const {
  if (stored_bytes_ == 0) return 0;
  return static_cast<double>(gzoffset(file_.get())) / static_cast<double>(stored_bytes_);
}

std::string ReadSignature(const std::filesystem::path& path, const std::string& name) {
  constexpr size_t kSignatureBytes = 256;
  std::string signature(kSignatureBytes, '\0');
  signature.resize(InputFile(path, name).Read(signature));
  return signature;
}

bool IsUtf16Signature(std::string_view signature) {
  return signature.starts_with("\xFF\xFE") || signature.starts_with("\xFE\xFF");
}

bool IsParquetSignature(std::string_view signature) {
  // A Thrift field tag follows the magic word, where text would have a printable byte.
  return signature.size() > 4 && signature.starts_with("PAR1") &&
         (signature[4] == 0x15 || signature[4] == 0x19);
}

bool IsOrcSignature(std::string_view signature) {
  // Text may start with the magic word too, but has no control bytes other than separators.
  const auto is_binary = [](char byte) {
    return byte == 0 || (byte >= '\x0e' && byte < ' ') || byte == '\b';
  };
  return signature.starts_with("ORC") && std::ranges::any_of(signature, is_binary);
}

void RefuseForeignFormat(std::string_view signature, std::string_view name) {
  constexpr std::string_view kUtf16 = "UTF-16 text. Convert it: iconv -f UTF-16 -t UTF-8";
  constexpr std::array<std::pair<std::string_view, std::string_view>, 11> kFormats = {{
      {"\xFF\xFE", kUtf16},
      {"\xFE\xFF", kUtf16},
      {"PK\x03\x04", "a ZIP archive or a spreadsheet. Unpack it, or save it as CSV"},
      {"\xD0\xCF\x11\xE0", "an Excel workbook. Save it as CSV"},
      {"\x28\xB5\x2F\xFD", "packed with zstd. Unpack it first"},
      {"BZh91AY", "packed with bzip2. Unpack it first"},
      {"\xFD\x37zXZ", "packed with xz. Unpack it first"},
      {"Obj\x01", "an Avro file. Export it as Parquet"},
      {"RCF\x01", "an RCFile. Export it as ORC or Parquet"},
      {"\x89LZO", "packed with lzop. Unpack it first"},
      {"SEQ\x06", "a SequenceFile. Export it as text or Parquet"},
  }};
  for (const auto& [magic, advice] : kFormats) {
    if (signature.starts_with(magic)) Fail(ErrorCode::kUnsupported, "{} is {}", name, advice);
  }
}

}  // namespace colonnade
