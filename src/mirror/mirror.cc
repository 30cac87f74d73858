#include "mirror/mirror.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "columns/segment_writer.h"

namespace colonnade {
namespace {

// Changed keys are sorted and applied in lots of this many bytes at most.
constexpr size_t kMaxKeyBytes = size_t{8} << 20;
// Work is spread over threads in shares of at least so many cells, or so many bytes of them.
constexpr size_t kMinCellsPerShare = size_t{1} << 18;
constexpr size_t kMinBytesPerShare = size_t{8} << 20;
constexpr size_t kMinKeysForTwoThreads = 256;
// With more runs than this the background has fallen behind, and the reader merges small ones.
constexpr size_t kMaxRuns = 24;
constexpr size_t kMaxRowsMergedByReader = 1 << 18;

void SortKeys(std::vector<std::string_view>& keys) {
  std::ranges::sort(keys);
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
}

}  // namespace

Mirror::Mirror(TableId id, std::shared_ptr<WideTable> source, MirrorLayout layout, Store& store,
               SegmentFolder& folder, Resources& resources)
    : source_(std::move(source)),
      layout_(std::move(layout)),
      resources_(resources),
      builder_(layout_, folder, resources.segment_bytes() / resources.pool.threads()),
      manifest_(store, folder, id) {}

void Mirror::LoadOnce() {
  if (loaded_) return;
  std::optional<MirrorState> state;
  bool is_saved = true;
  try {
    const auto contents = manifest_.Load();
    is_saved = contents.has_value();
    if (contents) state = MirrorState::Decode(*contents, source_->schema());
  } catch (const Error& error) {
    // Damage may look like a newer format.
    if (error.code() != ErrorCode::kDamaged && error.code() != ErrorCode::kUnsupported) throw;
  }
  if (is_saved && !state) manifest_.Erase();
  if (state) {
    for (Run& run : state->runs) run.id = ++last_run_id_;
  }
  needs_changes_after_ = state ? state->position : kNeedsNoLog;
  Publish(std::move(state));
  version_ = 0;
  loaded_ = true;
}

void Mirror::Publish(std::optional<MirrorState> state) {
  state_ = std::move(state);
  ++version_;
  std::vector<TablePart> parts;
  for (const Run& run : state_ ? std::span(state_->runs) : std::span<Run>()) {
    for (const MirrorPart& part : run.parts) parts.push_back(part.AsTablePart());
  }
  data_ = std::make_shared<const TableData>(layout_.DataOf(std::move(parts)));
}

Mirror::Lock Mirror::LockForRead(const CancelToken& cancel) {
  source_->RequireEnabled();
  Lock lock(mutex_, std::try_to_lock);
  // The holder may be rebuilding, which takes long.
  while (!lock &&
         !lock.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(20))) {
    cancel.ThrowIfCancelled();
  }
  // Nobody would trim a log that was started now.
  if (retired_) {
    Fail(ErrorCode::kConflict, "The table was changed meanwhile. Run the statement again.");
  }
  LoadOnce();
  if (!state_) needs_changes_after_ = 0;
  try {
    source_->TrackChanges(true);
  } catch (const Error& error) {
    // A store that takes no writes can still be read. Without a log, each read rebuilds.
    if (error.code() != ErrorCode::kIo && error.code() != ErrorCode::kDamaged) throw;
  }
  return lock;
}

std::shared_ptr<const TableData> Mirror::Read(const Lock& /*lock*/,
                                              const std::shared_ptr<const Snapshot>& snapshot,
                                              const CancelToken& cancel) {
  try {
    if (Advance(snapshot, cancel)) return data_;
  } catch (const Error& error) {
    // If it is the cells that are damaged, the rebuild says so.
    if (error.code() != ErrorCode::kDamaged) throw;
  }
  Rebuild(snapshot, cancel);
  return data_;
}

std::shared_ptr<const TableData> Mirror::ReadKeys(std::span<const std::string_view> keys,
                                                  std::shared_ptr<const Snapshot> snapshot) const {
  const auto cursor = source_->GetNewest(layout_.cells(), keys, std::move(snapshot));
  std::vector<TablePart> parts;
  while (const std::optional<Batch> rows = layout_.ReadBatch(*cursor)) {
    SegmentWriter writer(layout_.stored_types(), layout_.key_column());
    writer.Append(*rows);
    parts.push_back({Segment::InMemory(std::move(writer).Finish())});
  }
  return std::make_shared<const TableData>(layout_.DataOf(std::move(parts)));
}

