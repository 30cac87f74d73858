#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace colonnade {

// Throws kInvalid if `location` is a URL.
std::filesystem::path FolderOnly(const std::string& location);
// Likewise, unless it is a cluster's.
std::string FolderOrCluster(const std::string& location);

struct UserRequest {
  std::string name;
  std::vector<std::string> grants;  // As `read`, or `write:sales`.
};

void RunUserAdd(const std::string& location, const UserRequest& request);
void RunUserRemove(const std::string& location, const UserRequest& request);
void RunUserPassword(const std::string& location, const UserRequest& request);
void RunUserGrant(const std::string& location, const UserRequest& request);
void RunUserRevoke(const std::string& location, const UserRequest& request);
void RunUserList(const std::string& location);

}  // namespace colonnade
