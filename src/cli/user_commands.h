#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace colonnade {

// Throws kInvalid if `location` is a server's URL.
std::filesystem::path FolderOnly(const std::string& location);

struct UserRequest {
  std::string name;
  std::vector<std::string> grants;  // As `read`, or `write:sales`.
};

void RunUserAdd(const std::filesystem::path& folder, const UserRequest& request);
void RunUserRemove(const std::filesystem::path& folder, const UserRequest& request);
void RunUserPassword(const std::filesystem::path& folder, const UserRequest& request);
void RunUserGrant(const std::filesystem::path& folder, const UserRequest& request);
void RunUserRevoke(const std::filesystem::path& folder, const UserRequest& request);
void RunUserList(const std::filesystem::path& folder);

}  // namespace colonnade
