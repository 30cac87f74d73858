#pragma once

#include <thrift/protocol/TProtocol.h>

#include <cstdint>
#include <string>
#include <vector>

#include "colonnade/read.h"

namespace colonnade::hbase {

// A scanner's page in one buffer. As generated structures, each cell would take two allocations,
// which cost about as much as reading it.
class PackedPage {
 public:
  // As Reply::Visit.
  void Add(const Cell& cell);

  // Writes it as a successful call's result, of the type list<RowResult>.
  void Write(apache::thrift::protocol::TProtocol& out, bool sorted) const;

 private:
  // Each result's key, and then for each of its cells the family, qualifier, value and timestamp.
  std::string bytes_;
  std::vector<uint32_t> cell_counts_;
};

}  // namespace colonnade::hbase
