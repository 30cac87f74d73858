#include "remote/wire/row_pager.h"

#include <chrono>
#include <utility>

#include "base/error.h"

namespace colonnade::remote {
namespace {

constexpr size_t kRowPageBytes = 512 << 10;
// Rows that come slowly are sent in smaller pages.
constexpr std::chrono::milliseconds kRowPageTime(20);

}  // namespace

RowPage RowPager::NextPage() {
  using std::chrono::steady_clock;
  const size_t page_bytes = channel_.PieceBytes(kRowPageBytes);
  RowPage page;
  size_t bytes = 0;
  steady_clock::time_point deadline;
  try {
    while (std::optional<Batch> batch = NextPiece(page_bytes)) {
      if (page.batches.empty()) deadline = steady_clock::now() + kRowPageTime;
      bytes += batch->ByteSize();
      page.batches.push_back(*std::move(batch));
      page.sequel.more = bytes >= page_bytes || steady_clock::now() > deadline;
      if (page.sequel.more) return page;
    }
  } catch (const Error& error) {
    page.sequel.failure = Failure::Of(error);
  }
  rows_.reset();
  return page;
}

std::optional<Batch> RowPager::NextPiece(size_t usual_bytes) {
  std::optional<Batch> batch = rest_   ? std::exchange(rest_, std::nullopt)
                               : rows_ ? rows_->Next()
                                       : std::nullopt;
  if (!batch || batch->ByteSize() <= usual_bytes) return batch;
  Batch piece = *batch;
  while (piece.rows > 1 && piece.ByteSize() > usual_bytes) piece = piece.Slice(0, piece.rows / 2);
  if (const size_t limit = channel_.max_bytes() / 2; piece.ByteSize() > limit) {
    Fail(ErrorCode::kLimit, "A row may have at most {} bytes on this server",
         fmt::group_digits(limit));
  }
  if (piece.rows < batch->rows) rest_ = batch->Slice(piece.rows, batch->rows - piece.rows);
  return piece;
}

Batch WithTypes(Batch batch, std::span<const Field> columns) {
  if (batch.columns.size() != columns.size()) FailMalformed();
  for (size_t i = 0; i < columns.size(); ++i) {
    if (batch.columns[i].type().physical() != columns[i].type.physical()) FailMalformed();
    batch.columns[i] = batch.columns[i].As(columns[i].type);
  }
  return batch;
}

}  // namespace colonnade::remote
