// The row format: runs of entries, chunked heads, and the keys of chunks.

#include <algorithm>
#include <tuple>

#include "cells/row_format.h"
#include "fuzz/target.h"

namespace colonnade::fuzz {
namespace {

const Dictionary& SmallDictionary() {
  static const Dictionary dictionary{.columns = {{1, ""}, {1, "a"}, {2, "a"}, {2, {"b\0c", 3}}},
                                     .family_names = {"f", "g"}};
  return dictionary;
}

auto FieldsOf(const Entry& entry) {
  return std::tie(entry.op, entry.family, entry.column, entry.qualifier, entry.value, entry.time,
                  entry.written_at, entry.ttl_millis, entry.deleted_at);
}

void CheckPlainRun(std::string_view run, std::span<const Entry> entries) {
  PlainRun plain(run, SmallDictionary());
  for (const Entry& entry : entries) {
    Require(plain.Next() && plain.column().qualifier == entry.qualifier &&
                plain.value() == entry.value && plain.time() == entry.time &&
                plain.written_at() == entry.written_at,
            "both readers of a plain run agree");
  }
  Require(!plain.Next(), "both readers of a plain run end together");
}

void CheckEntries(std::span<const Entry> entries) {
  for (size_t i = 0; i < entries.size(); ++i) {
    Require(entries[i].op <= Op::kPut, "an entry is a version or a marker");
    Require(entries[i].family <= SmallDictionary().family_names.size(), "an entry's family exists");
    const Entry& before = entries[i == 0 ? 0 : i - 1];
    Require(EntryOrder()(before, entries[i]) == (PlaceOf(before) < PlaceOf(entries[i])),
            "places sort as entries do");
  }
  std::string buffer;
  const ExactCopy run(EncodeRun(entries, buffer));
  std::vector<Entry> again;
  DecodeRun(run.view(), SmallDictionary(), again);
  Require(std::ranges::equal(entries, again, {}, FieldsOf, FieldsOf), "a run reads back");
  if (LayoutOf(run.view()) == Layout::kPlain) CheckPlainRun(run.view(), entries);
}

void CheckEscaping(std::string_view input) {
  std::string key;
  ByteReader raw(input);
  Accepts([&] { ReadEscaped(raw, key); });
  const std::string escaped = Escaped(input);
  ByteReader in(escaped);
  ReadEscaped(in, key);
  Require(key == input && in.done(), "an escaped key reads back");
}

void RunRow(std::string_view input) {
  CheckEscaping(input);
  if (LayoutOf(input) == Layout::kChunked) {
    Accepts([&] { DecodeChunkedHead(input); });
    return;
  }
  if (LayoutOf(input) == Layout::kPlain) {
    Accepts([&] {
      for (PlainRun run(input, SmallDictionary()); run.Next();) ExactCopy value(run.value());
    });
  }
  std::vector<Entry> entries;
  if (Accepts([&] { DecodeRun(input, SmallDictionary(), entries); }) && !entries.empty()) {
    CheckEntries(entries);
  }
}

std::vector<std::string> RowSeeds() {
  const std::vector<std::vector<Entry>> runs = {
      {{.column = 0, .value = "one", .time = 1000}},
      {{.column = 1, .value = "new", .time = 2000, .written_at = 2500},
       {.column = 1, .value = "old", .time = -1},
       {.column = 3, .time = -1}},
      {{.op = Op::kDeleteRow, .time = 5},
       {.op = Op::kDeleteColumn, .column = 1, .time = 7},
       {.column = 1, .value = "hidden", .time = 6, .deleted_at = 7},
       {.family = 2, .qualifier = "unlisted", .value = "v", .time = 9, .ttl_millis = 60'000}},
  };
  std::vector<std::string> seeds = {EncodeChunkedHead(5000), Escaped({"a\0b", 3})};
  std::string buffer;
  for (const std::vector<Entry>& run : runs) seeds.emplace_back(EncodeRun(run, buffer));
  return seeds;
}

}  // namespace

const Target kRow = {"row", RunRow, RowSeeds};

}  // namespace colonnade::fuzz
