#pragma once

#include "net/http.h"

namespace colonnade::hbase {

class Client;

// Answers one request as HBase's REST gateway does, in JSON or with a cell's raw bytes.
void AnswerRest(Client& client, net::HttpExchange& exchange);

}  // namespace colonnade::hbase
