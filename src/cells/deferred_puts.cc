#include "cells/deferred_puts.h"

#include <optional>
#include <vector>

#include "base/coding.h"

namespace colonnade {
namespace {

// Larger amendments would find no room so often that trying costs more than it saves.
constexpr size_t kMaxAmendmentBytes = Amender::kRoom / 4;

[[noreturn]] void FailOnAmendment() {
  Fail(ErrorCode::kDamaged, "A stored row has a put that cannot be applied");
}

void AppendPut(std::string& amendment, const Edit& put, const Family& rules) {
  for (const int64_t number :
       {int64_t{put.column}, put.timestamp ^ kNow, put.ttl_millis, int64_t{rules.max_versions},
        int64_t{rules.min_versions}, rules.ttl_seconds}) {
    AppendVarint(amendment, static_cast<uint64_t>(number));
  }
  AppendSized(amendment, put.value);
}

struct DeferredPut {
  DeferredPut(ByteReader& in, const TableState& table, const Dictionary& dictionary) {
    const uint64_t column = in.Varint();
    if (column >= dictionary.columns.size()) FailUnknownColumn();
    edit.column = static_cast<uint32_t>(column);
    edit.family = dictionary.columns[column].family;
    edit.qualifier = dictionary.columns[column].qualifier;
    if (edit.family >= table.families.size()) FailUnknownColumn();
    edit.timestamp = static_cast<int64_t>(in.Varint()) ^ kNow;
    edit.ttl_millis = static_cast<int64_t>(in.Varint());
    rules.max_versions = static_cast<uint32_t>(in.Varint());
    rules.min_versions = static_cast<uint32_t>(in.Varint());
    rules.ttl_seconds = static_cast<int64_t>(in.Varint());
    edit.value = in.Sized();

    // No schema changes these.
    const Family& family = table.families[edit.family];
    rules.group = family.group;
    rules.oldest_first = family.oldest_first;
    rules.nanos_per_tick = family.nanos_per_tick;
  }

  Edit edit;
  Family rules;
};

}  // namespace

bool TryToDeferPuts(const TableState& table, std::string_view key, std::span<const Edit> puts,
                    const WriteTime& time) {
  auto* const amender = dynamic_cast<Amender*>(&table.store);
  if (amender == nullptr) return false;
  std::string amendment;
  AppendRaw(amendment, time.now);
  for (const Edit& put : puts) {
    if (amendment.size() + put.value.size() > kMaxAmendmentBytes) return false;
    AppendPut(amendment, put, table.families[put.family]);
  }
  const AccessGroup& group = table.schema.groups[table.families[puts.front().family].group];
  return amender->Amend(group.head_space, key, amendment, time.now, table.schema.log_space);
}

std::string ApplyDeferredPuts(const TableState& table, const Dictionary& dictionary,
                              std::string_view head) {
  std::string_view base = head;
  std::vector<std::string_view> amendments;
  // A copy of a table has its amended heads as they read, and they may be amended again.
  while (const std::optional<AmendedValue> layer = AmendedValue::Parse(base)) {
    amendments.insert(amendments.begin(), layer->amendments.begin(), layer->amendments.end());
    base = layer->base;
  }
  // A group is marked irregular before any of its rows is in chunks.
  if (LayoutOf(base) >= Layout::kChunked) FailOnAmendment();

  // An index that was declared since was built from the outcome.
  WriteBatch unwanted_index_changes;
  std::optional<RowEditor> editor;
  for (const std::string_view amendment : amendments) {
    ByteReader in(amendment);
    const auto now = in.Raw<int64_t>();
    const WriteTime time = {now, now / NanosPer(table.schema.time_unit)};
    do {
      const DeferredPut put(in, table, dictionary);
      if (!RowEditor::MayWait(put.edit, put.rules, time)) FailOnAmendment();
      if (!editor) {
        editor.emplace(table, put.rules.group, dictionary, unwanted_index_changes, false);
        editor->Open({}, base);
      }
      editor->Put(put.edit, put.rules, time);
    } while (!in.done());
  }
  return editor ? editor->AsRun() : std::string(base);
}

}  // namespace colonnade
