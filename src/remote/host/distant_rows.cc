#include "remote/host/distant_rows.h"

#include <utility>

#include "remote/wire/row_pager.h"
#include "sql/statements/write/exact_cast.h"
#include "types/nested.h"

namespace colonnade::remote {
namespace {

// Segments take for granted that a value is of its type, and a nested one in its one spelling.
Vector CheckedValues(const Vector& values) {
  if (!values.type().is_nested()) {
    RequireInRange(values);
    return values;
  }
  Unnested parts = Unnest(values);
  for (Vector& child : parts.children) child = CheckedValues(child);
  return Nest(values.type(), parts, values.size(), values.nulls());
}

}  // namespace

std::optional<RowFeed::Piece> DistantRows::Next() {
  while (taken_ == page_.batches.size()) {
    if (page_.sequel.failure) page_.sequel.failure->Throw();
    if (!page_.sequel.more) return std::nullopt;
    statement_.WaitForClient([&] { page_ = channel_.Call(kReadRows); });
    taken_ = 0;
  }
  Batch batch = WithTypes(std::move(page_.batches[taken_++]), columns_);
  const size_t bytes = batch.ByteSize();
  const auto check = [batch = std::move(batch)] {
    Batch checked = batch;
    for (Vector& column : checked.columns) column = CheckedValues(column);
    return checked;
  };
  return Piece{check, bytes};
}

}  // namespace colonnade::remote
