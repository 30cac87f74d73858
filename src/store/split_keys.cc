#include "store/split_keys.h"

#include <algorithm>

#include "base/coding.h"

namespace colonnade {
namespace {

// The eight bytes from `offset`, padded with zeros, as a number in the same order.
uint64_t NumberAt(std::string_view key, size_t offset) {
  std::string bytes(key.substr(offset, sizeof(uint64_t)));
  bytes.resize(sizeof(uint64_t));
  return ByteReader(bytes).BigEndian();
}

}  // namespace

std::vector<std::string> BisectKeys(std::string_view first, std::string_view last, size_t parts,
                                    const std::function<uint64_t(std::string_view)>& bytes_before) {
  const std::string_view shared(first.begin(), std::ranges::mismatch(first, last).in1);
  const auto key_for = [&](uint64_t number) {
    std::string key(shared);
    AppendBigEndian(key, number);
    return key;
  };
  const uint64_t share = bytes_before(last) / std::max<size_t>(parts, 1);
  const uint64_t tolerance = share / 16;

  std::vector<std::string> keys;
  uint64_t low = NumberAt(first, shared.size());
  for (size_t part = 1; part < parts && share > 0; ++part) {
    const uint64_t wanted = share * part;
    for (uint64_t high = NumberAt(last, shared.size()); high - low > 1;) {
      const uint64_t middle = low + (high - low) / 2;
      const uint64_t bytes = bytes_before(key_for(middle));
      (bytes > wanted + tolerance ? high : low) = middle;
      if (low == middle && bytes + tolerance >= wanted) break;
    }
    std::string key = key_for(low);
    if (key > (keys.empty() ? first : keys.back())) keys.push_back(std::move(key));
  }
  return keys;
}

}  // namespace colonnade
