#include "flight/host/link.h"

#include <absl/strings/match.h>

#include "base/error.h"
#include "net/basic_credentials.h"
#include "service/gate.h"

namespace colonnade::flight {
namespace {

// Returns the id that has to make room, if any.
std::optional<std::string> Remember(std::deque<std::string>& ids, const std::string& id) {
  constexpr size_t kMaxIds = 256;
  ids.push_back(id);
  if (ids.size() <= kMaxIds) return std::nullopt;
  std::string oldest = std::move(ids.front());
  ids.pop_front();
  return oldest;
}

}  // namespace

Link::Use::Use(std::shared_ptr<Link> link) : link_(std::move(link)) {
  const std::scoped_lock lock(link_->mutex_);
  ++link_->calls_;
}

Link::Use::~Use() {
  if (!link_) return;
  const std::scoped_lock lock(link_->mutex_);
  --link_->calls_;
  link_->call_ended_.notify_one();
}

Link::~Link() {
  for (const std::string& ticket : tickets_) commons_.results.Remove(ticket);
  for (const std::string& token : tokens_) Leave(token);
}

Link::Login Link::LogIn(std::string_view authorization, bool is_handshake) {
  constexpr std::string_view kBearer = "Bearer ";
  if (absl::StartsWithIgnoreCase(authorization, kBearer)) {
    return Resume(std::string(authorization.substr(kBearer.size())));
  }
  Service& service = commons_.service;
  const std::optional<net::Credentials> credentials = net::ParseBasicCredentials(authorization);
  // Taken first, so that a password that changes meanwhile ends this session.
  auto password = credentials ? service.gate().PasswordOf(credentials->user) : std::nullopt;
  const Access access = service.LogIn(connection_, credentials);

  const std::scoped_lock lock(mutex_);
  if (is_handshake || !own_.session || own_.session->access().user != access.user ||
      own_.session->access().grants != access.grants) {
    own_ = {};
    auto session = std::make_shared<ClientSession>(service, access, std::move(password));
    own_ = {commons_.sessions.Add(session, access), session};
    if (const auto oldest = Remember(tokens_, own_.token)) Leave(*oldest);
  }
  return own_;
}

Link::Login Link::Resume(const std::string& token) {
  const std::shared_ptr<ClientSession> session = commons_.sessions.Find(token);
  if (!session) Fail(ErrorCode::kDenied, "The session has ended. Connect again");
  Gate& gate = commons_.service.gate();
  const std::string& user = session->access().user;
  std::optional<Access> access;
  if (session->password()) {
    access = gate.Readmit(connection_, user, *session->password());
  } else if (!gate.NeedsPasswords()) {
    access = gate.LogIn(connection_, net::Credentials{user, ""});
  }
  if (!access || access->grants != session->access().grants) {
    EndSession(token);
    Fail(ErrorCode::kDenied, "The user has been changed, and the session has ended. Connect again");
  }
  session->token_used = true;
  return {token, session};
}

void Link::EndSession(const std::string& token) {
  commons_.sessions.Remove(token);
  const std::scoped_lock lock(mutex_);
  if (own_.token == token) own_ = {};
}

void Link::Leave(const std::string& token) {
  const std::shared_ptr<ClientSession> session = commons_.sessions.Find(token);
  if (session && !session->token_used) commons_.sessions.Remove(token);
}

std::string Link::Hold(const std::shared_ptr<Running>& result) {
  const Access& owner = result->session->access();
  std::string ticket = commons_.results.Add(result, owner);
  const std::scoped_lock lock(mutex_);
  if (const auto oldest = Remember(tickets_, ticket)) commons_.results.Remove(*oldest);
  return ticket;
}

void Link::AwaitCalls() {
  std::unique_lock lock(mutex_);
  call_ended_.wait(lock, [this] { return calls_ == 0; });
}

}  // namespace colonnade::flight
