#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "remote/client/url.h"

namespace colonnade::tablespace {

// The way to a server's HTTP API. Each request has a connection of its own.
class ServerLink {
 public:
  // Takes `http[s]://[USER[:PASSWORD]@]HOST[:PORT]`, or a `colonnade://` URL. Throws kInvalid.
  explicit ServerLink(std::string_view url);
  // Through the socket of the server that has `database_folder` open, as its owner.
  static ServerLink ThroughFolder(const std::filesystem::path& database_folder);

  // Returns the reply's body. Throws the Error that any status but 200 stands for, or kIo.
  std::string Ask(std::string_view method, std::string_view path, std::string_view json = {}) const;

  // For messages. It has no password.
  const std::string& name() const { return name_; }
  bool is_owner() const { return !url_; }

 private:
  ServerLink() = default;

  std::optional<remote::ServerUrl> url_;
  std::string name_;  // HOST:PORT, or the folder.
};

// `/api/tablespace/NAME`.
std::string TablespacePath(std::string_view name);

}  // namespace colonnade::tablespace
