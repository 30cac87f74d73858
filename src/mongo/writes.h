#pragma once

#include <span>
#include <string_view>

#include "mongo/entries.h"
#include "mongo/transaction.h"
#include "store/write_batch.h"

namespace colonnade::mongo {

// As Store::Write, for a batch that writes something. One put takes one round trip, with its
// conditions and its change. Anything else is a transaction. The driver sends either again under
// the same number, so that it is never made twice.
// `more` adds to the transaction.
bool ApplyBatch(const Entries& entries, const WriteBatch& batch,
                const std::function<void(Transaction&)>& more = nullptr);

// As Amender::Amend, in one round trip that is likewise never made twice.
bool AmendEntry(const Entries& entries, SpaceId space, std::string_view key,
                std::string_view amendment, int64_t time, SpaceId log);

// Steps of a transaction. Only the first fails if a document exists.
void InsertEntries(Transaction& transaction, std::span<const Value> documents);
void PutEntries(Transaction& transaction, std::span<const Value> documents);
void DeleteEntries(Transaction& transaction, std::span<const Value> ids);

}  // namespace colonnade::mongo
