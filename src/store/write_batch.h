#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/coding.h"

namespace colonnade {

// Names one of a store's separate, ordered key spaces.
using SpaceId = uint32_t;

// Somewhere to send writes. It copies its arguments.
class WriteSink {
 public:
  virtual ~WriteSink() = default;

  virtual void Put(SpaceId space, std::string_view key, std::string_view value) = 0;
  virtual void Delete(SpaceId space, std::string_view key) = 0;
  // Lists `key` in a change log, if that log is started.
  virtual void RecordChange(SpaceId log, std::string_view key) = 0;
};

// Writes to apply atomically, in order.
class WriteBatch final : public WriteSink {
 public:
  struct Condition {
    SpaceId space;
    std::string key;
    std::optional<std::string> value;
  };
  struct Precedence {
    SpaceId space;
    std::string key;
    int64_t time;
  };
  struct ChangedKeys {
    SpaceId log;
    std::string sized_keys;
  };

  void Put(SpaceId space, std::string_view key, std::string_view value) override {
    Add(space, key, true);
    AppendSized(writes_, value);
  }

  void Delete(SpaceId space, std::string_view key) override { Add(space, key, false); }

  void RecordChange(SpaceId log, std::string_view key) override {
    if (changes_.empty() || changes_.back().log != log) changes_.push_back({log, {}});
    AppendSized(changes_.back().sized_keys, key);
  }

  // Makes the whole batch depend on `key` holding `value`, or on its absence.
  void Expect(SpaceId space, std::string key, std::optional<std::string> value) {
    conditions_.push_back({space, std::move(key), std::move(value)});
  }

  // Makes it depend on no peer having written `key` at a later time than this. If one has, the
  // times that are reserved next follow that one.
  void ExpectWrittenBy(SpaceId space, std::string key, int64_t time) {
    precedences_.push_back({space, std::move(key), time});
  }

  // Calls `visit(space, key, value)` for each write. A delete has no value.
  template <typename Visit>
  void ForEachWrite(const Visit& visit) const {
    for (ByteReader in(writes_); !in.done();) {
      const auto space = in.Raw<SpaceId>();
      const std::string_view key = in.Sized();
      visit(space, key, in.Byte() != 0 ? std::optional(in.Sized()) : std::nullopt);
    }
  }

  size_t write_bytes() const { return writes_.size(); }
  const std::vector<Condition>& conditions() const { return conditions_; }
  const std::vector<Precedence>& precedences() const { return precedences_; }
  const std::vector<ChangedKeys>& changes() const { return changes_; }

 private:
  void Add(SpaceId space, std::string_view key, bool has_value) {
    AppendRaw(writes_, space);
    AppendSized(writes_, key);
    writes_.push_back(static_cast<char>(has_value));
  }

  std::string writes_;
  std::vector<Condition> conditions_;
  std::vector<Precedence> precedences_;
  std::vector<ChangedKeys> changes_;
};

}  // namespace colonnade
