// Times reads and writes by key on one engine, inside this process. Each request and each reply is
// one line of JSON. A reply has seconds, and as rows a digest of what was read.
//
//   action    with
//   open      engine, folder, threads, store_bytes, compact; the table's rows, cells, value_bytes
//   close
//   put       batch: writes every row, in random order, in synced batches
//   update    count, batch, zipfian: replaces one cell in each of some rows, unsynced
//   get       count, zipfian
//   scan      count, length: from random rows, or from the start if there is only one scan
//   make_log  file, lines
//   sqlite    file, database, threads
//
// Each request that writes or reads draws from one seeded sequence, so engines that are asked the
// same must answer the same.

#include <absl/random/zipf_distribution.h>

#include <algorithm>
#include <random>
#include <vector>

#include "access_log.h"
#include "base/error.h"
#include "engine.h"
#include "serving.h"

namespace colonnade::bench {
namespace {

using nlohmann::json;

class Driver {
 public:
  json Answer(const json& request) {
    Digest digest;
    return TimedReply(Prepare(request.at("action"), request, digest), digest);
  }

 private:
  // Makes the keys and values, which is not timed.
  std::function<void()> Prepare(const std::string& action, const json& request, Digest& digest) {
    if (action == "open") return [&] { Open(request); };
    if (action == "close") return [&] { engine_.reset(); };
    if (action == "make_log")
      return [&] { WriteAccessLog(request.at("file"), request.at("lines")); };
    if (action == "sqlite") {
      return [&] {
        ImportIntoSqlite(request.at("file"), request.at("database"), request.at("threads"));
      };
    }
    ChooseKeys(request);
    if (action == "put" || action == "update") {
      MakeRows(action == "put");
      return [this, whole = action == "put", batch = request.at("batch").get<size_t>()] {
        for (size_t i = 0; i < texts_.size(); i += batch) {
          const auto rows = std::span(texts_).subspan(i, std::min(batch, texts_.size() - i));
          whole ? engine_->Put(rows, Durability::kSynced)
                : engine_->Update(rows, Durability::kRelaxed);
        }
      };
    }
    if (action == "get") {
      return [&] {
        for (const std::string& key : keys_) engine_->Get(key, digest);
      };
    }
    if (action != "scan") Fail(ErrorCode::kInvalid, "Cannot {}", action);
    if (keys_.size() == 1) keys_.front().clear();
    return [&, length = request.at("length").get<size_t>()] {
      for (const std::string& key : keys_) engine_->Scan(key, length, digest);
    };
  }

  void Open(const json& request) {
    const EngineOptions options = {request.at("folder"), request.at("threads"),
                                   request.at("store_bytes"), request.at("compact")};
    const std::string name = request.at("engine");
    engine_ = (name == "per-cell"  ? OpenRocksPerCell
               : name == "per-row" ? OpenRocksPerRow
                                   : OpenColonnade)(options);
    rows_ = request.at("rows");
    value_bytes_ = request.at("value_bytes");
    qualifiers_.resize(request.at("cells"));
    for (size_t i = 0; i < qualifiers_.size(); ++i) qualifiers_[i] = fmt::format("field{}", i);
    letters_.resize(size_t{1} << 20);
    for (char& letter : letters_) letter = static_cast<char>('a' + random_() % 26);
  }

  // With no count, every row. Keys are scrambled, so neighbouring numbers lie far apart.
  void ChooseKeys(const json& request) {
    absl::zipf_distribution<uint64_t> zipf(rows_ - 1, 1.01);
    const bool zipfian = request.value("zipfian", false);
    const bool all = !request.contains("count");
    keys_.resize(request.value("count", rows_));
    for (size_t i = 0; i < keys_.size(); ++i) {
      const uint64_t row = all ? i : zipfian ? zipf(random_) : random_() % rows_;
      keys_[i] = fmt::format("{:0{}x}", row * 0x9e37'79b9'7f4a'7c15, kKeyBytes);
    }
  }

  void MakeRows(bool whole) {
    const size_t width = whole ? qualifiers_.size() : 1;
    cells_.resize(keys_.size() * width);
    for (size_t i = 0; i < cells_.size(); ++i) {
      cells_[i] = {qualifiers_[(whole ? i : random_()) % qualifiers_.size()],
                   {&letters_[random_() % (letters_.size() - value_bytes_)], value_bytes_}};
    }
    texts_.resize(keys_.size());
    for (size_t i = 0; i < keys_.size(); ++i) {
      texts_[i] = {keys_[i], std::span(cells_).subspan(i * width, width)};
    }
  }

  std::mt19937_64 random_{1};  // NOLINT(cert-msc51-cpp,bugprone-random-generator-seed)
  std::unique_ptr<Engine> engine_;
  size_t rows_ = 0;
  size_t value_bytes_ = 0;
  std::vector<std::string> qualifiers_;
  std::string letters_;  // Values are pieces of this.
  std::vector<std::string> keys_;
  std::vector<CellText> cells_;
  std::vector<RowText> texts_;
};

}  // namespace
}  // namespace colonnade::bench

int main() {
  return colonnade::Serve([] { return colonnade::bench::Driver(); });
}
