#include "store/entry_samples.h"

#include <rocksdb/table_properties.h>

#include <string>
#include <utility>

#include "base/checksum.h"
#include "base/coding.h"

namespace colonnade {
namespace {

constexpr const char* kSamplesProperty = "colonnade.samples.1";
constexpr size_t kMaxSamples = 64;
// A prime, so that rows of one size are not sampled in step with some pattern among them.
constexpr uint64_t kFirstStep = 16'411;
// What a table file adds to a key and its value.
constexpr size_t kEntryOverhead = 12;

class EntrySampler final : public rocksdb::TablePropertiesCollector {
 public:
  const char* Name() const override { return kSamplesProperty; }

  rocksdb::Status AddUserKey(const rocksdb::Slice& key, const rocksdb::Slice& value,
                             rocksdb::EntryType type, rocksdb::SequenceNumber /*sequence*/,
                             uint64_t /*file_bytes*/) override {
    if (type == rocksdb::kEntryRangeDeletion) return {};
    bytes_ += key.size() + value.size() + kEntryOverhead;
    if (IsDue()) [[unlikely]] {
      std::string sample;
      AppendSized(sample, key.ToStringView());
      AppendRaw(sample, Checksum(value.ToStringView()));
      while (IsDue()) Take(sample);
    }
    return {};
  }

  rocksdb::Status Finish(rocksdb::UserCollectedProperties* properties) override {
    std::string& encoded = (*properties)[kSamplesProperty];
    AppendVarint(encoded, step_);
    for (const std::string& sample : samples_) encoded += sample;
    return {};
  }

  rocksdb::UserCollectedProperties GetReadableProperties() const override { return {}; }

 private:
  bool IsDue() const { return bytes_ >= (samples_.size() + 1) * step_; }

  void Take(const std::string& sample) {
    samples_.push_back(sample);
    if (samples_.size() < kMaxSamples) return;
    for (size_t i = 0; i < kMaxSamples / 2; ++i) samples_[i] = std::move(samples_[2 * i + 1]);
    samples_.resize(kMaxSamples / 2);
    step_ *= 2;
  }

  uint64_t bytes_ = 0;
  uint64_t step_ = kFirstStep;
  std::vector<std::string> samples_;
};

class EntrySamplers final : public rocksdb::TablePropertiesCollectorFactory {
 public:
  const char* Name() const override { return "ColonnadeEntrySamplers"; }

  rocksdb::TablePropertiesCollector* CreateTablePropertiesCollector(Context /*context*/) override {
    return new EntrySampler();
  }
};

}  // namespace

std::shared_ptr<rocksdb::TablePropertiesCollectorFactory> NewEntrySampler() {
  return std::make_shared<EntrySamplers>();
}

std::vector<EntrySample> SamplesOf(const rocksdb::TableProperties& file) {
  const auto found = file.user_collected_properties.find(kSamplesProperty);
  if (found == file.user_collected_properties.end()) return {};
  ByteReader in(found->second);
  const uint64_t step = in.Varint();
  std::vector<EntrySample> samples;
  while (!in.done()) samples.push_back({in.Sized(), in.Raw<uint64_t>(), step});
  return samples;
}

}  // namespace colonnade
