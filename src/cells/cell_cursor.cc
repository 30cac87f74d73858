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

  bool Holds(const Dictionary::Column& column) const {
    return family == column.family && (scope == Scope::kFamily || qualifier == column.qualifier);
  }

  bool Holds(const Entry& entry) const {
    if (entry.family != family) return false;
    if (scope == Scope::kFamily) return true;
    return scope == Scope::kColumn ? entry.qualifier == qualifier : entry.op < Op::kDeleteColumn;
  }

  bool Precedes(const Dictionary::Column& column) const {
    return family != column.family ? family < column.family
                                   : scope == Scope::kColumn && qualifier < column.qualifier;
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
  const auto covers = [](const Target& first, const Target& later) {
    return first.family == later.family &&
           (first.scope == Scope::kFamily ||
            (first.scope == later.scope && first.qualifier == later.qualifier));
  };
  size_t kept = 0;
  for (Target& target : targets) {
    if (kept == 0 || !covers(targets[kept - 1], target)) std::swap(targets[kept++], target);
  }
  targets.resize(kept);
  return targets;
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
    const auto is_timeless = [&](const Target& target) {
      return rows_.table().families[target.family].timeless();
    };
    streams_plain_runs_ = !raw_ && rows_.groups() == 1 &&
                          std::ranges::is_sorted(targets_, {}, &Target::family) &&
                          std::ranges::all_of(targets_, is_timeless);
  }

  void Start(const KeyRange& range, Direction direction, RowGate gate) {
    for (const Target& target : targets_) {
      if (gate.admits && rows_.table().families[target.family].name == gate.family &&
          (target.scope == Target::Scope::kFamily || target.qualifier == gate.qualifier)) {
        gated_column_ = rows_.dictionary().Find(target.family, gate.qualifier);
      }
    }
    gate_ = std::move(gate);
    rows_.Start(range, {.direction = direction});
  }

  void Start(std::span<const std::string_view> keys) { rows_.Start(keys); }

  void Start(std::string_view key) {
    only_key_view_ = only_key_ = key;
    rows_.Start(std::span(&only_key_view_, 1));
  }

  const Cell* Next() override {
    cell_.starts_row = false;
    return plain_ && NextInPlainRun() ? &cell_ : NextSlowly();
  }

  void SkipRow() override {
    plain_.reset();
    target_ = nullptr;
    next_target_ = targets_.size();
  }

  void SkipFamily() override {
    LeavePlainRun();
    while (next_target_ < targets_.size() && targets_[next_target_].family == target_->family) {
      ++next_target_;
    }
    target_ = nullptr;
  }

  void SkipColumn() override {
    LeavePlainRun();
    qualifier_ = cell_.qualifier;
    skip_to_ = Entry::AfterColumn(target_->family, qualifier_);
  }

  void SkipToQualifier(std::string_view qualifier) override {
    LeavePlainRun();
    qualifier_ = qualifier;
    skip_to_ = {.op = Op::kDeleteColumn, .family = target_->family, .qualifier = qualifier_};
    for (; next_target_ < targets_.size(); ++next_target_) {
      const Target& next = targets_[next_target_];
      if (next.family != target_->family || next.qualifier >= qualifier) break;
    }
  }

 private:
  enum class Step : uint8_t { kShow, kPass, kJumpToTimeRange, kJumpToVersions, kJumpPastColumn };

  // Kept apart, so that Next stays small.
  [[gnu::noinline]] const Cell* NextSlowly() {
    if (!plain_ && NextInRow()) return &cell_;
    while (NextRow()) {
      if (plain_ ? NextInPlainRun() : NextInRow()) return &cell_;
    }
    return nullptr;
  }

  bool NextRow() {
    SkipRow();
    do {
      if (!rows_.NextRow()) return false;
    } while (gated_column_ && IsPlainRow() && !GateAdmitsRow());
    cell_.row = rows_.key();
    cell_.starts_row = true;
    next_target_ = 0;
    if (IsPlainRow()) {
      plain_.emplace(rows_.head(0), rows_.dictionary());
      cell_.op = Op::kPut;
      EnterTarget();
    }
    return true;
  }

  bool IsPlainRow() { return streams_plain_runs_ && LayoutOf(rows_.head(0)) == Layout::kPlain; }

  [[gnu::flatten]] bool GateAdmitsRow() {
    gated_values_.clear();
    const uint64_t wanted = gated_column_.value_or(kUnlisted);
    for (RunParser run(rows_.head(0)); !run.done();) {
      const bool is_wanted = run.Column() == wanted;
      const std::string_view value = run.Value();
      if (!is_wanted) {
        if (!gated_values_.empty()) break;
      } else if (run.time() >= min_time_ && run.time() < max_time_) {
        gated_values_.push_back(value);
      }
    }
    return gate_.admits(gated_values_);
  }

  void EnterTarget() {
    target_ = &targets_[next_target_++];
    family_ = &rows_.table().families[target_->family];
    cell_.family = family_->name;
    cell_.family_id = target_->family;
  }

  void OpenReader() {
    reader_ = &rows_.reader(target_->group);
    judge_.Restart();
  }

  // The common case, in one pass over the bytes.
  [[gnu::always_inline]] bool NextInPlainRun() {
    while (plain_->Next()) {
      const Dictionary::Column& column = plain_->column();
      if (plain_->starts_column()) shown_ = 0;
      const int64_t time = plain_->time();
      const bool in_target =
          target_->family == column.family && target_->scope == Target::Scope::kFamily;
      if (!(in_target || FindTarget(column)) || time < min_time_ || time >= max_time_ ||
          (versions_ != 0 && shown_ == versions_)) {
        continue;
      }
      ++shown_;
      cell_.qualifier = column.qualifier;
      cell_.value = plain_->value();
      cell_.timestamp = time;
      cell_.written_at = plain_->written_at();
      return true;
    }
    return false;
  }

  // Moves on to the target that holds `column`, and returns whether there is one.
  [[gnu::noinline]] bool FindTarget(const Dictionary::Column& column) {
    while (target_->Precedes(column) && next_target_ < targets_.size()) EnterTarget();
    return target_->Holds(column);
  }

  // Seeking needs the row's entries.
  void LeavePlainRun() {
    if (!plain_) return;
    plain_.reset();
    OpenReader();
  }

  bool NextInRow() {
    const Entry* entry = nullptr;
    if (target_ != nullptr) entry = skip_to_ ? reader_->Seek(*skip_to_) : reader_->Next();
    skip_to_.reset();
    while (true) {
      if (entry == nullptr || !target_->Holds(*entry)) {
        if (next_target_ == targets_.size()) return false;
        EnterTarget();
        OpenReader();
        entry = reader_->Seek(target_->Start());
        continue;
      }
      const Step step = entry->is_marker() ? JudgeMarker(*entry) : JudgeVersion(*entry);
      if (step == Step::kShow) {
        Show(*entry);
        return true;
      }
      entry = step == Step::kPass ? reader_->Next() : Jump(*entry, step);
    }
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

  void Show(const Entry& entry) {
    cell_.qualifier = entry.qualifier;
    cell_.value = entry.value;
    cell_.timestamp = family_->Flip(entry.time);
    cell_.written_at = entry.written_at;
    cell_.op = entry.op;
  }

  std::string only_key_;
  std::string_view only_key_view_;
  RowSource rows_;
  std::vector<Target> targets_;
  const int64_t min_time_;
  const int64_t max_time_;
  const uint32_t versions_;
  const bool raw_;
  // Whether a plain run holds all that is wanted of a row, in order and unexpired.
  bool streams_plain_runs_ = false;
  RowGate gate_;
  std::optional<uint32_t> gated_column_;  // The id of the gate's column, if that is read.
  std::vector<std::string_view> gated_values_;

  ExpiryJudge judge_;
  size_t next_target_;
  const Target* target_ = nullptr;  // Null between rows.
  const Family* family_ = nullptr;
  std::optional<PlainRun> plain_;  // While it is set, the reader is not used.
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
                                      std::shared_ptr<const Snapshot> snapshot, RowGate gate) {
  auto scanner = std::make_unique<CellScanner>(states, options, std::move(snapshot));
  scanner->Start(range, direction, std::move(gate));
  return scanner;
}

}  // namespace colonnade
