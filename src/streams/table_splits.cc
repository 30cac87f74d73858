// A split is the hexadecimal form of: a signature of the rest, the deadline in milliseconds, and
// then, each with its size, the table's version, the snapshot's ticket and the two bounds.

#include "streams/table_splits.h"

#include <absl/strings/escaping.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>

#include <algorithm>
#include <utility>

#include "base/coding.h"
#include "store/peers.h"
#include "store/snapshot_loans.h"
#include "streams/past_rows.h"
#include "tables/wide/wide_name.h"

namespace colonnade {
namespace {

constexpr size_t kSignatureBytes = 32;

// The request rides in the listing's deleter, where no stored table can have one.
struct ListingOwner {
  void operator()(const SqlTable* listing) const { std::default_delete<const SqlTable>()(listing); }

  SplitRequest request;
};

SnapshotLender& LenderOf(Store& store) {
  if (auto* lender = dynamic_cast<SnapshotLender*>(&store)) return *lender;
  Fail(ErrorCode::kUnsupported, "This store lends no snapshots");
}

// A cluster's ticket is only a time, and a reader must not be able to choose another. Elsewhere it
// cannot be guessed.
std::string SignatureOf(std::string_view body, const Store& store) {
  const std::string key = "split" + (store.peers() != nullptr ? store.peers()->secret() : "");
  std::string signature(kSignatureBytes, '\0');
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
           reinterpret_cast<const unsigned char*>(body.data()), body.size(),
           reinterpret_cast<unsigned char*>(signature.data()), nullptr) == nullptr) {
    Fail(ErrorCode::kIo, "OpenSSL could not sign a split");
  }
  return signature;
}

std::string SignedBodyOf(std::string_view split, const Store& store) {
  std::string bytes;
  if (absl::HexStringToBytes(split, &bytes) && bytes.size() > kSignatureBytes) {
    std::string body = bytes.substr(kSignatureBytes);
    if (CRYPTO_memcmp(SignatureOf(body, store).data(), bytes.data(), kSignatureBytes) == 0) {
      return body;
    }
  }
  Fail(ErrorCode::kInvalid, "{} is not a split of this database. Take one from splits('table', n)",
       kSplitSetting);
}

// Truncating or restoring gives a table new spaces, which an older snapshot would see as empty.
std::string VersionOf(const SqlTable& table, const WideTable& wide) {
  std::string version;
  AppendVarint(version, table.id);
  AppendVarint(version, table.revision);
  AppendVarint(version, wide.schema().dictionary_space);
  return version;
}

uint64_t MillisOf(SnapshotLender::Deadline time) {
  return std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch()).count();
}

std::vector<std::string> CutSplits(const SplitRequest& request, Warehouse& warehouse) {
  if (!request.table->mapping) return {""};
  const auto wide = OpenWideTable(warehouse, request.table->mapping->wide_table);
  std::vector<std::string> ends;
  if (request.count > 1) ends = wide->SplitKeys(request.count);
  ends.emplace_back();

  const auto deadline = std::chrono::system_clock::now() + request.lifetime;
  std::string shared;
  AppendVarint(shared, MillisOf(deadline));
  AppendSized(shared, VersionOf(*request.table, *wide));
  AppendSized(shared, LenderOf(warehouse.store()).Lend(deadline));

  std::vector<std::string> splits;
  std::string_view begin;
  for (const std::string& end : ends) {
    std::string body = shared;
    AppendSized(body, std::exchange(begin, end));
    AppendSized(body, end);
    splits.push_back(absl::BytesToHexString(SignatureOf(body, warehouse.store()) + body));
  }
  return splits;
}

}  // namespace

std::shared_ptr<const SqlTable> SplitListing(SplitRequest request) {
  auto listing = std::make_unique<SqlTable>(
      SqlTable{.name = request.table->name, .columns = {{"split", TypeId::kString}}});
  return {listing.release(), ListingOwner{std::move(request)}};
}

const SplitRequest* RequestOf(const std::shared_ptr<const SqlTable>& table) {
  const auto* owner = std::get_deleter<ListingOwner>(table);
  return owner != nullptr ? &owner->request : nullptr;
}

StreamedTable ListSplits(const SplitRequest& request, Warehouse& warehouse) {
  const std::vector<std::string> splits = CutSplits(request, warehouse);
  VectorBuilder texts(TypeId::kString);
  for (const std::string& split : splits) texts.Append<std::string_view>(split);
  Batch rows{.rows = splits.size()};
  rows.columns.push_back(texts.Finish());
  return StreamedTable::Of(rows);
}

StreamedTable SplitRows(std::string_view split, const SqlTable& table, WideRead read,
                        Warehouse& warehouse) {
  const std::string body = SignedBodyOf(split, warehouse.store());
  ByteReader fields(body);
  const bool is_overdue = fields.Varint() < MillisOf(std::chrono::system_clock::now());
  if (table.mapping) read.table = OpenWideTable(warehouse, table.mapping->wide_table);
  if (!read.table || fields.Sized() != VersionOf(table, *read.table)) {
    Fail(ErrorCode::kConflict,
         "The split is not of table '{}', or that has been altered, truncated or replaced since",
         table.name.name);
  }
  if (!is_overdue) read.snapshot = LenderOf(warehouse.store()).Borrow(fields.Sized());
  if (!read.snapshot) {
    Fail(ErrorCode::kInvalid,
         "The split's snapshot has expired, or its server has restarted. Start the read again, "
         "with more seconds if it needs them");
  }
  KeyRange range;
  range.begin = fields.Sized();
  range.end = fields.Sized();
  return RowsWithin(read, table, range);
}

}  // namespace colonnade
