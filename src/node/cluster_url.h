#pragma once

#include <string>
#include <string_view>

namespace colonnade {

inline bool IsClusterUrl(std::string_view location) {
  return location.starts_with("mongodb://") || location.starts_with("mongodb+srv://");
}

// MongoDB's URL, which may have one option of ours: `storage=s3://BUCKET/PREFIX`.
struct ClusterUrl {
  // Throws kInvalid, and never quotes the URL.
  explicit ClusterUrl(std::string_view url);

  // Throws kInvalid if it names another.
  void RequireStorage(const std::string& actual) const;

  std::string mongodb;
  std::string storage;  // With no `/` at its end, or empty.
  std::string name;     // Without credentials and options.
};

}  // namespace colonnade
