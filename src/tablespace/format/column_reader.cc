#include "tablespace/format/column_reader.h"

namespace colonnade::tablespace {

BlockValues::BlockValues(const Column& column, size_t rows)
    : column_(&column),
      header_(&column.header()),
      block_(&column.BlockEntry(0)),
      codes_(column.BlockBytes(0), block_->width),
      plain_(has_codes() ? PlainBlock(header_->dictionary, column.DictionaryBytes().data(),
                                      header_->distinct)
                         : PlainBlock(*block_, column.BlockBytes(0), rows)) {}

ColumnReader::ColumnReader(const Segment& segment, size_t column, std::optional<size_t> misfits)
    : values_(std::in_place, segment.column(column), segment.rows()) {
  if (misfits) misfits_.emplace(segment.column(*misfits), segment.rows());
}

Datum ColumnReader::MixedAt(size_t row) const {
  const Datum misfit = misfits_->At(row);
  if (misfit.is_null()) return values_->At(row);
  ByteReader in(misfit.bytes());
  return ReadDatum(in);
}

}  // namespace colonnade::tablespace
