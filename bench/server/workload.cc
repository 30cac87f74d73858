#include "workload.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace colonnade::ycsb {
namespace {

using Step = Operation::Step;

constexpr uint64_t kFields = 10;
constexpr size_t kFieldBytes = 100;
constexpr int32_t kLongestScan = 100;
constexpr double kSkew = 0.99;
constexpr size_t kRowsPerBatch = 500;

const std::vector<std::string> kFamily = {"f"};

uint64_t Scrambled(uint64_t number) {
  number *= 0x9E3779B97F4A7C15;
  return number ^ number >> 32;
}

std::string KeyOf(uint64_t row) { return "user" + std::to_string(Scrambled(row)); }

// What a workload mostly does, and what it does otherwise, so many times in 100.
struct Mix {
  Step usual;
  Step other;
  uint64_t other_percent;
};

Mix MixOf(std::string_view name) {
  if (name == "load") return {Step::kInsert, Step::kInsert, 0};
  if (name == "A") return {Step::kRead, Step::kWrite, 50};
  if (name == "B") return {Step::kRead, Step::kWrite, 5};
  if (name == "C") return {Step::kRead, Step::kRead, 0};
  if (name == "D") return {Step::kRead, Step::kInsert, 5};
  if (name == "E") return {Step::kOpen, Step::kInsert, 5};
  if (name == "F") return {Step::kRead, Step::kReadToWrite, 50};
  throw std::runtime_error("Unknown workload");
}

}  // namespace

Workload::Workload(Link& link, std::string table, uint64_t rows)
    : table_(std::move(table)), first_rows_(rows), noise_(1 << 20, ' '), fields_(kFields) {
  for (uint64_t rank = 1; rank <= rows; ++rank) zeta_ += std::pow(rank, -kSkew);
  for (char& byte : noise_) byte = static_cast<char>('!' + random_() % 94);
  for (uint64_t i = 0; i < kFields; ++i) fields_[i].column = "f:field" + std::to_string(i);

  thrift1::Family family;
  family.name = kFamily.front();
  family.versions = 1;
  family.bloom_filter = "ROW";
  family.block_cache = true;
  link.calls().send_createTable(table_, {family});
  link.Call();
  while (rows_ < rows) {
    std::vector<thrift1::RowMutations> batch(std::min<uint64_t>(rows - rows_, kRowsPerBatch));
    for (thrift1::RowMutations& row : batch) {
      for (thrift1::Mutation& field : fields_) Refresh(field);
      row.key = KeyOf(rows_++);
      row.mutations = fields_;
    }
    link.calls().send_mutateRows(table_, batch, {});
    link.Call();
  }
}

// The approximation of Gray and others, "Quickly generating billion-record synthetic databases".
uint64_t Workload::Rank() {
  const double u = std::uniform_real_distribution<>()(random_);
  const double first_two = 1 + std::pow(0.5, kSkew);
  if (u * zeta_ < first_two) return u * zeta_ < 1 ? 0 : 1;
  const auto count = static_cast<double>(first_rows_);
  const double eta = (1 - std::pow(2 / count, 1 - kSkew)) / (1 - first_two / zeta_);
  const double rank = count * std::pow(eta * u - eta + 1, 1 / (1 - kSkew));
  return std::min(static_cast<uint64_t>(rank), first_rows_ - 1);
}

void Workload::Refresh(thrift1::Mutation& field) {
  field.value.assign(noise_, random_() % (noise_.size() - kFieldBytes), kFieldBytes);
}

void Workload::SendUpdate(uint64_t row, Link& link) {
  one_field_.front().column = fields_[random_() % kFields].column;
  Refresh(one_field_.front());
  link.calls().send_mutateRow(table_, KeyOf(row), one_field_, {});
}

Operation Workload::Start(std::string_view name, Link& link) {
  const Mix mix = MixOf(name);
  Operation operation{random_() % 100 < mix.other_percent ? mix.other : mix.usual};
  if (operation.step == Step::kInsert) {
    operation.row = *unacknowledged_.insert(rows_++).first;
    for (thrift1::Mutation& field : fields_) Refresh(field);
    link.calls().send_mutateRow(table_, KeyOf(operation.row), fields_, {});
  } else {
    // D favours the latest rows.
    const uint64_t present = unacknowledged_.empty() ? rows_ : *unacknowledged_.begin();
    operation.row = name == "D" ? present - 1 - Rank() : Scrambled(Rank() + 1) % first_rows_;
  }
  if (operation.step == Step::kWrite) {
    SendUpdate(operation.row, link);
  } else if (operation.step == Step::kOpen) {
    operation.length = static_cast<int32_t>(1 + random_() % kLongestScan);
    thrift1::Scan scan;
    scan.__set_start(KeyOf(operation.row));
    scan.__set_columns(kFamily);
    scan.__set_caching(operation.length);
    link.calls().send_scannerOpenWithScan(table_, scan, {});
  } else if (operation.step != Step::kInsert) {
    link.calls().send_getRowWithColumns(table_, KeyOf(operation.row), kFamily, {});
  }
  link.Send();
  return operation;
}

bool Workload::Continue(Operation& operation, const Answer& answer, Link& link) {
  const auto require_rows = [&](uint64_t most) {
    if (answer.cells == 0 || answer.cells % kFields != 0 || answer.cells > most * kFields) {
      throw std::runtime_error("A read gave " + std::to_string(answer.cells) + " cells");
    }
  };
  switch (operation.step) {
    case Step::kRead:
      require_rows(1);
      return false;
    case Step::kInsert:
      unacknowledged_.erase(operation.row);
      return false;
    case Step::kWrite:
    case Step::kClose:
      return false;
    case Step::kReadToWrite:
      require_rows(1);
      operation.step = Step::kWrite;
      SendUpdate(operation.row, link);
      break;
    case Step::kOpen:
      operation.step = Step::kFetch;
      operation.scanner = answer.number;
      link.calls().send_scannerGetList(operation.scanner, operation.length);
      break;
    case Step::kFetch:
      require_rows(operation.length);
      operation.step = Step::kClose;
      link.calls().send_scannerClose(operation.scanner);
      break;
  }
  link.Send();
  return true;
}

}  // namespace colonnade::ycsb
