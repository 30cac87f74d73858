#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "store/change_logs.h"
#include "store/rocks_database.h"
#include "store/store.h"

namespace colonnade {

// Calls its argument with the position of the next commit, once all earlier writes are durable,
// and keeps other commits out until it returns.
using CommitTurn = std::function<void(const std::function<void(Position)>&)>;

// Stages writes as table files under `temp_dir`, and commits by ingesting them.
std::unique_ptr<StagedCommit> StageInFiles(RocksDatabase& database, ChangeLogs& logs,
                                           const std::filesystem::path& temp_dir, CommitTurn turn);

}  // namespace colonnade
