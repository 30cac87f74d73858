#pragma once

// Work that needs all its rows at once deals them into buckets that fit the CPU's cache. Threads
// then take whole buckets, and have nothing to merge.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "scan/row_scan.h"

namespace colonnade {

inline constexpr size_t kBuckets = 1024;

// Reads each stream on a thread. Returns nothing if the rows would leave too little of the
// context's memory to work on them.
std::optional<std::vector<Batch>> HoldRows(std::span<const std::unique_ptr<BatchSource>> streams,
                                           const ScanContext& context);

// Writes each row's bucket. Thread-safe.
using Dealer = std::function<void(const Batch& rows, uint16_t* buckets)>;
// Is given the rows of one or more whole buckets, and returns batches of any length. Thread-safe.
using BucketWork = std::function<std::vector<Batch>(const Batch& rows)>;

// Streams the outcomes in the order of the buckets. The context's pool and token must outlive it.
std::unique_ptr<BatchSource> MapBuckets(std::vector<Batch> held, const Dealer& deal,
                                        BucketWork work, const ScanContext& context);

// One hash for rows whose first `keys` columns are not distinct.
std::vector<uint64_t> HashRows(const Batch& rows, size_t keys);
Dealer DealByHash(size_t keys);

}  // namespace colonnade
