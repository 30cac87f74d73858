#include "filters/row_replay.h"

#include <span>
#include <utility>

namespace colonnade {
namespace {

// Past these, fetching the row again costs little beside reading it.
constexpr size_t kMaxCopiedBytes = 64 << 10;
constexpr size_t kMaxCopiedCells = 256;

class CopiedRow final : public SkippingCursor {
 public:
  explicit CopiedRow(std::span<const Cell> cells) : cells_(cells) {}

  const Cell* Next() override { return next_ < cells_.size() ? &cells_[next_++] : nullptr; }

 private:
  void Skip(const Stretch& stretch) override {
    const Cell& last = cells_[next_ - 1];
    const auto within = [&](const Cell& cell) {
      if (cell.family_id != last.family_id) return false;
      if (stretch.end == Stretch::End::kColumn) return cell.qualifier == last.qualifier;
      return stretch.end == Stretch::End::kFamily || cell.qualifier < stretch.qualifier;
    };
    if (stretch.end >= Stretch::End::kRow) next_ = cells_.size();
    while (next_ < cells_.size() && within(cells_[next_])) ++next_;
  }

  std::span<const Cell> cells_;
  size_t next_ = 0;
};

}  // namespace

RowReplay::RowReplay(std::unique_ptr<CellCursor> scan, FetchRow fetch)
    : scan_(std::move(scan)), fetch_(std::move(fetch)), ahead_(scan_->Next()) {
  bytes_.reserve(kMaxCopiedBytes);
}

const Cell* RowReplay::Next() {
  if (const Cell* cell = row_ ? row_->Next() : nullptr) return cell;
  row_.reset();
  if (ahead_ == nullptr) return nullptr;
  LoadRow();
  row_ = Replay();
  return row_->Next();
}

std::unique_ptr<CellCursor> RowReplay::Replay() const {
  if (cells_.empty()) return fetch_(key_);
  return std::make_unique<CopiedRow>(cells_);
}

void RowReplay::LoadRow() {
  key_ = ahead_->row;
  cells_.clear();
  bytes_.clear();
  do {
    const size_t size = ahead_->family.size() + ahead_->qualifier.size() + ahead_->value.size();
    if (cells_.size() == kMaxCopiedCells || bytes_.size() + size > kMaxCopiedBytes) {
      cells_.clear();
      scan_->SkipRow();
    } else {
      Cell& copy = cells_.emplace_back(*ahead_);
      copy.row = key_;
      copy.family = Keep(copy.family);
      copy.qualifier = Keep(copy.qualifier);
      copy.value = Keep(copy.value);
    }
    ahead_ = scan_->Next();
  } while (ahead_ != nullptr && !ahead_->starts_row);
}

std::string_view RowReplay::Keep(std::string_view bytes) {
  const size_t offset = bytes_.size();
  return std::string_view(bytes_.append(bytes)).substr(offset);
}

}  // namespace colonnade
