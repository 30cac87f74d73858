#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "cells/cursors.h"
#include "cells/retention.h"
#include "cells/row_reader.h"

namespace colonnade {
namespace {

// A stretch of each row to read.
struct Target {
  enum class Scope : uint8_t { kFamily, kFamilyMarkers, kColumn };

  Entry Start() const {
    if (scope != Scope::kColumn) return Entry::FamilyStart(family);
    return {.op = Op::kDeleteColumn, .family = family, .qualifier = qualifier};
  }

  bool Holds(const Entry& entry) const {
    if (entry.family != family) return false;
    if (scope == Scope::kFamily) return true;
    return scope == Scope::kColumn ? entry.qualifier == qualifier : entry.op < Op::kDeleteColumn;
  }

  uint32_t family;
  Scope scope = Scope::kFamily;
  std::string qualifier;
  size_t group = 0;  // In the RowSource.
};

// In the order of output, without overlaps.
std::vector<Target> TargetsOf(const TableState& table, const ReadOptions& options) {
  using Scope = Target::Scope;
  std::vector<Target> targets;
  if (options.raw) targets.push_back({0});
  for (uint32_t id = 1; options.columns.empty() && id < table.families.size(); ++id) {
    if (!table.families[id].dropped) targets.push_back({id});
  }
  for (const auto& [name, qualifier] : options.columns) {
    const uint32_t id = RequireFamily(table.schema, name);
    targets.push_back({id, qualifier ? Scope::kColumn : Scope::kFamily, qualifier.value_or("")});
    if (options.raw) targets.push_back({id, Scope::kFamilyMarkers});
  }
  std::ranges::sort(targets, {}, [&](const Target& target) {
    const std::string_view name = table.families[target.family].name;
    return std::tuple(options.families_by_name ? name : "", target.family, target.scope,
                      std::string_view(target.qualifier));
  });
  std::vector<Target> distinct;
  for (Target& target : targets) {
    const Target* last = distinct.empty() ? nullptr : &distinct.back();
    if (last == nullptr || last->family != target.family ||
        (last->scope != Scope::kFamily &&
         (last->scope != target.scope || last->qualifier != target.qualifier))) {
      distinct.push_back(std::move(target));
    }
  }
  return distinct;
}

class CellScanner final : public CellCursor {
 public:
  CellScanner(const TableStates& states, const ReadOptions& options,
              std::shared_ptr<const Snapshot> snapshot)
      : rows_(states, std::move(snapshot)),
        targets_(TargetsOf(rows_.table(), options)),
        min_time_(options.min_time),
        max_time_(options.max_time),
        versions_(options.versions),
        raw_(options.raw),
        judge_(rows_.now()),
        next_target_(targets_.size()) {
    for (Target& target : targets_) target.group = rows_.Include(target.family);
  }

  void Start(const KeyRange& range, Direction direction) {
    rows_.Start(range, {.direction = direction});
  }

  void Start(std::span<const std::string_view> keys) { rows_.Start(keys); }

  void Start(std::string_view key) {
    only_key_view_ = only_key_ = key;
    rows_.Start(std::span(&only_key_view_, 1));
  }

  const Cell* Next() override {
    cell_.starts_row = false;
    const Entry* entry = nullptr;
    if (target_ != nullptr) entry = skip_to_ ? reader_->Seek(*skip_to_) : reader_->Next();
    skip_to_.reset();
    while (true) {
      if (entry == nullptr || !target_->Holds(*entry)) {
        if (!NextTarget()) return nullptr;
        entry = reader_->Seek(target_->Start());
        continue;
      }
      const Step step = entry->is_marker() ? JudgeMarker(*entry) : JudgeVersion(*entry);
      if (step == Step::kShow) return Show(*entry);
      entry = step == Step::kPass ? reader_->Next() : Jump(*entry, step);
    }
  }

  void SkipRow() override {
    target_ = nullptr;
    next_target_ = targets_.size();
  }

  void SkipFamily() override {
    while (next_target_ < targets_.size() && targets_[next_target_].family == target_->family) {
      ++next_target_;
    }
    target_ = nullptr;
  }

  void SkipColumn() override {
    qualifier_ = cell_.qualifier;
    skip_to_ = Entry::AfterColumn(target_->family, qualifier_);
  }

  void SkipToQualifier(std::string_view qualifier) override {
    qualifier_ = qualifier;
    skip_to_ = {.op = Op::kDeleteColumn, .family = target_->family, .qualifier = qualifier_};
    for (; next_target_ < targets_.size(); ++next_target_) {
      const Target& next = targets_[next_target_];
      if (next.family != target_->family || next.qualifier >= qualifier) break;
    }
  }

