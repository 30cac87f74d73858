#pragma once

#include <string>
#include <vector>

#include "net/connection.h"
#include "net/http.h"

// The parts of the protocol target. Each conversation ends by returning, or with an Error or
// net::Disconnected.
namespace colonnade::fuzz {

// Low, so that inputs reach it.
inline constexpr size_t kMessageBytes = 2000;

void ConverseNatively(net::Connection& connection);
std::vector<std::string> NativeSeeds();

void ConverseInThrift(net::Connection& connection);
void AnswerInThrift(net::HttpExchange& exchange);
// Calls without frames.
std::vector<std::string> ThriftCalls();

}  // namespace colonnade::fuzz
