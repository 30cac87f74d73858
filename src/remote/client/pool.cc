#include "remote/client/pool.h"

#include "base/error.h"
#include "remote/wire/operations.h"
#include "remote/wire/upgrade.h"

namespace colonnade::remote {
namespace {

// So that a burst does not hold on to the server's connections.
constexpr size_t kMaxIdleConnections = 256;
// Room for a welcome, or a refusal.
constexpr size_t kFirstFrameBytes = 4096;

}  // namespace

Lease::~Lease() {
  // Waiting for a reply that nobody wants could take as long as a scan.
  if (!link_ || !link_->channel.settled()) return;
  try {
    if (holds_state_) link_->channel.Send(kRelease);
    pool_->Keep(std::move(link_));
  } catch (const std::exception&) {
    // Closing the connection ends its state too.
  }
}

void Lease::FailLost(std::string_view advice) const {
  Fail(ErrorCode::kIo, "Lost the connection to the server at {}. {}", pool_->name(), advice);
}

std::shared_ptr<Pool> Pool::Connect(Endpoint endpoint) {
  auto pool = std::make_shared<Pool>(std::move(endpoint));
  pool->Dial();
  return pool;
}

Lease Pool::Repeatably(const std::function<void(Channel&)>& exchange) {
  if (std::unique_ptr<Lease::Link> link = TakeIdle()) {
    Lease lease(shared_from_this(), std::move(link));
    try {
      exchange(lease.channel());
      return lease;
    } catch (const net::Disconnected&) {
      // The others are as old.
      const std::scoped_lock lock(mutex_);
      idle_.clear();
    }
  }
  Lease lease = Dial();
  lease.Use("Try again", exchange);
  return lease;
}

Lease Pool::Dial() try {
  const auto* url = std::get_if<ServerUrl>(&endpoint_);
  std::unique_ptr<net::Connection> connection =
      url != nullptr ? net::Connect(url->address)
                     : net::Connect(std::get<std::filesystem::path>(endpoint_));
  net::RequestUpgrade(*connection, url != nullptr ? name() : "localhost", kUpgradePath, kProtocol,
                      url != nullptr ? url->credentials : std::nullopt);
  const Frame welcome = Channel(*connection, kFirstFrameBytes).Receive();
  if (!welcome.Is(kWelcome)) welcome.Reject();
  Channel channel(*connection, std::get<0>(welcome.Decode<uint64_t>()));
  return {shared_from_this(),
          std::make_unique<Lease::Link>(std::move(connection), std::move(channel))};
} catch (const net::Disconnected&) {
  Fail(ErrorCode::kIo, "The server at {} closed the connection at once{}", name(),
       through_folder() ? "" : ". Check the port, and use colonnades:// if and only if it has TLS");
}

std::unique_ptr<Lease::Link> Pool::TakeIdle() {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) return nullptr;
  std::unique_ptr<Lease::Link> link = std::move(idle_.back());
  idle_.pop_back();
  return link;
}

Lease Pool::TakeOpen() {
  while (std::unique_ptr<Lease::Link> link = TakeIdle()) {
    if (!link->connection->PeerHasLeft()) return {shared_from_this(), std::move(link)};
  }
  return Dial();
}

void Pool::Keep(std::unique_ptr<Lease::Link> link) {
  const std::scoped_lock lock(mutex_);
  if (idle_.size() < kMaxIdleConnections) idle_.push_back(std::move(link));
}

std::string Pool::name() const {
  if (through_folder()) return std::get<std::filesystem::path>(endpoint_).string();
  const net::Address& address = std::get<ServerUrl>(endpoint_).address;
  return address.host.find(':') == std::string::npos
             ? fmt::format("{}:{}", address.host, address.port)
             : fmt::format("[{}]:{}", address.host, address.port);
}

}  // namespace colonnade::remote
