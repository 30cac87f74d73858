#pragma once

#include <optional>
#include <string>

#include "base/access.h"
#include "net/http.h"
#include "service/held.h"

namespace colonnade {

class Gate;

// The browsers that have logged in, each known by a cookie. A log-in ends when its user's password
// changes, when it has been unused for a day, and when the server stops. Thread-safe.
//
// The caller must first have refused other sites.
class BrowserLogins {
 public:
  struct Welcome {
    Access access;
    net::HttpHeaders cookie;
  };

  explicit BrowserLogins(Gate& gate);

  // Throws kDenied.
  Welcome LogIn(net::HttpExchange& request, const net::Credentials& credentials);
  // The present rights of the user whose cookie the request has.
  std::optional<Access> Resume(net::HttpExchange& request);
  // Returns the headers that delete the cookie.
  net::HttpHeaders LogOut(const net::HttpExchange& request);

 private:
  struct Login;

  Gate& gate_;
  Held<Login> logins_;
};

}  // namespace colonnade
