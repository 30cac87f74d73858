#pragma once

#include <memory>
#include <string>
#include <string_view>

struct z_stream_s;

namespace colonnade::net {

// Compresses one stream, quickly rather than well.
class Gzip {
 public:
  Gzip();
  ~Gzip();

  // All that was given so far can be unpacked from all that was returned.
  std::string Compress(std::string_view bytes, bool is_last);

 private:
  std::unique_ptr<z_stream_s> stream_;
};

}  // namespace colonnade::net
