#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "net/addresses.h"
#include "net/descriptor.h"
#include "net/socket.h"

namespace colonnade::net {

// A listening socket.
class Listener {
 public:
  // With port 0 the system picks one. Throws kConflict if the port is in use, or kIo.
  explicit Listener(Endpoint endpoint);
  // A Unix socket that only its owner can open. It replaces any file of that name, and is removed
  // at the end. Throws kIo.
  explicit Listener(std::filesystem::path path);
  ~Listener();

  // To poll.
  int descriptor() const { return descriptor_.get(); }
  // As `127.0.0.1:9090`, or the path.
  const std::string& address() const { return address_; }

  // Returns nullptr if nobody is waiting. Throws kIo if the process is out of descriptors.
  std::unique_ptr<Socket> Accept();

 private:
  Descriptor descriptor_;
  std::filesystem::path path_;  // Empty for TCP.
  std::string address_;
};

}  // namespace colonnade::net
