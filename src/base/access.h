#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace colonnade {

// Each includes those before it. kAdmin creates, alters and drops.
enum class Right : uint8_t { kRead, kWrite, kAdmin };

// As a database's name in a grant or a check: the whole server.
inline constexpr std::string_view kAllDatabases = "*";

// What one client may do. The default is the owner of the database folder, who may do anything.
struct Access {
  // Whose file a statement means. LOAD DATA LOCAL means the client's.
  enum class Side : uint8_t { kServer, kClient };

  // A grant on `a` covers `a/b`, which lies within it.
  bool Allows(Right right, std::string_view database) const;
  // Throws kDenied.
  void Require(Right right, std::string_view database) const;

  // Where a path that a statement names is, to read or to write. Throws kDenied if that, with its
  // links followed, lies outside `folders`.
  std::filesystem::path ResolveFile(const std::filesystem::path& path,
                                    Side side = Side::kServer) const;

  std::string user;  // Empty if the client gave no name.
  std::map<std::string, Right, std::less<>> grants = {{std::string(kAllDatabases), Right::kAdmin}};
  // The folders whose files it may name, canonical. If empty, any file.
  std::vector<std::filesystem::path> folders;
  // Where its relative paths start. If empty, the working folder.
  std::filesystem::path home;
  // Brings a client's file here. If empty, as with HiveServer2, the client's files are the
  // server's.
  std::function<std::filesystem::path(const std::filesystem::path&)> fetch_client_file;
};

}  // namespace colonnade
