#include "net/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <new>

namespace colonnade::net {

Gzip::Gzip() : stream_(std::make_unique<z_stream>()) {
  constexpr int kGzipWrapper = 16;
  constexpr int kUsualMemoryLevel = 8;
  if (deflateInit2(stream_.get(), Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + kGzipWrapper,
                   kUsualMemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
}

Gzip::~Gzip() { deflateEnd(stream_.get()); }

std::string Gzip::Compress(std::string_view bytes, bool is_last) {
  constexpr size_t kMaxPieceBytes = 1 << 30;  // zlib counts in 32 bits.
  std::string packed;
  std::array<Bytef, 16 << 10> buffer;
  do {
    const std::string_view piece = bytes.substr(0, kMaxPieceBytes);
    bytes.remove_prefix(piece.size());
    stream_->next_in = reinterpret_cast<const Bytef*>(piece.data());
    stream_->avail_in = piece.size();
    do {
      stream_->next_out = buffer.data();
      stream_->avail_out = buffer.size();
      deflate(stream_.get(), is_last && bytes.empty() ? Z_FINISH : Z_SYNC_FLUSH);
      packed.append(buffer.data(), stream_->next_out);
    } while (stream_->avail_out == 0);
  } while (!bytes.empty());
  return packed;
}

}  // namespace colonnade::net
