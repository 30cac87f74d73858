#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "cells/read.h"

namespace colonnade {

// A stretch of a scan that starts at the current cell. Longer ones compare greater.
struct Stretch {
  enum class End : uint8_t { kCell, kColumn, kQualifier, kFamily, kRow, kScan };

  auto operator<=>(const Stretch&) const = default;

  End end = End::kCell;
  // With kQualifier, the first one that lies outside.
  std::string_view qualifier;
};

// Moves `cursor` past the stretch, or at most past the row.
inline void SkipStretch(CellCursor& cursor, const Stretch& stretch) {
  switch (stretch.end) {
    case Stretch::End::kCell:
      return;
    case Stretch::End::kColumn:
      return cursor.SkipColumn();
    case Stretch::End::kQualifier:
      return cursor.SkipToQualifier(stretch.qualifier);
    case Stretch::End::kFamily:
      return cursor.SkipFamily();
    case Stretch::End::kRow:
    case Stretch::End::kScan:
      return cursor.SkipRow();
  }
}

// A cursor that treats the four kinds of skip alike.
class SkippingCursor : public CellCursor {
 public:
  void SkipRow() final { Skip({Stretch::End::kRow}); }
  void SkipFamily() final { Skip({Stretch::End::kFamily}); }
  void SkipColumn() final { Skip({Stretch::End::kColumn}); }
  void SkipToQualifier(std::string_view qualifier) final {
    Skip({Stretch::End::kQualifier, qualifier});
  }

 private:
  virtual void Skip(const Stretch& stretch) = 0;
};

// Counts the cells of a column as they go by.
class VersionCounter {
 public:
  // How many cells of this one's column were added since the last Reset.
  uint64_t CountOf(const Cell& cell) const {
    return cell.family_id == family_ && cell.qualifier == qualifier_ ? count_ : 0;
  }

  // Returns the new count.
  uint64_t Add(const Cell& cell) {
    if (CountOf(cell) == 0) {
      family_ = cell.family_id;
      qualifier_ = cell.qualifier;
      count_ = 0;
    }
    return ++count_;
  }

  void Reset() { count_ = 0; }

 private:
  uint32_t family_ = 0;
  std::string qualifier_;
  uint64_t count_ = 0;
};

}  // namespace colonnade
