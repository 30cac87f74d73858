#include "cli/maintenance_actions.h"

#include <absl/time/time.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "cli/location.h"
#include "cli/progress_bar.h"
#include "cli/terminal.h"
#include "maintenance/backup/restore.h"
#include "node/cluster_url.h"
#include "remote/maintenance/maintainer.h"
#include "s3/urls.h"
#include "tables/damaged_folder.h"

namespace colonnade {
namespace {

using maintenance::BackupSummary;

std::string SizeText(uint64_t bytes) {
  constexpr std::array kUnits = {"kB", "MB", "GB", "TB"};
  auto size = static_cast<double>(bytes) / 1000;
  size_t unit = 0;
  for (; size >= 1000 && unit + 1 < kUnits.size(); ++unit) size /= 1000;
  return fmt::format("{:.1f} {}", size, kUnits[unit]);
}

std::string TimeOf(const BackupSummary& backup) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixNanos(backup.time),
                          absl::UTCTimeZone());
}

// Unlike other commands these make no database, which would pass for the one that was meant.
void RequireDatabaseIn(const std::filesystem::path& folder) {
  if (std::filesystem::exists(folder / "store")) return;
  RequireStoreIfUsed(folder);
  Fail(ErrorCode::kNotFound, "There is no database in {}. Name its folder with --db",
       folder.string());
}

// Likewise: it is a URL's storage that makes one.
std::shared_ptr<Instance> JoinExisting(const ClusterUrl& url, const DatabaseOptions& options) try {
  auto node = std::make_shared<Instance>(url.mongodb, options);
  url.RequireStorage(node->warehouse().storage());
  return node;
} catch (const Error& error) {
  if (error.code() != ErrorCode::kNotFound) throw;
  Fail(ErrorCode::kNotFound, "There is no database at {}. Name it with --db", url.name);
}

std::unique_ptr<remote::Maintainer> OpenMaintainer(const MaintenanceTarget& target) {
  if (IsClusterUrl(target.location)) {
    return remote::MaintainerAt(JoinExisting(ClusterUrl(target.location), target.options));
  }
  if (!remote::IsUrl(target.location)) RequireDatabaseIn(target.location);
  return remote::MaintainerAt(OpenAskingForPassword(target.location, target.options));
}

// Returns `work(progress)`, which Ctrl-C stops through `stoppable`.
template <typename Work>
auto Watched(auto& stoppable, const Work& work) {
  const InterruptScope scope([&] { stoppable.Cancel(); });
  ProgressBar bar;
  return work(std::bind_front(&ProgressBar::Show, &bar));
}

maintenance::CheckReport CheckOrFailToOpen(const MaintenanceTarget& target, bool repair) try {
  const auto maintainer = OpenMaintainer(target);
  return Watched(*maintainer,
                 [&](const auto& progress) { return maintainer->Check(repair, progress); });
} catch (const Error& error) {
  if (error.code() != ErrorCode::kDamaged) throw;
  return {.findings = {{false, fmt::format("the database cannot be read: {}", error.what())}}};
}

void Print(const maintenance::Finding& finding) {
  WriteOutput(fmt::format("{}: {}\n", finding.repaired ? "repaired" : "damaged",
                          VisibleText(finding.text).text));
}

void ReportRead(std::string_view done, const BackupSummary& backup, const Stopwatch& watch) {
  WriteMessage(fmt::format("{} backup {} of {}, made at {}: {} ({})", done, backup.number,
                           backup.source, TimeOf(backup), SizeText(backup.bytes), watch.Elapsed()));
}

}  // namespace

void RunAcceptLoss(const std::filesystem::path& database_folder) {
  RequireDatabaseIn(database_folder);
  if (const auto kept = AcceptLostWrites(database_folder)) {
    Print({true, fmt::format("the store's log: Acknowledged writes were lost. The files as they "
                             "were are kept in {}, which you may remove.",
                             kept->string())});
  }
}

bool RunCheck(const MaintenanceTarget& target, bool repair) {
  const Stopwatch watch;
  const maintenance::CheckReport report = CheckOrFailToOpen(target, repair);
  std::ranges::for_each(report.findings, Print);
  const bool sound = std::ranges::all_of(report.findings, &maintenance::Finding::repaired);
  WriteMessage(
      fmt::format("The database is {}. Checked {}, {}, {} and {} ({})",
                  !sound                    ? "damaged"
                  : report.findings.empty() ? "sound"
                                            : "sound again",
                  CountOf(report.wide_tables, "wide table"), CountOf(report.mirrors, "mirror"),
                  CountOf(report.managed_tables, "managed table"),
                  CountOf(report.tablespace_versions, "tablespace version"), watch.Elapsed()));
  return sound;
}

void RunBackup(const MaintenanceTarget& target, const std::string& backups,
               std::optional<uint64_t> keep) {
  const Stopwatch watch;
  // A server that is reached through its folder has another working folder.
  const std::string folder = remote::IsServerUrl(target.location) || s3::NamesS3(backups)
                                 ? backups
                                 : std::filesystem::absolute(backups).string();
  const auto maintainer = OpenMaintainer(target);
  const maintenance::BackupReport report = Watched(*maintainer, [&](const auto& progress) {
    return maintainer->BackUp(folder, keep, progress);
  });
  WriteOutput(fmt::format("{}\n", report.number));
  for (const std::string& notice : report.notices) WriteMessage(notice);
  WriteMessage(fmt::format("Backup {} in {} holds {}, and added {} ({})", report.number, backups,
                           SizeText(report.bytes), SizeText(report.written_bytes),
                           watch.Elapsed()));
  if (report.removed_backups + report.freed_bytes == 0) return;
  WriteMessage(fmt::format("Removed {}, and freed {}",
                           CountOf(report.removed_backups, "older backup"),
                           SizeText(report.freed_bytes)));
}

void RunListBackups(const std::filesystem::path& backups) {
  for (const BackupSummary& backup : maintenance::ListBackups(backups)) {
    WriteOutput(backup.failure.empty()
                    ? fmt::format("{}\t{}\t{}\t{}\n", backup.number, TimeOf(backup),
                                  SizeText(backup.bytes), VisibleText(backup.source).text)
                    : fmt::format("{}\t{}\n", backup.number, VisibleText(backup.failure).text));
  }
}

void RunVerifyBackup(const std::filesystem::path& backups, std::optional<uint64_t> number,
                     const DatabaseOptions& options) {
  const Stopwatch watch;
  CancelToken cancel;
  const BackupSummary backup = Watched(cancel, [&](const auto& progress) {
    return maintenance::VerifyBackup({backups, number, options}, cancel, progress);
  });
  ReportRead("Verified", backup, watch);
}

void RunRestore(const std::filesystem::path& backups, std::optional<uint64_t> number,
                const std::filesystem::path& database_folder, const DatabaseOptions& options) {
  const Stopwatch watch;
  CancelToken cancel;
  const BackupSummary backup = Watched(cancel, [&](const auto& progress) {
    return maintenance::Restore({backups, number, options}, database_folder, cancel, progress);
  });
  ReportRead("Restored", backup, watch);
}

}  // namespace colonnade
