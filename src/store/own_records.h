#pragma once

// Space 0 holds a store's own records, with numbers in big-endian. Every kind of store has these:
//
//   "format"      the version of everything kept in the store, rows included
//   "last-space"  the greatest space id given out
//   "space" id    present while that space exists

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/store.h"

namespace colonnade::own_records {

inline constexpr SpaceId kSpace = 0;
inline constexpr std::string_view kLastSpaceKey = "last-space";

std::string EncodeNumber(uint64_t number);
std::optional<uint64_t> ReadNumber(const Store& store, std::string_view key);

void PutFormat(WriteBatch& batch);
// Throws kInvalid if there is none, and kUnsupported for a newer one.
void RequireKnownFormat(const Store& store, std::string_view store_name);

// Returns the id after `last`. Throws kLimit.
SpaceId PutSpaceAfter(SpaceId last, WriteBatch& batch);
// Throws kInvalid for a space that cannot be dropped.
void DeleteSpace(SpaceId space, WriteBatch& batch);
std::vector<SpaceId> ListSpaces(const Store& store);

}  // namespace colonnade::own_records
