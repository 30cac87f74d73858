#include "maintenance/check/inspection.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "maintenance/moment/faults.h"

namespace colonnade::maintenance {
namespace {

// Leaves out the full stop, and any advice to run what is running.
std::string_view Clause(std::string_view message) {
  message = message.substr(0, message.find(" `colonnade check` tells"));
  if (message.ends_with('.')) message.remove_suffix(1);
  return message;
}

}  // namespace

void Inspection::Lost(std::string_view what, std::string_view fault, std::string_view mend) {
  report.findings.push_back({false, fmt::format("{}: {}. {}.", what, Clause(fault), Clause(mend))});
}

void Inspection::Repair(std::string_view what, std::string_view fault,
                        const std::function<void()>& rebuild) {
  if (!repairs) {
    Lost(what, fault, "Nothing is lost. A check without --no-repair rebuilds it");
  } else if (const auto failure = FaultIn(rebuild)) {
    Lost(what, fault, "Rebuilding it failed: " + *failure);
  } else {
    report.findings.push_back({true, fmt::format("{}: {}. It was rebuilt.", what, Clause(fault))});
  }
}

Inspection::SegmentFaults Inspection::CheckSegments(const Moment::Columns& columns) {
  std::vector<std::optional<SegmentFault>> found(columns.parts.size());
  job.pool().ForEach(found.size(), [&](size_t i, size_t /*worker*/) {
    const Moment::Part& part = columns.parts[i];
    found[i] = FindSegmentFault(moment, *columns.table, moment.Fetched(part));
    job.Advance(part.bytes);
  });
  SegmentFaults faults;
  for (size_t i = 0; i < found.size(); ++i) {
    if (!found[i]) continue;
    (found[i]->only_in_index ? faults.in_indexes : faults.in_rows).push_back(found[i]->message);
    if (found[i]->only_in_index) faults.with_bad_indexes.push_back(columns.parts[i].listed.id);
  }
  return faults;
}

std::string SomeOf(const std::vector<std::string>& faults) {
  constexpr size_t kMaxListed = 5;
  std::vector<std::string_view> listed;
  for (const std::string& fault : std::span(faults).first(std::min(faults.size(), kMaxListed))) {
    listed.push_back(Clause(fault));
  }
  std::string text = fmt::to_string(fmt::join(listed, ". "));
  if (faults.size() > kMaxListed) text += fmt::format(". {} more", faults.size() - kMaxListed);
  return text;
}

}  // namespace colonnade::maintenance
