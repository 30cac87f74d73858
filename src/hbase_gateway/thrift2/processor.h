#pragma once

#include <memory>

namespace apache::thrift {
class TProcessor;
}  // namespace apache::thrift

namespace colonnade::hbase {

class Client;

// Answers the calls of hbase2.thrift for one connection. `client` must outlive it.
std::shared_ptr<apache::thrift::TProcessor> MakeThrift2Processor(Client& client);

}  // namespace colonnade::hbase
