#pragma once

// The keys of the root space by which a cluster's nodes keep in step. They hold no data.

namespace colonnade::peer_keys {

inline constexpr char kPrefix = 'g';

// Stamps: see KeptCopy.
inline constexpr const char* kCatalog = "gcatalog";
inline constexpr const char* kTablespaces = "gtablespaces";
inline constexpr const char* kFiles = "gfiles";

// When a node last began to remove expired cells.
inline constexpr const char* kExpiry = "gexpiry";

}  // namespace colonnade::peer_keys