bool Mirror::Advance(const std::shared_ptr<const Snapshot>& snapshot, const CancelToken& cancel) {
  if (!state_ || state_->generation != source_->SchemaAt(*snapshot).generation) return false;
  const std::unique_ptr<ChangeCursor> changes = source_->ChangedRows(state_->position, *snapshot);
  if (!changes) return false;

  // The work is done on a copy, so that a failure leaves the old state whole.
  MirrorState next = *state_;
  next.position = snapshot->position();
  bool changed = false;
  StringHeap heap;
  std::vector<std::string_view> keys;
  const auto refresh = [&] {
    Refresh(next, std::exchange(keys, {}), snapshot, cancel);
    heap = StringHeap();
    changed = true;
  };
  const auto add = [&](std::string_view key) {
    keys.push_back(heap.Add(key));
    if (heap.bytes() + keys.size() * sizeof(std::string_view) > kMaxKeyBytes) refresh();
  };
  while (const std::optional<std::string_view> key = changes->Next()) add(*key);
  for (size_t run = 0; run < state_->runs.size(); ++run) {
    for (size_t i = 0; i < state_->runs[run].parts.size(); ++i) {
      MirrorPart& part = next.runs[run].parts[i];
      if (part.next_expiry > snapshot->now()) continue;
      for (const std::string& key : builder_.TakeExpired(part, snapshot->now())) add(key);
      changed = true;
    }
  }
  if (!keys.empty()) refresh();
  if (!changed) {
    state_->position = next.position;
    // A shared log has every table's changes and is trimmed by age, so the position is worth
    // saving.
    if (source_->has_peers()) ++version_;
    return true;
  }

  std::erase_if(next.runs,
                [&](const Run& run) { return run.live_rows() == 0 && !merging_.contains(run.id); });
  if (next.runs.size() > kMaxRuns) {
    const std::vector<Run> inputs = next.ChooseMerge(merging_, kMaxRowsMergedByReader);
    Replace(next, inputs, builder_.Merge(inputs, cancel));
  }
  Publish(std::move(next));
  return true;
}

void Mirror::Refresh(MirrorState& state, std::vector<std::string_view> keys,
                     const std::shared_ptr<const Snapshot>& snapshot, const CancelToken& cancel) {
  SortKeys(keys);
  const size_t threads = keys.size() < kMinKeysForTwoThreads ? 1 : resources_.pool.threads();
  std::vector<Run> pieces(
      std::clamp<size_t>(keys.size() * layout_.cells().size() / kMinCellsPerShare, 1, threads));
  resources_.pool.ForEach(pieces.size() + state.runs.size(), threads, [&](size_t task, size_t) {
    if (task >= pieces.size()) {
      builder_.MaskKeys(state.runs[task - pieces.size()], keys);
      return;
    }
    const size_t begin = keys.size() * task / pieces.size();
    const auto share =
        std::span(keys).subspan(begin, keys.size() * (task + 1) / pieces.size() - begin);
    pieces[task] = builder_.FromRows(*source_->GetNewest(layout_.cells(), share, snapshot), cancel);
  });
  AddRun(state, pieces);
}

void Mirror::Rebuild(const std::shared_ptr<const Snapshot>& snapshot, const CancelToken& cancel) {
  Publish(std::nullopt);
  const SizeEstimate size = source_->EstimateSize();
  const size_t shares =
      std::clamp<size_t>(std::max(size.entries * layout_.cells().size() / kMinCellsPerShare,
                                  size.bytes / kMinBytesPerShare),
                         1, resources_.pool.threads());
  std::vector<std::string> bounds = source_->SplitKeys(shares);
  bounds.insert(bounds.begin(), "");
  bounds.emplace_back();
  std::vector<Run> pieces(bounds.size() - 1);
  resources_.pool.ForEach(pieces.size(), [&](size_t i, size_t /*worker*/) {
    const auto rows = source_->ScanNewest(layout_.cells(), {bounds[i], bounds[i + 1]}, snapshot);
    pieces[i] = builder_.FromRows(*rows, cancel);
  });
  MirrorState state{.position = snapshot->position(),
                    .generation = source_->SchemaAt(*snapshot).generation};
  AddRun(state, pieces);
  needs_changes_after_ = state.position;
  Publish(std::move(state));
}

