#pragma once

#include <memory>
#include <optional>
#include <span>

#include "remote/wire/operations.h"

namespace colonnade::remote {

// Cuts rows into pages that fit a frame.
class RowPager {
 public:
  // `rows` may be nullptr.
  RowPager(const Channel& channel, std::unique_ptr<BatchSource> rows)
      : channel_(channel), rows_(std::move(rows)) {}

  RowPage NextPage();

 private:
  std::optional<Batch> NextPiece(size_t usual_bytes);

  const Channel& channel_;
  std::unique_ptr<BatchSource> rows_;
  std::optional<Batch> rest_;  // Of a batch that was too large for a page.
};

// Gives the vectors of a page's batch the types of `columns`. Throws kDamaged if they differ in
// form.
Batch WithTypes(Batch batch, std::span<const Field> columns);

}  // namespace colonnade::remote
