#include "tablespace/format/column_reader.h"

namespace colonnade::tablespace {

BlockValues::BlockValues(const Segment& segment, size_t column)
    : column_(&segment.column(column)),
      header_(
          reinterpret_cast<const segment_format::ColumnHeader*>(
              segment.bytes().data() + segment.bytes().size() - sizeof(segment_format::Trailer)) -
          segment.column_count() + column),
      block_(reinterpret_cast<const segment_format::Block*>(segment.bytes().data() +
                                                            header_->blocks.offset)),
      codes_(nullptr, 0),
      plain_(has_codes() ? PlainBlock(header_->dictionary,
                                      segment.bytes().data() + header_->dictionary.region.offset,
                                      header_->distinct)
                         : column_->plain_block(0)) {
  // These check the block and the dictionary.
  column_->plain_block(0);
  column_->HasDictionaryOf(*column_);
  nulls_ = segment.bytes().data() + block_->region.offset;
  codes_ = {nulls_, block_->width};
}

ColumnReader::ColumnReader(const Segment& segment, size_t column, std::optional<size_t> misfits)
    : values_(std::in_place, segment, column) {
  if (misfits) misfits_.emplace(segment, *misfits);
}

Datum ColumnReader::MixedAt(size_t row) const {
  const Datum misfit = misfits_->At(row);
  if (misfit.is_null()) return values_->At(row);
  ByteReader in(misfit.bytes());
  return ReadDatum(in);
}

}  // namespace colonnade::tablespace
