// Times puts and gets on a cluster, through Colonnade's API or with MongoDB's driver alone.
//
// Usage: cluster_driver colonnade|driver URL. Each request and each reply is one line of JSON.
//
//   action   with             reply
//   put      rows, threads    seconds: writes whole rows, one request each
//   update   rows, threads    seconds: changes one cell of each
//   get      rows, threads    seconds, and as rows a digest of the values
//
// `rows` is a list of numbers.

#include <fmt/format.h>

#include <array>
#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "base/checksum.h"
#include "base/thread_pool.h"
#include "colonnade/database.h"
#include "mongo/link.h"
#include "serving.h"

namespace colonnade::bench {
namespace {

using nlohmann::json;

constexpr std::array kCells = {"c0", "c1", "c2", "c3", "c4", "c5", "c6", "c7"};

class Rows {
 public:
  virtual ~Rows() = default;

  virtual void Put(const std::string& key, const std::string& value) = 0;
  virtual void Update(const std::string& key, const std::string& value) = 0;
  // The values, joined.
  virtual std::string Get(const std::string& key) = 0;
};

class ColonnadeRows final : public Rows {
 public:
  explicit ColonnadeRows(const std::string& url)
      : table_(Database::Open(url)->CreateTable("rows", {{{"f"}}})) {}

  void Put(const std::string& key, const std::string& value) override {
    RowMutation row{key};
    for (const char* cell : kCells) row.Put("f", cell, value);
    table_->Apply(row);
  }
  void Update(const std::string& key, const std::string& value) override {
    table_->Put(key, "f", kCells.front(), value);
  }
  std::string Get(const std::string& key) override {
    std::string values;
    for (const Cell& cell : table_->Get(key).cells) values += cell.value;
    return values;
  }

 private:
  const std::shared_ptr<Table> table_;
};

// One document a row, with majority writes and reads as Colonnade's are. Link only lends the
// driver's connections.
class DriverRows final : public Rows {
 public:
  explicit DriverRows(const std::string& url) : link_(url + "?readConcernLevel=majority") {
    link_.RunAsAdmin({{"shardCollection", link_.database() + ".rows"}, {"key", One("_id", 1)}});
  }

  void Put(const std::string& key, const std::string& value) override {
    Bson document;
    for (const char* cell : kCells) document.Add(cell, value);
    Change(mongoc_collection_replace_one, key, document);
  }
  void Update(const std::string& key, const std::string& value) override {
    Change(mongoc_collection_update_one, key, One("$set", One(kCells.front(), value)));
  }
  std::string Get(const std::string& key) override {
    const mongo::Link::Client client(link_);
    const mongo::Owned<mongoc_cursor_t, mongoc_cursor_destroy> found(
        mongoc_collection_find_with_opts(client.Collection("rows").get(), One("_id", key).get(),
                                         only_one_.get(), nullptr));
    std::string values;
    const bson_t* document = nullptr;
    if (!mongoc_cursor_next(found.get(), &document)) return values;
    for (const char* cell : kCells) values += mongo::Value(*document)[cell].Bytes();
    return values;
  }

 private:
  using Bson = mongo::Bson;
  static Bson One(const char* name, mongo::Value value) { return mongo::One(name, value); }

  void Change(const auto& call, const std::string& key, const Bson& change) const {
    const mongo::Link::Client client(link_);
    mongo::Reply reply;
    reply.Checked(call(client.Collection("rows").get(), One("_id", key).get(), change.get(),
                       upsert_.get(), &reply.document, &reply.error));
  }

  const mongo::Link link_;
  const Bson upsert_ = One("upsert", true);
  const Bson only_one_ = {{"limit", 1}, {"singleBatch", true}};
};

struct Driver {
  json Answer(const json& request) {
    const std::string action = request.at("action");
    const std::vector<size_t> numbers = request.at("rows");
    ++rounds;
    ThreadPool pool(request.at("threads"));
    std::atomic<uint64_t> digest = 0;
    const double seconds = SecondsOf([&] {
      pool.ForEach(numbers.size(), [&](size_t i, size_t /*worker*/) {
        const size_t row = numbers[i];
        const std::string key = fmt::format("user{:016x}", Checksum(std::to_string(row)));
        const std::string value = fmt::format("{:08}{:08}", row, rounds);
        if (action == "get") {
          digest += Checksum(rows->Get(key));
        } else {
          action == "put" ? rows->Put(key, value) : rows->Update(key, value);
        }
      });
    });
    return {{"seconds", seconds}, {"rows", {{std::to_string(digest)}}}};
  }

  std::unique_ptr<Rows> rows;
  size_t rounds = 0;
};

}  // namespace
}  // namespace colonnade::bench

int main(int argc, char** argv) {
  using namespace colonnade::bench;
  if (argc != 3) {
    std::cerr << "Usage: cluster_driver colonnade|driver URL\n";
    return 2;
  }
  return colonnade::Serve([&] {
    if (std::string_view(argv[1]) == "driver") return Driver{std::make_unique<DriverRows>(argv[2])};
    return Driver{std::make_unique<ColonnadeRows>(argv[2])};
  });
}
