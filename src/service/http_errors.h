#pragma once

#include <string>
#include <string_view>

#include "colonnade/error.h"
#include "net/http.h"

namespace colonnade {

inline constexpr std::string_view kJsonType = "application/json";

// `{"code": ..., "message": ...}`, with `line` and `column` if it has a place in a script.
std::string ErrorJson(const Error& error);

// Under /api/ the body is `{"error": ErrorJson}`, and elsewhere the message.
void RespondWithError(net::HttpExchange& request, int status, const Error& error,
                      const net::HttpHeaders& headers = {});

}  // namespace colonnade
