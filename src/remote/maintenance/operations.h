#pragma once

// What `check` and `backup` add to remote/wire/operations.h. Each sends kProgress while it runs.

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>

#include "maintenance/backup/report.h"
#include "maintenance/check/report.h"
#include "remote/wire/operations.h"

namespace colonnade::remote {

using maintenance::BackupReport;
using maintenance::CheckReport;
using maintenance::Finding;

template <>
inline constexpr std::tuple kMembersOf<Finding> = {&Finding::repaired, &Finding::text};
template <>
inline constexpr std::tuple kMembersOf<CheckReport> = {
    &CheckReport::findings, &CheckReport::wide_tables, &CheckReport::mirrors,
    &CheckReport::managed_tables, &CheckReport::tablespace_versions};
template <>
inline constexpr std::tuple kMembersOf<BackupReport> = {
    &BackupReport::number,          &BackupReport::bytes,       &BackupReport::written_bytes,
    &BackupReport::removed_backups, &BackupReport::freed_bytes, &BackupReport::notices};

inline constexpr Operation<SessionKey()> kOpenMaintenance{60, "open_maintenance"};
// Takes whether to repair.
inline constexpr Operation<CheckReport(StatementNumber, bool)> kRunCheck{61, "run_check"};
// Takes the folder, and how many backups to keep.
inline constexpr Operation<BackupReport(StatementNumber, std::string, std::optional<uint64_t>)>
    kRunBackup{62, "run_backup"};

}  // namespace colonnade::remote
