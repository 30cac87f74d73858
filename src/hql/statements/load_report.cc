#include "hql/statements/load_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace colonnade::hql {
namespace {

constexpr size_t kBarStars = 51;

double Ratio(uint64_t amount, double divisor) {
  return divisor > 0 ? static_cast<double>(amount) / divisor : 0;
}

}  // namespace

LoadReport::LoadReport(Host& host, uint64_t file_bytes, uint64_t first_line)
    : host_(host), file_bytes_(file_bytes) {
  total_.end_line = first_line;
  host_.Inform("\n");
  if (file_bytes_ == 0) return;
  host_.Inform(
      fmt::format("Loading  {} bytes of input data...\n\n"
                  "0%   10   20   30   40   50   60   70   80   90   100%\n"
                  "|----|----|----|----|----|----|----|----|----|----|\n",
                  fmt::group_digits(file_bytes_)));
}

void LoadReport::ShowProgress(double fraction_read) {
  // The rest of the bar is for the commit.
  constexpr double kStarsForReading = 0.8 * kBarStars;
  const std::scoped_lock lock(mutex_);
  // A bar among warnings would have to be drawn again after each.
  if (total_.skipped_lines > 0) return;
  DrawBar(static_cast<size_t>(std::min(fraction_read, 1.0) * kStarsForReading));
}

void LoadReport::Add(LoadTally tally) {
  const std::scoped_lock lock(mutex_);
  const uint64_t first_line = tally.first_line;
  early_.emplace(first_line, std::move(tally));
  while (auto next = early_.extract(total_.end_line)) {
    LoadTally& part = next.mapped();
    total_.end_line = part.end_line;
    total_.bytes += part.bytes;
    total_.cells += part.cells;
    total_.key_bytes += part.key_bytes;
    total_.value_bytes += part.value_bytes;
    total_.skipped_lines += part.skipped_lines;
    if (part.warnings.empty()) continue;
    EndLine();
    part.warnings.pop_back();
    host_.Warn(part.warnings);
  }
}

void LoadReport::Finish(bool into_table) {
  const std::scoped_lock lock(mutex_);
  DrawBar(kBarStars);
  EndLine();
  const double seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  const auto cells = static_cast<double>(total_.cells);
  host_.Inform(
      fmt::format("Load complete.\n\n"
                  "  Elapsed time:  {:.2f} s\n"
                  "Avg value size:  {:.2f} bytes\n"
                  "  Avg key size:  {:.2f} bytes\n"
                  "    Throughput:  {:.2f} bytes/s\n"
                  " Total inserts:  {}\n"
                  "    Throughput:  {:.2f} inserts/s\n"
                  "{}\n",
                  seconds, Ratio(total_.value_bytes, cells), Ratio(total_.key_bytes, cells),
                  Ratio(file_bytes_ > 0 ? file_bytes_ : total_.bytes, seconds), total_.cells,
                  Ratio(total_.cells, seconds), into_table ? "       Resends:  0\n" : ""));
  if (total_.skipped_lines > 0) {
    host_.Warn(fmt::format("Warning: {} {} skipped.", total_.skipped_lines,
                           total_.skipped_lines == 1 ? "line was" : "lines were"));
  }
}

void LoadReport::Abandon() {
  const std::scoped_lock lock(mutex_);
  EndLine();
}

void LoadReport::DrawBar(size_t stars) {
  if (file_bytes_ == 0 || stars <= stars_on_line_) return;
  host_.Inform(std::string(stars - stars_on_line_, '*'));
  stars_on_line_ = stars;
}

void LoadReport::EndLine() {
  if (std::exchange(stars_on_line_, 0) > 0) host_.Inform("\n");
}

}  // namespace colonnade::hql
