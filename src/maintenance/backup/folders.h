#pragma once

// What a backup and a restore both need of the file system.

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "net/descriptor.h"

namespace colonnade::maintenance {

// Without the `lost+found` of a disk of its own.
std::set<std::string> NamesIn(const std::filesystem::path& folder);

// The whole file, or nothing if there is none. Throws kIo.
std::optional<std::string> ReadWholeFile(const std::filesystem::path& path);

// Holds a lock on a file or a folder, until it is closed. It is empty if another is in the way.
enum class Sharing : uint8_t { kShared, kAlone };
net::Descriptor TryLock(const std::filesystem::path& path, Sharing sharing);

// `path` relative to `folder`, if by their names it is that folder or lies within it.
std::optional<std::filesystem::path> Within(const std::filesystem::path& path,
                                            const std::filesystem::path& folder);

[[noreturn]] void FailOn(const std::filesystem::filesystem_error& error);

}  // namespace colonnade::maintenance
