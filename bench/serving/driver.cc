// The timed parts of `./dev bench serving`. Each prints rows of figures with tabs between.
//
//   serving_driver PART FOLDER POPULAR_PAGES COUNT [SECONDS PORT]
//
// The folder has `input`, the tablespace `pagecounts`, and `sqlite`. COUNT is of threads, rounds or
// clients.

#include <fcntl.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <iostream>

#include "base/checksum.h"
#include "engines.h"
#include "http_load.h"
#include "net/descriptor.h"
#include "pagecounts.h"
#include "tablespace/format/folder.h"
#include "tablespace/query/json_rows.h"

namespace colonnade::tablespace {
namespace {

template <typename Work>
double MicrosOf(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

struct Timing {
  double micros = 0;     // For each query.
  uint64_t answers = 0;  // A checksum of them all.
};

// From the key and the text to JSON.
Timing TimeAsks(QueryTarget& target, std::span<const Ask> asks, bool bound) {
  std::vector<std::vector<Parameter>> parameters(asks.size());
  for (size_t i = 0; bound && i < asks.size(); ++i) {
    for (const Value& value : asks[i].values) parameters[i].push_back({.value = value});
  }
  Timing timing;
  std::string json;
  timing.micros = MicrosOf([&] {
    for (size_t i = 0; i < asks.size(); ++i) {
      json.clear();
      JsonRows rows(json);
      target.Run({bound ? asks[i].statement : asks[i].text, parameters[i],
                  target.map().ShardOf(asks[i].key)},
                 rows);
      rows.Finish();
      timing.answers += Checksum(json);
    }
  });
  timing.micros /= static_cast<double>(asks.size());
  return timing;
}

class Driver {
 public:
  Driver(const std::filesystem::path& folder, size_t popular_pages)
      : ours_(folder / "pagecounts"),
        theirs_(folder / "sqlite"),
        map_(ReadDescription(ours_).map),
        pages_(popular_pages) {}

  // Prints the shape, the engine, microseconds and the checksum, for each round.
  void Warm(size_t rounds) {
    constexpr size_t kAsksPerRound = 1000;
    const auto engines = OpenWarm();
    for (size_t shape = 0; shape < std::size(kShapeNames); ++shape) {
      for (size_t round = 0; round < rounds; ++round) {
        for (const bool bound : {false, true}) {
          std::vector<Ask> asks;
          while (asks.size() < kAsksPerRound) {
            asks.push_back(MakeAsk(static_cast<Shape>(shape),
                                   pages_.popular[random_() % pages_.popular.size()], random_));
          }
          for (const auto& [name, target] : engines) {
            const auto [micros, answers] = TimeAsks(*target, asks, bound);
            fmt::println("{}\t{}{}\t{}\t{}", kShapeNames[shape], name, bound ? "_bound" : "",
                         micros, answers);
          }
        }
      }
    }
  }

  // Prints the engine, microseconds to open, and then for each query microseconds and bytes read.
  void Cold(size_t rounds) {
    constexpr size_t kAsksPerPartition = 4;
    for (size_t round = 0; round < rounds; ++round) {
      const std::vector<Ask> asks =
          GroupAsks(pages_, kAsksPerPartition * map_.entries.size(), random_);
      for (const std::string_view name : {"colonnade", "sqlite", "sqlite_unmapped"}) {
        Evict(name == "colonnade" ? StoreFolder(ours_) : theirs_);
        std::unique_ptr<QueryTarget> target;
        const double opening = MicrosOf([&] {
          target = name == "colonnade" ? OpenColonnade(ours_)
                                       : OpenSqlite(theirs_, map_, name == "sqlite");
        });
        const size_t before = BytesRead();
        const auto [micros, answers] = TimeAsks(*target, asks, /*bound=*/false);
        fmt::println("{}\t{}\t{}\t{}\t{}", name, opening, micros,
                     (BytesRead() - before) / asks.size(), answers);
      }
    }
  }

  // Prints the engine, requests a second, and the median and 99th percentile, for each round.
  void Http(size_t clients, double seconds, uint16_t server_port) {
    constexpr size_t kRounds = 3;
    const auto engines = OpenWarm();
    const std::vector<Ask> asks = GroupAsks(pages_, 100'000, random_);
    Load load{asks, false, clients, seconds / kRounds};
    const auto print = [&](std::string_view name, std::vector<double> micros) {
      std::ranges::sort(micros);
      fmt::println("{}{}\t{}\t{}\t{}", name, load.bound ? "_bound" : "",
                   static_cast<double>(micros.size()) / load.seconds, micros.at(micros.size() / 2),
                   micros[micros.size() * 99 / 100]);
    };
    for (size_t round = 0; round < kRounds; ++round) {
      for (const bool bound : {false, true}) {
        load.bound = bound;
        for (const auto& [name, target] : engines) print(name, LoadTarget(load, *target));
        if (!bound) print("server", LoadPort(load, server_port));
      }
    }
  }

 private:
  static void Evict(const std::filesystem::path& store) {
    for (const auto& entry : std::filesystem::directory_iterator(store)) {
      const net::Descriptor file(::open(entry.path().c_str(), O_RDONLY));
      ::posix_fadvise(file.get(), 0, 0, POSIX_FADV_DONTNEED);
    }
  }

  static size_t BytesRead() {
    constexpr size_t kBlockBytes = 512;
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    return usage.ru_inblock * kBlockBytes;
  }

  // Both engines, having read the rows of every popular page.
  std::map<std::string_view, std::unique_ptr<QueryTarget>> OpenWarm() {
    std::map<std::string_view, std::unique_ptr<QueryTarget>> engines;
    engines["colonnade"] = OpenColonnade(ours_);
    engines["sqlite"] = OpenSqlite(theirs_, map_, /*mapped=*/true);
    std::vector<Ask> asks;
    for (const std::string& page : pages_.popular)
      asks.push_back(MakeAsk(Shape::kByDate, page, random_));
    for (const auto& [name, target] : engines) TimeAsks(*target, asks, /*bound=*/true);
    return engines;
  }

  std::filesystem::path ours_;
  std::filesystem::path theirs_;
  PartitionMap map_;
  Pages pages_;
  std::mt19937_64 random_{2};
};

}  // namespace
}  // namespace colonnade::tablespace

int main(int count, char** arguments) try {
  using namespace colonnade::tablespace;
  const std::vector<std::string> words(arguments + 1, arguments + count);
  const std::string& part = words.at(0);
  const std::filesystem::path folder = words.at(1);
  const size_t pages = std::stoul(words.at(2));
  const size_t number = std::stoul(words.at(3));
  if (part == "input") {
    WriteInput(Pages(pages), folder / "input", number);
  } else if (part == "sqlite") {
    GenerateSqlite(folder / "input", ReadDescription(folder / "pagecounts").map, folder / "sqlite",
                   number);
  } else if (part == "warm") {
    Driver(folder, pages).Warm(number);
  } else if (part == "cold") {
    Driver(folder, pages).Cold(number);
  } else {
    Driver(folder, pages).Http(number, std::stod(words.at(4)), std::stoi(words.at(5)));
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
