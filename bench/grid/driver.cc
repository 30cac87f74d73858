// Times the grid's requests by key, on Colonnade's public API or on SQLite. Each request and each
// reply is one line of JSON. A reply has seconds, and as rows a digest of what was read.
//
//   action       with
//   open         folder, threads, columns
//   open_sqlite  file, settings, columns
//   load_sqlite  file, csv
//   put          batches, each of records
//   delete       keys
//   get          keys
//   scan         end, k

#include <functional>

#include "base/error.h"
#include "row_store.h"
#include "serving.h"

namespace colonnade::bench {
namespace {

using nlohmann::json;

class Driver {
 public:
  json Answer(const json& request) {
    ValueDigest digest;
    return TimedReply(Prepare(request.at("action"), request, digest), digest);
  }

 private:
  // Reads the request, which is not timed.
  std::function<void()> Prepare(const std::string& action, const json& request,
                                ValueDigest& digest) {
    if (action == "open") {
      return [&] {
        store_ = OpenWideRows(request.at("folder"), request.at("threads"), request.at("columns"));
      };
    }
    if (action == "open_sqlite") {
      return [&] {
        store_ = OpenSqliteRows(request.at("file"), request.at("settings"),
                                request.at("columns").size());
      };
    }
    if (action == "load_sqlite") {
      return [&] { LoadSqliteRows(request.at("file"), request.at("csv")); };
    }
    if (action == "scan") return [&] { store_->Scan(request.at("end"), request.at("k"), digest); };
    if (action == "put") {
      return [this, batches = request.at("batches").get<std::vector<std::vector<Record>>>()] {
        for (const std::vector<Record>& batch : batches) store_->Put(batch);
      };
    }
    std::vector<std::string> keys = request.at("keys");
    if (action == "delete") return [this, keys = std::move(keys)] { store_->Delete(keys); };
    if (action != "get") Fail(ErrorCode::kInvalid, "Cannot {}", action);
    return [this, &digest, keys = std::move(keys)] {
      for (const std::string& key : keys) store_->Get(key, digest);
    };
  }

  std::unique_ptr<RowStore> store_;
};

}  // namespace
}  // namespace colonnade::bench

int main() {
  return colonnade::Serve([] { return colonnade::bench::Driver(); });
}