void Mirror::AddRun(MirrorState& state, std::span<const Run> pieces) {
  Run run{.id = ++last_run_id_};
  for (const Run& piece : pieces)
    run.parts.insert(run.parts.end(), piece.parts.begin(), piece.parts.end());
  if (!run.parts.empty()) state.runs.push_back(std::move(run));
}

// Does nothing if the mirror was rebuilt since the inputs were chosen.
void Mirror::Replace(MirrorState& state, std::span<const Run> inputs, Run merged) {
  std::vector<std::string> replaced_meanwhile;
  for (const Run& input : inputs) {
    const auto now = std::ranges::find(state.runs, input.id, &Run::id);
    if (now == state.runs.end()) return;
    std::ranges::move(builder_.KeysMaskedSince(input, *now),
                      std::back_inserter(replaced_meanwhile));
    state.runs.erase(now);
  }
  std::vector<std::string_view> keys(replaced_meanwhile.begin(), replaced_meanwhile.end());
  SortKeys(keys);
  builder_.MaskKeys(merged, keys);
  AddRun(state, {&merged, 1});
  // With the largest first, a scan without ORDER BY comes mostly in key order.
  std::ranges::stable_sort(state.runs, std::greater(), &Run::rows);
}

void Mirror::CatchUp(const CancelToken& cancel) {
  const std::scoped_lock lock(mutex_);
  LoadOnce();
  if (!state_ || Advance(source_->TakeSnapshot(), cancel)) return;
  Publish(std::nullopt);
  needs_changes_after_ = kNeedsNoLog;
}

bool Mirror::Merge(size_t max_rows, const CancelToken& cancel) {
  Lock lock(mutex_);
  const std::vector<Run> inputs =
      state_ ? state_->ChooseMerge(merging_, max_rows) : std::vector<Run>();
  if (inputs.empty()) return false;
  for (const Run& input : inputs) merging_.insert(input.id);
  lock.unlock();
  Run merged;
  std::exception_ptr failure;
  try {
    merged = builder_.Merge(inputs, cancel);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  for (const Run& input : inputs) merging_.erase(input.id);
  if (failure) std::rethrow_exception(failure);
  if (state_) {
    MirrorState next = *state_;
    Replace(next, inputs, std::move(merged));
    Publish(std::move(next));
  }
  return true;
}

bool Mirror::IsFarBehind() {
  const std::scoped_lock lock(mutex_);
  if (!state_) return false;
  size_t rows = 0;
  for (const Run& run : state_->runs) rows += run.rows();
  return state_->runs.size() > kMaxRuns / 2 || rows > 2 * data_->LiveRows();
}

void Mirror::Save() {
  const std::scoped_lock save_lock(save_mutex_);
  Lock lock(mutex_);
  if (retired_ || version_ == saved_version_) return;
  const std::optional<MirrorState> state = state_;
  const uint64_t version = version_;
  lock.unlock();
  if (state) {
    // The commit is synced, and so makes durable every write that the state reflects.
    manifest_.Commit(state->Encode(source_->schema()));
  } else {
    manifest_.Erase();
  }
  saved_version_ = version;
  lock.lock();
  if (state && state_)
    needs_changes_after_ = std::max(needs_changes_after_.load(), state->position);
}

std::optional<Position> Mirror::NeedsChangesAfter() const {
  const Position position = needs_changes_after_;
  return position == kNeedsNoLog ? std::nullopt : std::optional(position);
}

bool Mirror::DiscardIfDamaged() {
  const std::scoped_lock lock(mutex_);
  const bool damaged = data_ && std::ranges::any_of(data_->parts, [](const TablePart& part) {
                         return part.segment->damaged();
                       });
  if (damaged) Publish(std::nullopt);
  return damaged;
}

void Mirror::Retire() {
  const std::scoped_lock lock(save_mutex_, mutex_);
  retired_ = true;
  loaded_ = true;
  Publish(std::nullopt);
  manifest_.Erase();
}

}  // namespace colonnade
