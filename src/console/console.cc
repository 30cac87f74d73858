#include "console/console.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <map>

#include "base/error.h"
#include "console/pack.h"

namespace colonnade::console {
namespace {

// Only the console's own files run or load, no string becomes markup, and no page may frame it.
constexpr std::string_view kPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'";

struct File {
  std::string_view content_type;
  size_t plain_bytes = 0;
  std::string_view gzipped;
};

using Files = std::map<std::string_view, File>;

Files Unpack(std::string_view pack) {
  Files files;
  while (!pack.empty()) {
    const std::string_view line = pack.substr(0, pack.find('\n'));
    const std::array<std::string_view, 4> fields = absl::StrSplit(line, '\t');
    File file{.content_type = fields[1]};
    size_t packed_bytes = 0;
    if (!absl::SimpleAtoi(fields[2], &file.plain_bytes) ||
        !absl::SimpleAtoi(fields[3], &packed_bytes)) {
      Fail(ErrorCode::kDamaged, "The console's files were built wrongly");
    }
    file.gzipped = pack.substr(line.size() + 1, packed_bytes);
    files.emplace(fields[0], file);
    pack = pack.substr(line.size() + 1 + packed_bytes);
  }
  return files;
}

std::string Inflate(const File& file) {
  constexpr int kGzipWindow = 16 + MAX_WBITS;
  std::string plain(file.plain_bytes, '\0');
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(file.gzipped.data()),
                  .avail_in = static_cast<uInt>(file.gzipped.size()),
                  .next_out = reinterpret_cast<Bytef*>(plain.data()),
                  .avail_out = static_cast<uInt>(plain.size())};
  const bool whole =
      inflateInit2(&stream, kGzipWindow) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
  inflateEnd(&stream);
  if (!whole) Fail(ErrorCode::kDamaged, "A file of the console cannot be decompressed");
  return plain;
}

void Send(net::HttpExchange& http, std::string_view path) {
  static const Files kFiles = Unpack(EmbeddedPack());
  const auto found = kFiles.find(path);
  if (found == kFiles.end()) Fail(ErrorCode::kNotFound, "The console has no such file");
  const File& file = found->second;

  // Vite puts a dash and a hash of the contents in the name of all but the page and the licences.
  const bool named_by_contents = path.find('-') != std::string_view::npos;
  net::HttpHeaders headers = {
      {"Cache-Control", named_by_contents ? "max-age=31536000, immutable" : "no-cache"},
      {"Content-Security-Policy", std::string(kPolicy)},
      {"Referrer-Policy", "same-origin"},
      {"Vary", "Accept-Encoding"},
      {"X-Frame-Options", "DENY"}};
  if (net::AcceptsGzip(http)) {
    headers.emplace_back("Content-Encoding", "gzip");
    http.Respond(200, file.content_type, file.gzipped, headers);
  } else {
    http.Respond(200, file.content_type, Inflate(file), headers);
  }
}

}  // namespace

void AddConsoleRoutes(Router& router) {
  const Router::Options options{.open_to_anyone = true, .counted = false};
  router.Add("GET", "/", options, [](const HttpCall& call) { Send(call.http, "index.html"); });
  router.Add("GET", "/assets/{file}", options,
             [](const HttpCall& call) { Send(call.http, "assets/" + call.path.front()); });
}

}  // namespace colonnade::console
