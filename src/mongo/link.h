#pragma once

#include <mongoc/mongoc.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "colonnade/error.h"
#include "mongo/bson.h"

namespace colonnade::mongo {

// Longer than an election takes.
inline constexpr std::chrono::seconds kPatience(60);

// Owns one of the driver's objects.
template <typename T, void (*destroy)(T*)>
struct DestroyWith {
  void operator()(T* object) const { destroy(object); }
};
template <typename T, void (*destroy)(T*)>
using Owned = std::unique_ptr<T, DestroyWith<T, destroy>>;

// The code is MongoDB's, or 0 if no server answered.
class ServerError : public Error {
 public:
  static constexpr int64_t kDuplicateKey = 11000;

  ServerError(int64_t server_code, std::string_view message);
  static ServerError Of(const bson_error_t& error, Value reply = {});

  int64_t server_code() const { return server_code_; }
  // Whether the same request may well succeed soon.
  bool is_passing() const;

 private:
  int64_t server_code_;
};

// Room for the driver's reply to one call.
class Reply {
 public:
  Reply() = default;
  ~Reply() { bson_destroy(&document); }
  Reply(const Reply&) = delete;
  Reply& operator=(const Reply&) = delete;

  // Given what the call returned. Throws ServerError, also for a write that failed within it.
  Value Checked(bool succeeded) const;

  bson_t document = BSON_INITIALIZER;
  bson_error_t error{};
};

class Transaction;

// The connections to one database. Every write is acknowledged by a majority. Thread-safe.
class Link {
 public:
  // One thread's use of a connection.
  class Client {
   public:
    explicit Client(const Link& link);
    ~Client();
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;

    mongoc_client_t* get() const { return client_; }
    Owned<mongoc_collection_t, mongoc_collection_destroy> Collection(const char* name) const;

   private:
    const Link& link_;
    mongoc_client_t* const client_;
  };

  // Connects to nothing yet. Throws kInvalid, and never quotes the URL.
  explicit Link(const std::string& url);

  const std::string& database() const { return database_; }
  // By which MongoDB lists what this link does. No other has it.
  const std::string& app_name() const { return app_name_; }

  // From now on, a command is sent again for kPatience while its failure is a passing one. So all
  // that follow, except Transact, are for requests that may be repeated.
  void set_patient(bool patient) { patient_ = patient; }

  Bson Run(const Bson& command) const { return Run(database_.c_str(), command); }
  Bson RunAsAdmin(const Bson& command) const { return Run("admin", command); }
  Bson Change(Bson command) const;

  // The first batch of a `find` or an `aggregate`.
  static std::vector<Value> Found(const Bson& reply);
  // As many as fit in one reply, with the latest writes. `fields` is a projection.
  Bson Find(const char* collection, Value filter, Value fields = Bson()) const;
  void Upsert(const char* collection, Value document) const;
  // Returns the document as `update` left it. Returns nothing if none matched `filter` and none
  // could be made.
  enum class IfAbsent : uint8_t { kNothing, kInsert };
  std::optional<Bson> Modify(const char* collection, Value filter, Value update,
                             IfAbsent if_absent = IfAbsent::kNothing) const;
  void ModifyAll(const char* collection, Value filter, Value update) const;
  void DeleteAll(const char* collection, Value filter) const;

  // Commits what `work` does, unless it returns false. After a conflict, it is called again.
  bool Transact(const std::function<bool(Transaction&)>& work) const;
  // Those that a dead process left open would hold their locks for a minute.
  void AbortTransactionsOf(std::string_view app_name) const;

 private:
  Bson Run(const char* database, const Bson& command) const;

  std::string database_;
  std::string app_name_;
  Owned<mongoc_client_pool_t, mongoc_client_pool_destroy> pool_;
  std::atomic<bool> patient_ = false;
};

Bson Majority();

// For a write that may or may not have been made.
[[noreturn]] void FailInDoubt(const ServerError& error);

}  // namespace colonnade::mongo
