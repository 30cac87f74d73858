#include "hbase_gateway/gateway.h"

#include "hbase_gateway/core/client.h"
#include "hbase_gateway/rest/routes.h"
#include "hbase_gateway/thrift1/processor.h"
#include "hbase_gateway/thrift2/processor.h"
#include "thrift_io/serve.h"

namespace colonnade {
namespace {

void ServeThrift(net::Connection& connection, hbase::Client& client,
                 apache::thrift::TProcessor& processor) {
  Service& service = client.service();
  const size_t message_bytes = service.limits().message_bytes;
  if (!thrift_io::StartsWithHttp(connection)) {
    client.ActAs(service.AdmitByAddress(connection));
    thrift_io::ServeStream(connection, processor, message_bytes);
    return;
  }
  net::ServeHttp(connection, [&](net::HttpExchange& exchange) {
    client.ActAs(exchange.BasicCredentials() ? service.LogIn(exchange)
                                             : service.AdmitByAddress(exchange));
    thrift_io::ServeExchange(exchange, processor, message_bytes);
  });
}

}  // namespace

HbaseGateway::HbaseGateway(Service& service, Durability durability)
    : shared_(std::make_unique<hbase::Shared>(service, durability)) {
  service.metrics().AddGauge("scanners", "Open scanners of HBase's clients.",
                             [this] { return static_cast<double>(shared_->scanners.count()); });
}

HbaseGateway::~HbaseGateway() = default;

void HbaseGateway::ServeThrift1(net::Connection& connection) {
  hbase::Client client(*shared_, "thrift");
  ServeThrift(connection, client, *hbase::MakeThrift1Processor(client));
}

void HbaseGateway::ServeThrift2(net::Connection& connection) {
  hbase::Client client(*shared_, "thrift2");
  ServeThrift(connection, client, *hbase::MakeThrift2Processor(client));
}

void HbaseGateway::ServeRest(net::Connection& connection) {
  hbase::Client client(*shared_, "rest");
  net::ServeHttp(connection, [&](net::HttpExchange& exchange) {
    client.ActAs(client.service().LogIn(exchange));
    hbase::AnswerRest(client, exchange);
  });
}

}  // namespace colonnade
