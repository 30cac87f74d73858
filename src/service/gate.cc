#include "service/gate.h"

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <sys/stat.h>

#include <algorithm>
#include <thread>

#include "api/instance.h"
#include "base/error.h"
#include "node/shared_files.h"
#include "s3/urls.h"
#include "service/http_errors.h"

namespace colonnade {
namespace {

// Every failure takes this long, which slows guessing and hides whether the user exists.
constexpr std::chrono::milliseconds kFailedLogInTime(250);
constexpr size_t kMaxUserNameBytes = 256;

std::tuple<uint64_t, int64_t, int64_t> StampOf(const std::filesystem::path& file) {
  struct stat status{};
  ::stat(file.c_str(), &status);
  return {status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

const User* FindUser(const Users& users, std::string_view name) {
  const auto found = users.find(name);
  return found == users.end() ? nullptr : &found->second;
}

bool IsUnchanged(const std::string& name, const Users& before, const Users& after) {
  const User* const old_user = FindUser(before, name);
  const User* const new_user = FindUser(after, name);
  if (old_user != nullptr && new_user != nullptr) return *old_user == *new_user;
  // One who came in as no user may stay, unless that was for want of any.
  return old_user == new_user && (!before.empty() || after.empty());
}

std::string_view WithoutPort(std::string_view host) {
  if (host.starts_with('[')) return host.substr(1, host.find(']') - 1);
  return host.substr(0, host.find(':'));
}

[[noreturn]] void RefuseRequest(net::HttpExchange& request, int status, const std::string& reason,
                                const net::HttpHeaders& headers = {}) {
  RespondWithError(request, status, Error(ErrorCode::kDenied, reason), headers);
  throw Error(ErrorCode::kDenied, reason);
}

// `url` is an Origin or a Referer. Empty is no other.
bool NamesOtherHost(std::string_view url, std::string_view host) {
  if (url.empty()) return false;
  const size_t slashes = url.find("://");
  if (slashes == std::string_view::npos) return true;
  url.remove_prefix(slashes + 3);
  return !absl::EqualsIgnoreCase(url.substr(0, url.find('/')), host);
}

std::filesystem::path AllowedFolder(const std::filesystem::path& folder,
                                    const std::filesystem::path& database) {
  if (s3::NamesS3(folder.native())) return s3::PlainUrl(folder.native());
  if (!std::filesystem::is_directory(folder)) {
    Fail(ErrorCode::kInvalid, "--allow-folder: {} is not a folder", folder.string());
  }
  std::filesystem::path real = std::filesystem::canonical(folder);
  if (std::ranges::mismatch(real, database).in1 == real.end()) {
    Fail(ErrorCode::kInvalid,
         "--allow-folder: {} holds the database, whose files clients must not reach. Name a folder "
         "beside it, or put the files in {}",
         folder.string(), (database / "warehouse").string());
  }
  return real;
}

}  // namespace

Gate::Visit::Visit(Gate& gate, net::Socket& socket, bool by_address)
    : gate_(gate), socket_(socket) {
  const std::shared_ptr<const Users> users = gate.CurrentUsers();
  const bool is_trusted =
      socket.from_owner() ||
      (by_address ? gate.AccessOf(*socket.ip(), *users).has_value() : gate.IsOpen(*users));
  if (!is_trusted) deadline_ = std::chrono::steady_clock::now() + gate.login_time_;
  const std::scoped_lock lock(gate.mutex_);
  gate.visits_.emplace(&socket, this);
}

Gate::Visit::~Visit() {
  const std::scoped_lock lock(gate_.mutex_);
  gate_.visits_.erase(&socket_);
}

void Gate::Visit::AcceptTls(const net::TlsIdentity& identity) {
  std::unique_lock lock(gate_.mutex_);
  const auto before = deadline_;
  deadline_ = before.value_or(std::chrono::steady_clock::now() + gate_.login_time_);
  lock.unlock();
  socket_.AcceptTls(identity);
  lock.lock();
  deadline_ = before;
}

Gate::Gate(Instance& instance, const GateOptions& options, const net::Ip& listening_on,
           const Log& log)
    : folder_(std::filesystem::canonical(instance.folder())),
      files_(instance.files()),
      hosts_(options.hosts),
      login_time_(options.login_seconds),
      loopback_only_(listening_on.is_loopback()),
      log_(log) {
  files_.Refresh();
  users_stamp_ = StampOf(UsersFile(folder_));
  users_ = std::make_shared<Users>(ReadUsers(folder_));
  if (users_->empty() && !loopback_only_) {
    Fail(ErrorCode::kInvalid,
         "A server that other machines can reach needs users. Add one with `colonnade user add "
         "NAME --grant admin`, and the same --db");
  }
  for (const std::string& entry : options.addresses) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(entry, absl::MaxSplits('=', 1));
    if (entry != parts.first && !users_->contains(parts.second)) {
      Fail(ErrorCode::kInvalid, "--allow-address {}: there is no user '{}'", entry, parts.second);
    }
    addresses_.push_back({net::IpRange(parts.first), parts.second});
  }
  // A node's folder is a cache, which no other node sees.
  if (const std::string& storage = instance.warehouse().storage(); !storage.empty()) {
    client_.folders = {s3::WarehouseUrl(storage)};
  } else {
    std::filesystem::create_directories(folder_ / "warehouse");
    client_.home = std::filesystem::canonical(folder_ / "warehouse");
    client_.folders = {client_.home};
  }
  for (const auto& folder : options.folders) {
    client_.folders.push_back(AllowedFolder(folder, folder_));
  }
}

std::shared_ptr<const Users> Gate::CurrentUsers() {
  files_.Refresh();
  return UsersOfFile();
}

std::shared_ptr<const Users> Gate::UsersOfFile() {
  const auto stamp = StampOf(UsersFile(folder_));
  const std::scoped_lock lock(mutex_);
  if (std::exchange(users_stamp_, stamp) == stamp) return users_;
  const std::shared_ptr<const Users> before = users_;
  try {
    users_ = std::make_shared<Users>(ReadUsers(folder_));
  } catch (const std::exception& error) {
    log_.Write(Log::Level::kError, "users_not_reloaded", {{"error", error.what()}});
    return users_;
  }
  log_.Write(Log::Level::kInfo, "users_reloaded");
  for (const auto& [connection, visit] : visits_) {
    if (visit->user_ && !IsUnchanged(*visit->user_, *before, *users_)) visit->socket_.Shutdown();
  }
  return users_;
}

net::Ip Gate::IpOf(const net::Connection& connection) {
  const std::scoped_lock lock(mutex_);
  return *visits_.at(&connection)->socket_.ip();
}

void Gate::Welcome(const net::Connection& connection, const std::shared_ptr<const Users>& judged_by,
                   const std::string& user) {
  const std::scoped_lock lock(mutex_);
  if (judged_by != users_ && !IsUnchanged(user, *judged_by, *users_)) {
    Fail(ErrorCode::kDenied, "The users have just been changed. Log in again");
  }
  Visit& visit = *visits_.at(&connection);
  visit.deadline_.reset();
  visit.user_ = user;
}

Access Gate::LogIn(const net::Connection& from,
                   const std::optional<net::Credentials>& credentials) {
  if (from.from_owner()) return {};
  const auto start = std::chrono::steady_clock::now();
  const std::shared_ptr<const Users> users = CurrentUsers();
  Access access = client_;
  if (credentials) access.user = credentials->user.substr(0, kMaxUserNameBytes);
  if (!IsOpen(*users)) {
    if (!credentials) Fail(ErrorCode::kDenied, "This server needs a user name and a password");
    const User* const user = FindUser(*users, access.user);
    if (user == nullptr || !passwords_.Check(user->password, credentials->password, IpOf(from))) {
      log_.Write(Log::Level::kWarning, "login_failed",
                 {{"user", access.user}, {"peer", from.peer()}});
      std::this_thread::sleep_until(start + kFailedLogInTime);
      Fail(ErrorCode::kDenied, "Wrong user name or password, or too many attempts in one minute");
    }
    access.grants = user->grants;
  }
  Welcome(from, users, access.user);
  return access;
}

Access Gate::LogIn(net::HttpExchange& request) {
  RefuseOtherSites(request);
  if (!NeedsPasswords()) RefuseOtherHosts(request);
  return LogInOrRefuse(request, /*ask_for_password=*/true);
}

Access Gate::LogInOrRefuse(net::HttpExchange& request, bool ask_for_password) {
  try {
    return LogIn(request.connection(), request.BasicCredentials());
  } catch (const Error& error) {
    const std::string scheme = ask_for_password ? "Basic" : "Cookie";
    RefuseRequest(request, 401, error.what(),
                  {{"WWW-Authenticate", scheme + R"( realm="Colonnade", charset="UTF-8")"}});
  }
}

std::optional<PasswordHash> Gate::PasswordOf(std::string_view name) {
  const std::shared_ptr<const Users> users = CurrentUsers();
  const User* const user = FindUser(*users, name);
  return user == nullptr ? std::nullopt : std::optional(user->password);
}

std::optional<Access> Gate::Readmit(const net::Connection& from, const std::string& name,
                                    const PasswordHash& password) {
  const std::shared_ptr<const Users> users = CurrentUsers();
  const User* const user = FindUser(*users, name);
  if (user == nullptr || user->password != password) return std::nullopt;
  Welcome(from, users, name);
  Access access = client_;
  access.user = name;
  access.grants = user->grants;
  return access;
}

std::optional<Access> Gate::AccessOf(const net::Ip& ip, const Users& users) const {
  if (addresses_.empty() && IsOpen(users)) return client_;
  const auto entry = std::ranges::find_if(
      addresses_, [&](const AllowedAddress& allowed) { return allowed.range.Contains(ip); });
  if (entry == addresses_.end()) return std::nullopt;
  if (entry->user.empty()) return client_;
  const User* const user = FindUser(users, entry->user);
  if (user == nullptr) return std::nullopt;
  Access access = client_;
  access.user = entry->user;
  access.grants = user->grants;
  return access;
}

Access Gate::AdmitByAddress(const net::Connection& from) {
  const net::Ip ip = IpOf(from);
  const std::shared_ptr<const Users> users = CurrentUsers();
  std::optional<Access> access = AccessOf(ip, *users);
  if (!access) {
    log_.Write(Log::Level::kWarning, "address_refused", {{"peer", from.peer()}});
    Fail(ErrorCode::kDenied,
         "This protocol cannot log in, and {0} is not among the allowed addresses. Start the "
         "server with --allow-address {0}",
         ip.ToString());
  }
  Welcome(from, users, access->user);
  return *std::move(access);
}

Access Gate::AdmitByAddress(net::HttpExchange& request) {
  RefuseOtherSites(request);
  RefuseOtherHosts(request);
  try {
    return AdmitByAddress(request.connection());
  } catch (const Error& error) {
    RefuseRequest(request, 403, error.what());
  }
}

void Gate::RefuseOtherSites(net::HttpExchange& request) {
  if (request.connection().from_owner()) return;
  const std::string_view host = request.Header("Host");
  const std::string_view site = request.Header("Sec-Fetch-Site");
  if (NamesOtherHost(request.Header("Origin"), host) ||
      NamesOtherHost(request.Header("Referer"), host) || site == "cross-site" ||
      site == "same-site") {
    RefuseRequest(request, 403, "A page of another site may not use this server");
  }
}

void Gate::RefuseOtherHosts(net::HttpExchange& request) const {
  if (request.connection().from_owner()) return;
  // A site can point a name of its own at this machine, and is then the same origin. The browser
  // holds no password for that name.
  const std::string_view name = WithoutPort(request.Header("Host"));
  const auto is_name = [&](std::string_view ours) { return absl::EqualsIgnoreCase(name, ours); };
  if (!name.empty() && !net::Ip::Parse(name) && !is_name("localhost") &&
      std::ranges::none_of(hosts_, is_name)) {
    RefuseRequest(request, 403,
                  fmt::format("This server is not called '{0}'. Use its IP address, or start it "
                              "with --allow-host {0}",
                              name));
  }
}

void Gate::Patrol() {
  UsersOfFile();
  const auto now = std::chrono::steady_clock::now();
  const std::scoped_lock lock(mutex_);
  for (const auto& [connection, visit] : visits_) {
    if (visit->deadline_ && *visit->deadline_ < now) visit->socket_.Shutdown();
  }
}

}  // namespace colonnade
