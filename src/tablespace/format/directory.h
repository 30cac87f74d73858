#pragma once

// The partition format, version 1. Numbers are little-endian.
//
//   file        segments, each on a 32-byte boundary; the directory; Trailer
//   directory   the PartitionSchema, then a TableLayout for each table, field by field: a number is
//               a varint, and a text or a list starts with its length
//
// A run is a list of segments (columns/format.h) of one block each. They are small, so that a query
// for one key reads one or two, with one request each. The directory has each segment's first key,
// so a search reads no other segment. A run's stored columns are:
//
//   values    one for each column of the table, or of the index's key
//   number    of an index: the row's position in the table. Of a staged table: the rowid.
//   misfits   if the table is staged, one for each of the values. It is NULL, or holds (see
//             AppendDatum) the true value where the column's type could not.
//
// A table is one run, in rowid order. An index is another, in the order of its key and then of
// position, unless the table is in that order already.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tablespace/format/schema.h"

namespace colonnade::tablespace {

struct SegmentPlace {
  uint64_t offset = 0;
  uint64_t size = 0;
  uint64_t rows = 0;
};

struct RunLayout {
  std::vector<SegmentPlace> segments;
  std::vector<uint8_t> mixed;  // For each of the values, 1 if any is a misfit.
};

struct IndexLayout {
  RunLayout run;                   // Without segments if the table's run serves.
  std::vector<uint64_t> distinct;  // How many values the first 1, 2... columns of the key have.
  std::string first_keys;          // For each segment, each column's Datum.
};

struct TableLayout {
  bool staged = false;  // If not, rowids count from 1.
  RunLayout run;
  std::vector<IndexLayout> indexes;  // Those of KeysOf.
};

struct Directory {
  PartitionSchema schema;
  std::vector<TableLayout> tables;
};

struct Trailer {
  static constexpr uint32_t kMagic = 0x5452'5043;  // "CPRT"
  static constexpr uint32_t kVersion = 1;

  uint64_t directory_offset = 0;
  uint64_t directory_checksum = 0;
  uint64_t body_checksum = 0;  // Of all before the directory.
  uint32_t version = kVersion;
  uint32_t magic = kMagic;
};

// The keys of a table's indexes and then, if it is staged, its rowid.
std::vector<std::vector<KeyColumn>> KeysOf(const TableSchema& table, bool staged);

std::string EncodeDirectory(const Directory& directory);
// Throws kDamaged.
Directory DecodeDirectory(std::string_view bytes);

}  // namespace colonnade::tablespace