 private:
  enum class Step : uint8_t { kShow, kPass, kJumpToTimeRange, kJumpToVersions, kJumpPastColumn };

  bool NextTarget() {
    target_ = nullptr;
    if (next_target_ == targets_.size()) {
      if (!rows_.NextRow()) return false;
      next_target_ = 0;
      cell_.row = rows_.key();
      cell_.starts_row = true;
    }
    target_ = &targets_[next_target_++];
    family_ = &rows_.table().families[target_->family];
    reader_ = &rows_.reader(target_->group);
    cell_.family = family_->name;
    cell_.family_id = target_->family;
    judge_.Restart();
    return true;
  }

  Step JudgeMarker(const Entry& entry) const {
    if (!raw_) return Step::kJumpToVersions;
    if (entry.is_tally()) return Step::kPass;
    const int64_t timestamp = family_->Flip(entry.time);
    return timestamp >= min_time_ && timestamp < max_time_ ? Step::kShow : Step::kPass;
  }

  Step JudgeVersion(const Entry& entry) {
    const ExpiryJudge::Verdict verdict = judge_.Judge(entry, *family_);
    if (verdict.starts_column) shown_ = 0;
    const int64_t timestamp = family_->Flip(entry.time);
    const bool too_old = timestamp < min_time_;
    const bool too_new = timestamp >= max_time_;
    if ((versions_ != 0 && shown_ == versions_) || (family_->oldest_first ? too_new : too_old)) {
      return Step::kJumpPastColumn;
    }
    // The judge must count every version that min_versions may spare.
    if (too_old || too_new) return family_->min_versions > 0 ? Step::kPass : Step::kJumpToTimeRange;
    if (verdict.expired) {
      return judge_.RestAreDead(entry, *family_) ? Step::kJumpPastColumn : Step::kPass;
    }
    if (!raw_ && entry.deleted_at < max_time_) return Step::kPass;
    ++shown_;
    return Step::kShow;
  }

  const Entry* Jump(const Entry& entry, Step step) {
    qualifier_ = entry.qualifier;  // The seek may unload the entry.
    Entry place = Entry::FirstVersion(entry.family, qualifier_);
    if (step == Step::kJumpToTimeRange && min_time_ < max_time_) {
      place.time = family_->oldest_first ? ~min_time_ : max_time_ - 1;
    } else if (step != Step::kJumpToVersions) {
      place = Entry::AfterColumn(entry.family, qualifier_);
    }
    return reader_->Seek(place);
  }

  const Cell* Show(const Entry& entry) {
    cell_.qualifier = entry.qualifier;
    cell_.value = entry.value;
    cell_.timestamp = family_->Flip(entry.time);
    cell_.op = entry.op;
    return &cell_;
  }

  std::string only_key_;
  std::string_view only_key_view_;
  RowSource rows_;
  std::vector<Target> targets_;
  const int64_t min_time_;
  const int64_t max_time_;
  const uint32_t versions_;
  const bool raw_;

  ExpiryJudge judge_;
  size_t next_target_;
  const Target* target_ = nullptr;  // Null between rows.
  const Family* family_ = nullptr;
  RowReader* reader_ = nullptr;
  uint32_t shown_ = 0;  // Of the current column.
  std::string qualifier_;
  std::optional<Entry> skip_to_;
  Cell cell_;
};

}  // namespace

std::unique_ptr<CellCursor> ReadCells(const TableStates& states, std::string_view key,
                                      const ReadOptions& options,
                                      std::shared_ptr<const Snapshot> snapshot) {
  auto scanner = std::make_unique<CellScanner>(states, options, std::move(snapshot));
  scanner->Start(key);
  return scanner;
}

std::unique_ptr<CellCursor> ReadCells(const TableStates& states,
                                      std::span<const std::string_view> keys,
                                      const ReadOptions& options,
                                      std::shared_ptr<const Snapshot> snapshot) {
  auto scanner = std::make_unique<CellScanner>(states, options, std::move(snapshot));
  scanner->Start(keys);
  return scanner;
}

std::unique_ptr<CellCursor> ReadCells(const TableStates& states, const KeyRange& range,
                                      Direction direction, const ReadOptions& options,
                                      std::shared_ptr<const Snapshot> snapshot) {
  auto scanner = std::make_unique<CellScanner>(states, options, std::move(snapshot));
  scanner->Start(range, direction);
  return scanner;
}

}  // namespace colonnade
