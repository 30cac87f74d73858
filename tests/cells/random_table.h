#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "cells/test_table.h"

namespace colonnade {

inline constexpr int64_t kSecond = 1'000'000'000;

enum class Mix : uint8_t {
  kEverything,
  // Single versions of a few columns, written at automatic times: whole rows skip their read.
  kUpserts,
  // One access group, without TTLs of any kind: rows are read straight from their heads.
  kPlain,
  // Everything, with indexes, history, and a schema that keeps changing.
  kChanging,
  // Mostly puts to one small row at a time, under changing rules: with peers they are deferred.
  kPuts,
};

inline TableSchema SchemaFor(Mix mix, TimeUnit unit) {
  TableSchema schema = {.groups = {{"first"}, {"second"}}, .time_unit = unit};
  if (mix == Mix::kUpserts) {
    schema.families = {{.name = "z"}, {.name = "a", .group = 1, .ttl_seconds = 30}};
    return schema;
  }
  if (mix == Mix::kPlain) {
    return {.families = {{.name = "z", .max_versions = 3}, {.name = "a"}}, .time_unit = unit};
  }
  schema.families = {
      {.name = "one"},
      {.name = "all", .max_versions = 0},
      {.name = "few", .group = 1, .max_versions = 3, .ttl_seconds = 20},
      {.name = "spared", .max_versions = 4, .min_versions = 2, .ttl_seconds = 6},
      {.name = "oldest", .group = 1, .max_versions = 200, .ttl_seconds = 25, .oldest_first = true},
      {.name = "kept",
       .max_versions = 5,
       .min_versions = 1,
       .ttl_seconds = 15,
       .keep_deleted = true},
      {.name = "counter", .group = 1, .counter = true},
      {.name = "many", .max_versions = 150},
  };
  if (mix == Mix::kPuts) schema.families.resize(6);
  if (mix == Mix::kChanging) {
    schema.history_seconds = 12;
    for (FamilySchema& family : schema.families) {
      family.value_index = family.qualifier_index = !family.counter;
    }
  }
  return schema;
}

// A table, and seeded choices of what to do to it.
class RandomTable {
 protected:
  RandomTable(Mix mix, TimeUnit unit, uint64_t seed)
      // So little memory that a few hundred rows are a large statement, with several runs.
      : db_(SchemaFor(mix, unit), size_t{256} << 10),
        mix_(mix),
        tick_(NanosPer(unit)),
        random_(seed) {}

  int Below(size_t limit) { return static_cast<int>(random_() % limit); }

  bool KeepsRowsRegular() const { return mix_ == Mix::kUpserts || mix_ == Mix::kPuts; }

  std::string Key() {
    using namespace std::string_literals;
    static const std::vector<std::string> kHot = {"a", "a\0"s, "a\0b"s,   "ab",
                                                  "b", "\xff", "\xff\xff"};
    return Below(6) != 0 ? kHot[Below(kHot.size())] : "a long shared prefix " + Text(40);
  }

  std::string Qualifier() {
    using namespace std::string_literals;
    static const std::vector<std::string> kUsual = {"", "q", "q\0"s, "\xfe", std::string(300, 'x')};
    if (mix_ == Mix::kUpserts) return kUsual[Below(2)];
    if (mix_ == Mix::kPlain || mix_ == Mix::kPuts) return kUsual[Below(4)];
    return Below(8) != 0 ? kUsual[Below(kUsual.size())] : "w" + Text(1500);
  }

  std::string Text(size_t choices) { return std::to_string(Below(choices)); }

  const FamilySchema& Family() {
    while (true) {
      const FamilySchema& family = db_.schema.families[Below(db_.schema.families.size())];
      if (!family.dropped) return family;
    }
  }

  std::string Value(const FamilySchema& family) {
    if (family.counter) return std::vector{"", "+", "-", "="}[Below(4)] + Text(100);
    if (!KeepsRowsRegular() && Below(80) == 0) return std::string(40'000, 'v') + Text(10);
    return Below(10) == 0 ? "" : Text(1000);
  }

  // Whole seconds, so that they often coincide.
  int64_t Timestamp() {
    const int64_t seconds = db_.now / kSecond - Below(24) + (KeepsRowsRegular() ? 0 : 3);
    return seconds * (kSecond / tick_);
  }

  CellMutation Mutation() {
    const FamilySchema& family = Family();
    CellMutation cell = {Op::kPut, family.name, Qualifier(), Value(family)};
    if (Below(2) == 0) cell.timestamp = Timestamp();
    if (Below(6) == 0 && mix_ != Mix::kPlain) cell.ttl_millis = 1 + Below(8000);
    const int choice = Below(40);
    if (choice < (mix_ == Mix::kPlain ? Below(2) * Below(4) : 9)) {
      cell.op = static_cast<Op>(choice < 5 ? choice : 3 + choice % 2);
    } else if (choice < 12 && mix_ != Mix::kUpserts) {
      cell = {Op::kIncrement, family.name, "n"};
      cell.amount = static_cast<int64_t>(random_());
    } else if (choice < 15 && !family.counter) {
      cell.op = Op::kAppend;
    }
    return cell;
  }

  RowMutation AnyRow() {
    RowMutation row = {Key()};
    if (mix_ == Mix::kUpserts && Below(2) == 0) {
      for (int i = 0; i < 6; ++i) {
        const FamilySchema& family = Family();
        const Op op = Below(4) == 0 ? Op::kDeleteColumn : Op::kPut;
        row.cells.push_back({op, family.name, Qualifier(), Value(family)});
      }
    }
    for (int count = Below(4); count > 0; --count) row.cells.push_back(Mutation());
    return row;
  }

  ReadOptions Options() {
    ReadOptions options = {.versions = static_cast<uint32_t>(Below(3)),
                           .families_by_name = Below(2) == 0,
                           .raw = Below(6) == 0};
    for (int count = Below(2) * Below(5); count > 0; --count) {
      options.columns.push_back(
          {Family().name, Below(3) == 0 ? std::nullopt : std::optional(Qualifier())});
    }
    if (Below(3) == 0) options.min_time = Timestamp();
    if (Below(3) == 0) options.max_time = Timestamp();
    return options;
  }

  KeyRange Range() { return {Below(2) == 0 ? "" : Key(), Below(2) == 0 ? "" : Key()}; }

  void EditSchema(TableSchema& schema, FamilySchema& family) {
    const int choice = Below(family.counter ? 4 : 10);
    const std::string name = fmt::format("f{}", schema.generation);
    if (choice == 0) {
      family.ttl_seconds = Below(3) * Below(20);
    } else if (choice == 1) {
      family.name = name;
    } else if (choice == 2) {
      schema.history_seconds = Below(5) * 8;
    } else if (choice == 3) {
      family.dropped = Below(2) == 0;
      const std::string added = family.dropped ? family.name : name;
      if (Below(2) == 0) schema.groups.push_back({name});
      const auto group = static_cast<uint32_t>(Below(schema.groups.size()));
      schema.families.push_back({.name = added, .group = group, .value_index = true});
    } else if (choice < 7) {
      family.max_versions = std::vector{0, 1, 3, 140, 260}[Below(5)];
      family.min_versions = std::min<uint32_t>(family.max_versions, Below(2) * Below(3));
    } else if (choice == 7) {
      family.keep_deleted = !family.keep_deleted;
    } else {
      family.value_index = Below(3) != 0;
      family.qualifier_index = Below(3) != 0;
    }
  }

  TestTable db_;
  const Mix mix_;
  const int64_t tick_;
  std::mt19937_64 random_;
};

}  // namespace colonnade
