#include "sql/parse/names.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <numeric>
#include <vector>

namespace colonnade {
namespace {

// Counts insertions, deletions, replacements and swaps of neighbours.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> before_last(b.size() + 1);
  std::vector<size_t> last(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(last.begin(), last.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] =
          std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] != b[j - 1] ? 1 : 0)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before_last[j - 2] + 1);
      }
    }
    before_last.swap(last);
    last.swap(row);
  }
  return last.back();
}

}  // namespace

std::string LowerName(std::string_view name) { return absl::AsciiStrToLower(name); }

std::string UpperName(std::string_view name) { return absl::AsciiStrToUpper(name); }

std::string DidYouMean(std::string_view name, std::span<const std::string> known) {
  const std::string wanted = LowerName(name);
  const std::string* best = nullptr;
  size_t best_distance = std::min<size_t>(wanted.size() / 3, 3) + 1;
  for (const std::string& candidate : known) {
    const size_t distance = EditDistance(wanted, LowerName(candidate));
    // A letter is more often left out than mistaken, so the longer name wins a tie.
    if (distance < best_distance ||
        (best != nullptr && distance == best_distance && candidate.size() > best->size())) {
      best = &candidate;
      best_distance = distance;
    }
  }
  return best == nullptr ? "" : fmt::format(". Did you mean '{}'?", *best);
}

}  // namespace colonnade
