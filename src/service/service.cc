#include "service/service.h"

#include "service/gate.h"

namespace colonnade {

const std::filesystem::path& Service::folder() const { return gate_.folder(); }

Access Service::LogIn(const net::Connection& from,
                      const std::optional<net::Credentials>& credentials) {
  return gate_.LogIn(from, credentials);
}

Access Service::AdmitByAddress(const net::Connection& from) { return gate_.AdmitByAddress(from); }

Access Service::LogIn(net::HttpExchange& request) { return gate_.LogIn(request); }

Access Service::AdmitByAddress(net::HttpExchange& request) { return gate_.AdmitByAddress(request); }

}  // namespace colonnade
