#pragma once

// Each table file carries a sample of its entries, taken at equal steps of bytes. Looking those few
// up tells how much of the file is dead, for whatever reason, without reading the rest.
//
// They are the file's property "colonnade.samples.1": the step as a varint, and then for each a
// sized key and its value's checksum. Files from before version 0.3 have none.

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace rocksdb {
class TablePropertiesCollectorFactory;
struct TableProperties;
}  // namespace rocksdb

namespace colonnade {

struct EntrySample {
  std::string_view key;
  uint64_t value_checksum = 0;
  uint64_t bytes = 0;  // Of the file, that it stands for.
};

std::shared_ptr<rocksdb::TablePropertiesCollectorFactory> NewEntrySampler();

// In key order. The keys point into `file`.
std::vector<EntrySample> SamplesOf(const rocksdb::TableProperties& file);

}  // namespace colonnade
