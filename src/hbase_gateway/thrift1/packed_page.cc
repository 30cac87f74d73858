#include "hbase_gateway/thrift1/packed_page.h"

#include "base/coding.h"
#include "thrift1_wire/hbase1_types.h"

namespace colonnade::hbase {

void PackedPage::Add(const Cell& cell) {
  if (cell.starts_row) {
    AppendSized(bytes_, cell.row);
    cell_counts_.push_back(0);
  }
  ++cell_counts_.back();
  for (const std::string_view part : {cell.family, cell.qualifier, cell.value}) {
    AppendSized(bytes_, part);
  }
  AppendRaw(bytes_, cell.timestamp);
}

void PackedPage::Write(apache::thrift::protocol::TProtocol& out, bool sorted) const {
  namespace wire = apache::thrift::protocol;
  ByteReader in(bytes_);
  std::string key;
  thrift1::NamedCell named;
  out.writeStructBegin("result");
  out.writeFieldBegin("success", wire::T_LIST, 0);
  out.writeListBegin(wire::T_STRUCT, cell_counts_.size());
  for (const uint32_t cells : cell_counts_) {
    out.writeStructBegin("RowResult");
    out.writeFieldBegin("key", wire::T_STRING, 1);
    out.writeBinary(key.assign(in.Sized()));
    out.writeFieldEnd();
    out.writeFieldBegin("cells", sorted ? wire::T_LIST : wire::T_MAP, sorted ? 3 : 2);
    sorted ? out.writeListBegin(wire::T_STRUCT, cells)
           : out.writeMapBegin(wire::T_STRING, wire::T_STRUCT, cells);
    for (uint32_t i = 0; i < cells; ++i) {
      named.column.assign(in.Sized()).push_back(':');
      named.column.append(in.Sized());
      named.cell.value = in.Sized();
      named.cell.timestamp = in.Raw<int64_t>();
      if (sorted) {
        named.write(&out);
      } else {
        out.writeBinary(named.column);
        named.cell.write(&out);
      }
    }
    sorted ? out.writeListEnd() : out.writeMapEnd();
    out.writeFieldEnd();
    out.writeFieldStop();
    out.writeStructEnd();
  }
  out.writeListEnd();
  out.writeFieldEnd();
  out.writeFieldStop();
  out.writeStructEnd();
}

}  // namespace colonnade::hbase
