#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace colonnade::s3 {

inline constexpr std::string_view kScheme = "s3://";

inline bool IsUrl(std::string_view path) { return path.starts_with(kScheme); }

struct Object {
  std::string url;
  uint64_t bytes = 0;
  int64_t modified_nanos = 0;
};

// The objects of S3 or its like, each named as `s3://BUCKET/KEY`. Thread-safe. Failures throw kIo.
class Objects {
 public:
  // Makes the object whole, or leaves it as it was.
  virtual void Put(const std::string& url, std::string_view bytes) = 0;
  // Gives its bytes in pieces. Returns false if there is no such object.
  virtual bool Read(const std::string& url, const std::function<void(std::string_view)>& take) = 0;
  // That object, or else those below `url/`, by name.
  virtual std::vector<Object> List(const std::string& url) = 0;
  // Does nothing if there is none.
  virtual void Remove(const std::string& url) = 0;

 protected:
  ~Objects() = default;
};

// Connects on first use, as the AWS_ variables of the environment say.
Objects& Connection();

// Gives `path` all of the object or nothing. `check` sees it first, and may throw. Throws
// kNotFound.
void Download(const std::string& url, const std::filesystem::path& path,
              const std::function<void(const std::filesystem::path&)>& check = nullptr);

// What the module exports.
inline constexpr const char* kConnectSymbol = "colonnade_s3_connect";
using Connect = Objects*();

}  // namespace colonnade::s3
