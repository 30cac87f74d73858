#include "mongo/transaction.h"

#include <thread>

namespace colonnade::mongo {
namespace {

// With one more item, of the greatest size, a command is still under MongoDB's 16 MiB.
constexpr size_t kFullCommandBytes = size_t{6} << 20;
constexpr size_t kMaxItemsInCommand = 10'000;
constexpr std::chrono::milliseconds kPauseAfterConflict(1);

}  // namespace

Transaction::Transaction(const Link& link) : link_(link), client_(link) {
  const Owned<mongoc_session_opt_t, mongoc_session_opts_destroy> options(mongoc_session_opts_new());
  mongoc_session_opts_set_causal_consistency(options.get(), false);
  bson_error_t error{};
  session_.reset(mongoc_client_start_session(client_.get(), options.get(), &error));
  if (!session_) throw ServerError::Of(error);
}

bool Transaction::Run(const std::function<bool(Transaction&)>& work) {
  work_ = &work;
  Reply reply;
  if (mongoc_client_session_with_transaction(session_.get(), Attempt, nullptr, this,
                                             &reply.document, &reply.error)) {
    return !declined_;
  }
  if (failure_) std::rethrow_exception(failure_);
  FailInDoubt(ServerError::Of(reply.error, reply.document));
}

// The driver tries again if the reply is labelled as a passing failure.
bool Transaction::Attempt(mongoc_client_session_t* session, void* self, bson_t** reply,
                          bson_error_t* /*error*/) {
  Transaction& transaction = *static_cast<Transaction*>(self);
  if (std::exchange(transaction.failure_, nullptr))
    std::this_thread::sleep_for(kPauseAfterConflict);
  transaction.failed_reply_ = Bson();
  try {
    transaction.declined_ = !(*transaction.work_)(transaction);
    if (transaction.declined_) mongoc_client_session_abort_transaction(session, nullptr);
    return true;
  } catch (...) {
    transaction.failure_ = std::current_exception();
    *reply = bson_copy(transaction.failed_reply_.get());
    return false;
  }
}

Bson Transaction::Command(const Bson& command) {
  const Bson options;
  Reply reply;
  const bool succeeded =
      mongoc_client_session_append(session_.get(), options.get(), &reply.error) &&
      mongoc_client_command_with_opts(client_.get(), link_.database().c_str(), command.get(),
                                      nullptr, options.get(), &reply.document, &reply.error);
  if (!succeeded) failed_reply_ = Bson::CopyOf(reply.document);
  return Bson::CopyOf(reply.Checked(succeeded));
}

int64_t Transaction::WriteAll(const char* verb, const char* collection, const char* field,
                              std::span<const Value> items) {
  int64_t matched = 0;
  Bson lot = Bson::List();
  for (const Value& item : items) {
    lot.Push(item);
    if (&item == &items.back() || lot.bytes() > kFullCommandBytes ||
        lot.pushed() == kMaxItemsInCommand) {
      matched += Command({{verb, collection}, {field, lot}})["n"].Number();
      lot = Bson::List();
    }
  }
  return matched;
}

}  // namespace colonnade::mongo
