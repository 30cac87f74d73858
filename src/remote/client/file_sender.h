#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/input_place.h"
#include "remote/client/conversation.h"

namespace colonnade::remote {

// Throws kDenied for a file that the server has no reason to ask for.
[[noreturn]] void RefuseUnnamedFile(const std::string& path);

// Answers the server's requests for files during one statement.
class FileSender {
 public:
  // Says where a path leads, or calls RefuseUnnamedFile.
  using Find = std::function<InputPlace(const std::string& path)>;
  // kForLoadData sends what LOAD DATA reads of a folder or a pattern. With kEmpty there are no
  // patterns, and a folder is offered only so that the server can refuse it.
  enum class Folders : uint8_t { kForLoadData, kEmpty };

  FileSender(const Conversation& conversation, Folders folders, Find find);

  // Throws kInvalid if `request` is of another kind.
  void Answer(const Frame& request);

 private:
  FileOffer Offer(const std::string& path);
  void OfferFilesToLoad(const InputPlace& place, FileOffer& offer);
  SharedBytes Read(uint64_t entry);
  void Open(uint64_t entry);

  const Conversation& conversation_;
  const Folders folders_;
  const Find find_;

  // The entries of the last offer.
  std::vector<InputPlace> entries_;
  std::optional<uint64_t> open_entry_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_{nullptr, std::fclose};
  std::string piece_;
};

}  // namespace colonnade::remote
