#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "scan/code_space.h"
#include "scan/part_columns.h"
#include "scan/selection.h"

namespace colonnade {

// The selected rows of one batch of a part. A column is decoded when it is first asked for, so
// those that only outputs need are never touched in a batch that the filter empties.
class BatchReader final : public PartRows {
 public:
  explicit BatchReader(const PartColumns& part) : part_(part), codes_(part.column_count()) {}

  void MoveTo(size_t batch, const Selection& selection);
  void Select(const Selection& selection);
  // Takes a flag for each selected row.
  void Keep(const uint8_t* flags);

  size_t batch() const { return batch_; }
  size_t block() const { return batch_ * kBatchRows / kBlockRows; }
  const Selection& selection() const { return selection_; }
  // The selected rows' places in the batch.
  std::span<const uint32_t> rows();
  // Whether so few rows are selected that reading each beats decoding the batch.
  bool sparse() const { return selected_ < kBatchRows / 128; }
  // Whether so many are selected that working on the others too beats removing them.
  bool nearly_full() const { return selected_ >= batch_rows_ / 4 * 3; }
  // Every row of the batch, selected or not.
  PartRows& whole_batch() { return whole_; }

  size_t size() const override { return selected_; }
  const uint32_t* Codes(ColumnId column) override;
  Vector Plain(ColumnId column, const Type& type) override;
  const uint32_t* JointCodes(const CodeSpace& space, std::vector<uint32_t>& buffer) override;

 private:
  class WholeBatch final : public PartRows {
   public:
    explicit WholeBatch(BatchReader& reader) : reader_(reader) {}

    size_t size() const override { return reader_.batch_rows_; }
    const uint32_t* Codes(ColumnId column) override;
    Vector Plain(ColumnId column, const Type& type) override;

   private:
    BatchReader& reader_;
  };

  // A buffer is current if its stamp is the reader's.
  struct CachedCodes {
    CodeBuffer whole;
    CodeBuffer selected;
    uint64_t batch_stamp = 0;
    uint64_t selection_stamp = 0;
  };

  CachedCodes& CacheOf(ColumnId column);
  bool all_selected() const { return selected_ == batch_rows_; }

  const PartColumns& part_;
  WholeBatch whole_{*this};
  std::vector<std::unique_ptr<CachedCodes>> codes_;
  size_t batch_ = 0;
  size_t batch_rows_ = 0;
  Selection selection_;
  size_t selected_ = 0;
  uint64_t batch_stamp_ = 0;
  uint64_t selection_stamp_ = 0;
  uint64_t rows_stamp_ = 0;
  CodeBuffer rows_;
  std::vector<uint32_t> whole_joint_;
};

}  // namespace colonnade
