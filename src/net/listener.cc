#include "net/listener.h"

#include <sys/stat.h>

#include "base/error.h"
#include "base/file.h"

namespace colonnade::net {
namespace {

constexpr int kListenerType = SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK;

}  // namespace

Listener::Listener(Endpoint endpoint)
    : descriptor_(::socket(endpoint.storage.ss_family, kListenerType, 0)),
      address_(endpoint.ToString()) {
  // So that a restart need not wait for the last run's connections to time out.
  const int reuse = 1;
  if (!descriptor_ ||
      ::setsockopt(descriptor(), SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof(reuse)) != 0 ||
      ::bind(descriptor(), endpoint.address(), endpoint.size) != 0 ||
      ::listen(descriptor(), SOMAXCONN) != 0 ||
      ::getsockname(descriptor(), endpoint.address(), &endpoint.size) != 0) {
    if (errno == EADDRINUSE) Fail(ErrorCode::kConflict, "{} is already in use", address_);
    FailOnSocket("listen on", address_);
  }
  address_ = endpoint.ToString();
}

Listener::Listener(std::filesystem::path path)
    : descriptor_(::socket(AF_UNIX, kListenerType, 0)),
      path_(std::move(path)),
      address_(path_.string()) {
  const UnixAddress address(path_);
  RemoveFile(path_);
  // The file takes the socket's mode, so at no moment can others open it.
  if (!descriptor_ || ::fchmod(descriptor(), S_IRUSR | S_IWUSR) != 0 ||
      ::bind(descriptor(), address.address(), UnixAddress::size()) != 0 ||
      ::listen(descriptor(), SOMAXCONN) != 0) {
    FailOnSocket("listen on", address_);
  }
}

Listener::~Listener() {
  if (!path_.empty()) ::unlink(path_.c_str());
}

std::unique_ptr<Socket> Listener::Accept() {
  Endpoint peer;
  Descriptor accepted(::accept4(descriptor(), peer.address(), &peer.size, SOCK_CLOEXEC));
  if (!accepted) {
    if (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS) {
      FailOnSocket("accept a connection on", address_);
    }
    return nullptr;
  }
  return path_.empty() ? std::make_unique<Socket>(std::move(accepted), peer)
                       : std::make_unique<Socket>(std::move(accepted));
}

}  // namespace colonnade::net
