#include "cli/user_commands.h"

#include <absl/strings/ascii.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "api/instance.h"
#include "base/error.h"
#include "cli/terminal.h"
#include "node/cluster_url.h"
#include "node/shared_files.h"
#include "remote/client/location.h"
#include "service/users.h"

namespace colonnade {
namespace {

std::pair<std::string, Right> ParseGrant(const std::string& text) {
  const size_t colon = text.find(':');
  const auto* const right = std::ranges::find(kRightNames, text.substr(0, colon));
  if (right == kRightNames.end() || text.ends_with(':')) {
    Fail(ErrorCode::kInvalid,
         "'{}' is not a grant. Write read, write or admin, or such as write:sales for one database",
         text);
  }
  return {colon == std::string::npos ? std::string(kAllDatabases) : text.substr(colon + 1),
          static_cast<Right>(right - kRightNames.begin())};
}

void AddGrants(User& user, const UserRequest& request) {
  for (const std::string& text : request.grants) {
    const auto [database, right] = ParseGrant(text);
    user.grants[database] = right;
  }
}

User& ExistingUser(Users& users, const std::string& name) {
  const auto found = users.find(name);
  if (found == users.end()) Fail(ErrorCode::kNotFound, "There is no user '{}'", name);
  return found->second;
}

PasswordHash ReadNewPassword() {
  std::string password;
  if (::isatty(STDIN_FILENO) != 0) {
    const auto ask = [](const char* prompt) -> std::string {
      const char* const typed = ::getpass(prompt);
      return typed != nullptr ? typed : "";
    };
    password = ask("New password: ");
    if (ask("Again: ") != password) Fail(ErrorCode::kInvalid, "The passwords differ");
  } else {
    std::getline(std::cin, password);
  }
  if (password.empty()) {
    Fail(ErrorCode::kInvalid, "The password is empty. Type one, or pipe it to standard input");
  }
  return PasswordHash::Of(password);
}

// A folder's users can be edited while a server has it open.
void EditUsersAt(const std::string& location, const std::function<void(Users&)>& edit) {
  if (!IsClusterUrl(location)) return EditUsers(location, edit);
  Instance node(location);
  node.files().Edit([&] { EditUsers(node.folder(), edit); });
}

Users ReadUsersAt(const std::string& location) {
  if (!IsClusterUrl(location)) return ReadUsers(location);
  Instance node(location);
  node.files().Refresh();
  return ReadUsers(node.folder());
}

}  // namespace

std::string FolderOrCluster(const std::string& location) {
  return IsClusterUrl(location) ? location : FolderOnly(location).native();
}

std::filesystem::path FolderOnly(const std::string& location) {
  if (location.find("://") != std::string::npos) {
    Fail(ErrorCode::kInvalid, "This command needs the database's folder, not a URL");
  }
  if (remote::IsBareAddress(location)) {
    Fail(ErrorCode::kInvalid,
         "This command needs the database's folder, not an address. For a new folder write ./{}",
         location);
  }
  return location;
}

void RunUserAdd(const std::string& location, const UserRequest& request) {
  constexpr size_t kMaxNameBytes = 128;
  const auto is_allowed = [](char c) { return absl::ascii_isgraph(c) && c != ':'; };
  const std::string& name = request.name;
  if (name.empty() || name.size() > kMaxNameBytes || !std::ranges::all_of(name, is_allowed)) {
    Fail(ErrorCode::kInvalid, "A user's name has 1 to {} ASCII characters, and no space or colon",
         kMaxNameBytes);
  }
  User user;
  AddGrants(user, request);
  user.password = ReadNewPassword();
  EditUsersAt(location, [&](Users& users) {
    if (!users.emplace(name, user).second) {
      Fail(ErrorCode::kAlreadyExists, "User '{}' already exists", name);
    }
  });
  if (user.grants.empty()) {
    WriteMessage(fmt::format("{0} has no rights yet. See `colonnade user grant --help`", name));
  }
}

void RunUserRemove(const std::string& location, const UserRequest& request) {
  EditUsersAt(location, [&](Users& users) {
    ExistingUser(users, request.name);
    users.erase(request.name);
    if (users.empty()) WriteMessage("No users are left, so a server on loopback admits anyone");
  });
}

void RunUserPassword(const std::string& location, const UserRequest& request) {
  const PasswordHash password = ReadNewPassword();
  EditUsersAt(location,
              [&](Users& users) { ExistingUser(users, request.name).password = password; });
}

void RunUserGrant(const std::string& location, const UserRequest& request) {
  EditUsersAt(location,
              [&](Users& users) { AddGrants(ExistingUser(users, request.name), request); });
}

void RunUserRevoke(const std::string& location, const UserRequest& request) {
  EditUsersAt(location, [&](Users& users) {
    auto& grants = ExistingUser(users, request.name).grants;
    for (const std::string& text : request.grants) {
      const auto [database, right] = ParseGrant(text);
      const auto found = grants.find(database);
      if (found == grants.end() || found->second != right) {
        Fail(ErrorCode::kNotFound, "User '{}' has no grant '{}'. See `colonnade user list`",
             request.name, text);
      }
      grants.erase(found);
    }
  });
}

void RunUserList(const std::string& location) {
  for (const auto& [name, user] : ReadUsersAt(location)) {
    std::vector<std::string> grants;
    for (const auto& [database, right] : user.grants) {
      grants.emplace_back(kRightNames[static_cast<size_t>(right)]);
      if (database != kAllDatabases) grants.back() += ":" + database;
    }
    WriteOutput(fmt::format("{}\t{}\n", name, fmt::join(grants, " ")));
  }
}

}  // namespace colonnade
