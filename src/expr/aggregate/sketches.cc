#include "expr/aggregate/sketches.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <iterator>
#include <numbers>
#include <string>
#include <vector>

#include "base/error.h"

namespace colonnade {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kSparseMark = "HS\1";
constexpr std::string_view kDenseMark = "HD\1";
constexpr std::string_view kMinHashMark = "MH\1";

constexpr int kDenseBits = 12;
constexpr int kSparseBits = 26;
constexpr int kRankBits = 32 - kSparseBits;
constexpr int kMaxRank = 64 - kDenseBits + 1;
constexpr size_t kRegisters = size_t{1} << kDenseBits;
constexpr size_t kMaxSparseEntries = kRegisters / sizeof(uint32_t);

void RequireSketch(bool valid, std::string_view kind) {
  if (valid) return;
  Fail(ErrorCode::kInvalid,
       "A value is not a {} sketch. Make them with colonnade.cardinality.{} in Python", kind, kind);
}

template <typename T>
std::vector<T> ReadAscending(std::string_view bytes, std::string_view kind) {
  RequireSketch(bytes.size() % sizeof(T) == 0, kind);
  std::vector<T> numbers(bytes.size() / sizeof(T));
  std::ranges::copy(bytes, reinterpret_cast<char*>(numbers.data()));
  RequireSketch(std::ranges::adjacent_find(numbers, std::greater_equal()) == numbers.end(), kind);
  return numbers;
}

template <typename T>
void AppendNumbers(std::string& out, const T* numbers, size_t count) {
  out.append(reinterpret_cast<const char*>(numbers), count * sizeof(T));
}

template <typename T>
void UniteAscending(std::vector<T>& numbers, const std::vector<T>& more) {
  if (more.size() == 1 && std::ranges::binary_search(numbers, more.front())) return;
  std::vector<T> both;
  both.reserve(numbers.size() + more.size());
  std::ranges::set_union(numbers, more, std::back_inserter(both));
  numbers = std::move(both);
}

// The correction for empty registers in Ertl's "New cardinality estimation algorithms for
// HyperLogLog sketches". That for full ones matters only near 2^64 members.
double ErtlSigma(double x) {
  double sum = x;
  double previous = -1;
  double weight = 1;
  while (sum != previous) {
    previous = sum;
    x *= x;
    sum += x * weight;
    weight *= 2;
  }
  return sum;
}

class HyperLogLog {
 public:
  void Merge(std::string_view sketch) {
    const std::string_view body = sketch.substr(std::min(sketch.size(), kDenseMark.size()));
    if (sketch.starts_with(kDenseMark)) {
      RequireSketch(body.size() == kRegisters, kKind);
      MakeDense();
      const auto larger = [](uint8_t a, uint8_t b) { return std::max(a, b); };
      std::ranges::transform(registers_, body, registers_.begin(), larger);
      RequireSketch(std::ranges::max(registers_) <= kMaxRank, kKind);
      return;
    }
    RequireSketch(sketch.starts_with(kSparseMark), kKind);
    UniteAscending(entries_, ReadAscending<uint32_t>(body, kKind));
    if (!registers_.empty() || entries_.size() > kMaxSparseEntries) MakeDense();
  }

  std::string Bytes() const {
    std::string bytes(registers_.empty() ? kSparseMark : kDenseMark);
    AppendNumbers(bytes, entries_.data(), entries_.size());
    AppendNumbers(bytes, registers_.data(), registers_.size());
    return bytes;
  }

  int64_t Estimate() const {
    if (registers_.empty()) return std::ssize(entries_);
    std::array<size_t, kMaxRank + 1> counts{};
    for (const uint8_t rank : registers_) ++counts[rank];
    if (counts[0] == kRegisters) return 0;
    constexpr double kCount = kRegisters;
    double sum = 0;
    for (int rank = kMaxRank; rank >= 1; --rank) sum = (sum + counts[rank]) / 2;
    sum += kCount * ErtlSigma(counts[0] / kCount);
    return std::llround(std::min(kCount * kCount / (2 * std::numbers::ln2 * sum), 9e18));
  }

 private:
  static constexpr std::string_view kKind = "HyperLogLog";

  void MakeDense() {
    constexpr int kBetweenBits = kSparseBits - kDenseBits;
    registers_.resize(kRegisters);
    for (const uint32_t entry : entries_) {
      const uint32_t between = entry >> kRankBits & ((1U << kBetweenBits) - 1);
      const int rank = between != 0 ? kBetweenBits + 1 - std::bit_width(between)
                                    : kBetweenBits + entry % (1U << kRankBits);
      RequireSketch(rank <= kMaxRank, kKind);
      uint8_t& largest = registers_[entry >> (32 - kDenseBits)];
      largest = std::max<int>(largest, rank);
    }
    entries_.clear();
  }

  // At most one of these holds anything.
  std::vector<uint32_t> entries_;
  std::vector<uint8_t> registers_;
};

class MinHash {
 public:
  void Merge(std::string_view sketch) {
    constexpr std::string_view kKind = "MinHash";
    constexpr size_t kHeaderBytes = kMinHashMark.size() + sizeof(capacity_);
    RequireSketch(sketch.starts_with(kMinHashMark) && sketch.size() >= kHeaderBytes, kKind);
    uint32_t capacity = 0;
    std::memcpy(&capacity, sketch.data() + kMinHashMark.size(), sizeof(capacity));
    capacity_ = std::min(capacity_, capacity);
    std::vector<uint64_t> more = ReadAscending<uint64_t>(sketch.substr(kHeaderBytes), kKind);
    RequireSketch(capacity > 0 && more.size() <= capacity, kKind);
    // Once it is full, most sketches bring nothing small enough.
    if (hashes_.size() >= capacity_) {
      more.erase(std::ranges::lower_bound(more, hashes_.back()), more.end());
    }
    if (!more.empty()) UniteAscending(hashes_, more);
    if (hashes_.size() > capacity_) hashes_.resize(capacity_);
  }

  std::string Bytes() const {
    std::string bytes(kMinHashMark);
    AppendNumbers(bytes, &capacity_, 1);
    AppendNumbers(bytes, hashes_.data(), hashes_.size());
    return bytes;
  }

 private:
  uint32_t capacity_ = UINT32_MAX;
  std::vector<uint64_t> hashes_;
};

template <typename Sketch>
class SketchMerger final : public Collector {
 public:
  void Add(const Vector& values, size_t row) override {
    Take(values.values<std::string_view>()[row]);
  }
  void Merge(const Collector& other) override {
    const auto& merger = static_cast<const SketchMerger&>(other);
    if (merger.has_any_) Take(merger.sketch_.Bytes());
  }
  Value Result() const override { return has_any_ ? Value(sketch_.Bytes()) : Value(); }

 private:
  void Take(std::string_view bytes) {
    if (bytes.empty()) return;
    sketch_.Merge(bytes);
    has_any_ = true;
  }

  Sketch sketch_;
  bool has_any_ = false;
};

}  // namespace

std::unique_ptr<Collector> NewHyperLogLogMerger() {
  return std::make_unique<SketchMerger<HyperLogLog>>();
}

std::unique_ptr<Collector> NewMinHashMerger() { return std::make_unique<SketchMerger<MinHash>>(); }

int64_t EstimateHyperLogLog(std::string_view sketch) {
  HyperLogLog set;
  if (!sketch.empty()) set.Merge(sketch);
  return set.Estimate();
}

}  // namespace colonnade
