#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace colonnade::maintenance {

// Where the files of format.h lie: in a folder, or under a prefix in S3. They go by their paths
// within it. The Begin functions throw kConflict if it is busy, and what they claim lasts as long
// as this object. NameOf, Read and Write are thread-safe.
class BackupPlace {
 public:
  static constexpr const char* kMarker = "colonnade-backup";
  static constexpr const char* kLists = "backups";
  static constexpr const char* kChunks = "chunks";

  virtual ~BackupPlace() = default;

  // For messages.
  virtual std::string NameOf(const std::string& file) const = 0;

  // Throws if it can tell, better than the lack of a marker would, that this is the wrong place.
  virtual void RequireExisting() const = 0;
  // A writer's first step. Writes the marker if there is nothing else.
  virtual void BeginIfEmpty(std::string_view marker) = 0;
  // These follow the marker's reading. There is one writer at a time, and only it removes.
  virtual void BeginReading() = 0;
  virtual void BeginWriting() = 0;
  virtual void BeginRemoving() = 0;

  // Nothing if there is no such file.
  virtual std::optional<std::string> Read(const std::string& file) const = 0;
  // Visits the files in and below `folder`, which may be removed meanwhile.
  using Visit = std::function<void(const std::string& file, uint64_t bytes)>;
  virtual void List(const std::string& folder, const Visit& visit) const = 0;

  // Gives the file all of these bytes or none.
  virtual void Write(const std::string& file, std::string_view bytes) = 0;
  // Says that a file which is there already must be as durable as if it had been written now.
  virtual void Reuse(const std::string& file) = 0;
  virtual void Remove(const std::string& file) = 0;
  // Makes durable all that was written, reused and removed.
  virtual void Sync() = 0;
};

std::unique_ptr<BackupPlace> PlaceInFolder(const std::string& path);
// Takes a plain URL.
std::unique_ptr<BackupPlace> PlaceInS3(const std::string& url);

}  // namespace colonnade::maintenance
