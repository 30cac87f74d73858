#include "tablespace/format/folder.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/file.h"

namespace colonnade::tablespace {
namespace {

constexpr std::string_view kMapFile = "partition-map";
constexpr std::string_view kEngineFile = "engine";
constexpr std::string_view kInitFile = "init-statements";
constexpr std::string_view kEngineName = "colonnade";

}  // namespace

void WriteDescription(const std::filesystem::path& folder, const FolderDescription& description) {
  SyncDirectory(StoreFolder(folder));
  WriteSyncedFile(folder / kEngineFile, kEngineName);
  if (!description.init_statements.empty()) {
    WriteSyncedFile(folder / kInitFile, nlohmann::json(description.init_statements).dump());
  }
  WriteSyncedFile(folder / kMapFile, description.map.ToJson());
  SyncDirectory(folder);
}

FolderDescription ReadDescription(const std::filesystem::path& folder) {
  FolderDescription description{PartitionMap::FromJson(MappedFile(folder / kMapFile).bytes())};
  const std::filesystem::path init = folder / kInitFile;
  if (!std::filesystem::exists(init)) return description;
  try {
    nlohmann::json::parse(MappedFile(init).bytes()).get_to(description.init_statements);
  } catch (const nlohmann::json::exception&) {
    Fail(ErrorCode::kInvalid, "{} is not a JSON list of SQL texts", init.string());
  }
  return description;
}

bool IsTablespaceFolder(const std::filesystem::path& folder) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(folder / kMapFile, ignored) &&
         std::filesystem::is_regular_file(folder / kEngineFile, ignored) &&
         MappedFile(folder / kEngineFile).bytes() == kEngineName;
}

}  // namespace colonnade::tablespace
