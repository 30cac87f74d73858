#include "thrift_io/protocol.h"

#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/protocol/TCompactProtocol.h>

#include <utility>

namespace colonnade::thrift_io {
namespace {

namespace wire = apache::thrift::protocol;

// Generated code sizes a list before it reads an element, and libthrift takes a struct to need no
// bytes. Here a size is believed only once a byte has arrived for each element.
template <typename Base>
class BoundedProtocol final : public Base {
 public:
  BoundedProtocol(std::shared_ptr<Transport> transport, CallHeader* header)
      : Base(std::move(transport)), header_(header) {}

  uint32_t readMessageBegin_virt(std::string& name, wire::TMessageType& type,
                                 int32_t& sequence) override {
    this->trans_->BeginMessage();
    const uint32_t bytes = Base::readMessageBegin(name, type, sequence);
    if (header_ != nullptr) {
      header_->method = name;
      header_->sequence = sequence;
    }
    return bytes;
  }

  void checkReadBytesAvailable(wire::TSet& set) override { AwaitElements(set.size_); }
  void checkReadBytesAvailable(wire::TList& list) override { AwaitElements(list.size_); }
  void checkReadBytesAvailable(wire::TMap& map) override { AwaitElements(map.size_); }

 private:
  void AwaitElements(size_t count) {
    this->trans_->CountElements(count);
    this->trans_->checkReadBytesAvailable(count);
  }

  CallHeader* const header_;
};

}  // namespace

std::shared_ptr<wire::TProtocol> MakeProtocol(std::shared_ptr<Transport> transport,
                                              Encoding encoding, CallHeader* header) {
  if (encoding == Encoding::kCompact) {
    return std::make_shared<BoundedProtocol<wire::TCompactProtocolT<Transport>>>(
        std::move(transport), header);
  }
  return std::make_shared<BoundedProtocol<wire::TBinaryProtocolT<Transport>>>(std::move(transport),
                                                                              header);
}

}  // namespace colonnade::thrift_io
