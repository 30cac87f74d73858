#pragma once

#include <exception>
#include <functional>
#include <span>

#include "mongo/link.h"

namespace colonnade::mongo {

// See Link::Transact. It reads the latest state, and conflicts only over what it writes.
class Transaction {
 public:
  explicit Transaction(const Link& link);

  bool Run(const std::function<bool(Transaction&)>& work);

  Bson Command(const Bson& command);
  // Sends a list of any length, as `{verb: collection, field: [...]}`. Returns how many documents
  // that matched.
  int64_t WriteAll(const char* verb, const char* collection, const char* field,
                   std::span<const Value> items);

 private:
  static bool Attempt(mongoc_client_session_t* session, void* self, bson_t** reply,
                      bson_error_t* error);

  const Link& link_;
  const Link::Client client_;
  Owned<mongoc_client_session_t, mongoc_client_session_destroy> session_;
  const std::function<bool(Transaction&)>* work_ = nullptr;
  // Of the latest attempt.
  bool declined_ = false;
  std::exception_ptr failure_;
  Bson failed_reply_;
};

}  // namespace colonnade::mongo
