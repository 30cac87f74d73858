#include "remote/wire/cells.h"

#include <array>

namespace colonnade::remote {
namespace {

// The bits of a cell's first byte. All but the first say which fields follow.
constexpr uint8_t kStartsRow = 1;
constexpr uint8_t kHasRow = 2;
constexpr uint8_t kHasFamily = 4;
constexpr uint8_t kHasTimestamp = 8;
constexpr uint8_t kHasOrigin = 16;

}  // namespace

void Codec<CellMutation>::Put(std::string& out, const CellMutation& cell) {
  Encode(out, cell.op);
  for (const std::string* text : {&cell.family, &cell.qualifier, &cell.value}) Encode(out, *text);
  const bool has_numbers = cell.timestamp != kNow || cell.ttl_millis != 0 || cell.amount != 0;
  Encode(out, has_numbers);
  if (has_numbers) AppendRaw(out, std::array{cell.timestamp, cell.ttl_millis, cell.amount});
}

CellMutation Codec<CellMutation>::Get(Decoder& in) {
  CellMutation cell{in.Get<Op>(), in.Get<std::string>(), in.Get<std::string>(),
                    in.Get<std::string>()};
  if (in.Get<bool>()) {
    for (int64_t* number : {&cell.timestamp, &cell.ttl_millis, &cell.amount}) {
      *number = in.Get<int64_t>();
    }
  }
  return cell;
}

void Codec<Row>::Put(std::string& out, const Row& row) {
  AppendVarint(out, row.cells.size());
  CellEncoder encoder(out);
  for (const Cell& cell : row.cells) encoder.Add(cell);
}

Row Codec<Row>::Get(Decoder& in) {
  const size_t count = in.Count();
  Row row{.storage = in.owner()};
  row.cells.reserve(count);
  for (Cell cell; row.cells.size() < count; row.cells.push_back(cell)) DecodeCell(in, cell);
  return row;
}

void CellEncoder::Add(const Cell& cell) {
  const bool first = !std::exchange(started_, true);
  uint8_t flags = 0;
  if (cell.starts_row) flags |= kStartsRow;
  if (first || cell.starts_row) flags |= kHasRow;
  if (std::exchange(family_id_, cell.family_id) != cell.family_id || first) flags |= kHasFamily;
  if (std::exchange(timestamp_, cell.timestamp) != cell.timestamp || first) flags |= kHasTimestamp;
  if (cell.op != Op::kPut || cell.written_at != 0) flags |= kHasOrigin;

  out_.push_back(static_cast<char>(flags));
  if ((flags & kHasRow) != 0) AppendSized(out_, cell.row);
  if ((flags & kHasFamily) != 0) {
    AppendSized(out_, cell.family);
    AppendVarint(out_, cell.family_id);
  }
  if ((flags & kHasTimestamp) != 0) AppendRaw(out_, cell.timestamp);
  if ((flags & kHasOrigin) != 0) {
    Encode(out_, cell.op);
    AppendRaw(out_, cell.written_at);
  }
  AppendSized(out_, cell.qualifier);
  AppendSized(out_, cell.value);
}

void DecodeCell(ByteReader& in, Cell& cell) {
  const uint8_t flags = in.Byte();
  cell.starts_row = (flags & kStartsRow) != 0;
  if ((flags & kHasRow) != 0) cell.row = in.Sized();
  if ((flags & kHasFamily) != 0) {
    cell.family = in.Sized();
    cell.family_id = static_cast<uint32_t>(in.Varint());
  }
  if ((flags & kHasTimestamp) != 0) cell.timestamp = in.Raw<int64_t>();
  cell.op = Op::kPut;
  cell.written_at = 0;
  if ((flags & kHasOrigin) != 0) {
    cell.op = static_cast<Op>(in.Byte());
    if (cell.op > Op::kPut) FailMalformed();
    cell.written_at = in.Raw<int64_t>();
  }
  cell.qualifier = in.Sized();
  cell.value = in.Sized();
}

}  // namespace colonnade::remote
