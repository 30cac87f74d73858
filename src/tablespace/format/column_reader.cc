#include "tablespace/format/column_reader.h"

namespace colonnade::tablespace {

using segment_format::Encoding;

BlockValues::BlockValues(const Column& column, size_t rows)
    : column_(column),
      encoding_(column.header().encoding),
      physical_(column.header().physical),
      holds_integers_(column.holds_integers()),
      coded_(column.coded()),
      null_code_(column.header().distinct),
      first_code_(column.BlockEntry(0).base),
      least_(column.header().min),
      codes_(column.BlockBytes(0), column.BlockEntry(0).width),
      plain_entry_(encoding_ == Encoding::kPlain ? column.BlockEntry(0)
                                                 : column.header().dictionary),
      plain_(encoding_ == Encoding::kPlain
                 ? PlainBlock(plain_entry_, column.BlockBytes(0), rows)
                 : PlainBlock(plain_entry_, column.DictionaryBytes().data(), null_code_)) {}

ColumnReader::ColumnReader(const Segment& segment, size_t column, std::optional<size_t> misfits)
    : values_(std::in_place, segment.column(column), segment.rows()) {
  if (misfits)
    misfits_ = std::make_unique<const BlockValues>(segment.column(*misfits), segment.rows());
}

Datum ColumnReader::MixedAt(size_t row) const {
  const Datum misfit = misfits_->At(row);
  if (misfit.is_null()) return values_->At(row);
  ByteReader in(misfit.bytes());
  return ReadDatum(in);
}

}  // namespace colonnade::tablespace
