#include "tablespace/versions/deployment.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "s3/urls.h"
#include "store/scratch_dir.h"
#include "tables/warehouse.h"
#include "tables/warehouse_state.h"
#include "tablespace/versions/fetched_source.h"
#include "tablespace/versions/placement.h"

namespace colonnade::tablespace {
namespace {

namespace fs = std::filesystem;

// It becomes part of a folder's name, a database's and a grant's.
void CheckTablespaceName(const std::string& name) {
  constexpr size_t kMaxBytes = 200;
  if (name.empty() || name.size() > kMaxBytes || name.starts_with('.') ||
      name.find_first_of("/:*") != std::string::npos ||
      std::ranges::any_of(name, absl::ascii_iscntrl)) {
    Fail(ErrorCode::kInvalid,
         "'{}' cannot name a tablespace. Use 1 to {} bytes, without / : * or a dot at the start",
         name, kMaxBytes);
  }
}

[[noreturn]] void FailOnFile(const fs::filesystem_error& error) {
  Fail(ErrorCode::kIo, "Cannot use {}: {}", error.path1().string(), error.code().message());
}

fs::path ResolveSource(const fs::path& source, const Access& access) try {
  return access.ResolveFile(source);
} catch (const Error& error) {
  Fail(error.code(),
       "{}. The server's own account can deploy any folder, with `colonnade tablespace deploy`",
       error.what());
} catch (const fs::filesystem_error& error) {
  FailOnFile(error);
}

// Each file is resolved anew, since a link in an allowed folder may lead out of it.
fs::path ResolveRegularFile(const fs::path& file, const Access& access) {
  fs::path real = access.ResolveFile(file);
  if (!fs::is_regular_file(real)) {
    Fail(ErrorCode::kNotFound, "{} is missing, or is not a file", file.string());
  }
  return real;
}

fs::path FindGeneratedFolder(const fs::path& source, const Access& access) {
  fs::path folder = (source / "").lexically_normal().parent_path();
  if (folder == StoreFolder(folder.parent_path()) && !fs::is_directory(StoreFolder(folder))) {
    folder = access.ResolveFile(folder.parent_path());
  }
  if (!fs::is_directory(folder)) {
    Fail(ErrorCode::kNotFound, "There is no folder {}", folder.string());
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (!entry.is_directory()) ResolveRegularFile(entry, access);
  }
  if (!IsTablespaceFolder(folder)) {
    Fail(ErrorCode::kInvalid,
         "{} is not a whole tablespace from `colonnade tablespace generate`. Name the folder that "
         "holds `partition-map`. Splout's own files must be generated again",
         folder.string());
  }
  return folder;
}

FolderDescription DescribeVersion(const fs::path& folder, const DeployRequest& request) {
  FolderDescription description = ReadDescription(folder);
  if (request.map) {
    if (request.map->Shards() != description.map.Shards()) {
      Fail(ErrorCode::kInvalid, "The partitionMap of '{}' does not have the shards of {}",
           request.tablespace, folder.string());
    }
    description.map = *request.map;
  }
  // Splout's client repeats the folder's statements before its own.
  std::vector<std::string>& statements = description.init_statements;
  if (std::ranges::mismatch(statements, request.init_statements).in1 == statements.end()) {
    statements.clear();
  }
  statements.insert(statements.end(), request.init_statements.begin(),
                    request.init_statements.end());
  return description;
}

void CopySynced(const fs::path& from, const fs::path& to, const CancelToken& cancel) {
  constexpr size_t kPieceBytes = size_t{8} << 20;
  const int in = ::open(from.c_str(), O_RDONLY | O_CLOEXEC);
  if (in < 0) FailWithErrno("open", from);
  const absl::Cleanup close_in = [in] { ::close(in); };
  const int out = ::open(to.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
  if (out < 0) FailWithErrno("create", to);
  const absl::Cleanup close_out = [out] { ::close(out); };
  for (ssize_t copied = -1; copied != 0;) {
    cancel.ThrowIfCancelled();
    copied = ::sendfile(out, in, nullptr, kPieceBytes);
    if (copied < 0 && errno != EINTR) FailWithErrno("copy", from);
  }
  if (::fdatasync(out) != 0) FailWithErrno("sync", to);
}

void VerifyCopy(const fs::path& copy, const fs::path& original, const CancelToken& cancel) try {
  Partition(copy).Verify(cancel);
} catch (const Error& error) {
  if (error.code() != ErrorCode::kDamaged) throw;
  Fail(error.code(), "{} is damaged: its checksums do not match. Copy or generate it again",
       original.string());
}

}  // namespace

Deployment::Deployment(Tablespaces& tablespaces, std::vector<DeployRequest> requests, Access access)
    : tablespaces_(tablespaces), requests_(std::move(requests)), access_(std::move(access)) {
  if (requests_.empty()) Fail(ErrorCode::kInvalid, "A deploy must name a tablespace");
  std::set<std::string_view> names;
  for (DeployRequest& request : requests_) {
    CheckTablespaceName(request.tablespace);
    access_.Require(Right::kAdmin, request.tablespace);
    if (!names.insert(request.tablespace).second) {
      Fail(ErrorCode::kInvalid, "The deploy names '{}' twice", request.tablespace);
    }
    const std::string& source = request.source.native();
    request.source =
        s3::NamesS3(source)
            ? fs::path(s3::ResolveUrl(source, access_, tablespaces.warehouse_.storage()))
            : ResolveSource(source, access_);
  }
  if (tablespaces.peers() != nullptr) pin_ = tablespaces.peers()->Pin();
  number_ = tablespaces.NewVersionNumber();
}

void Deployment::Stage(const CancelToken& cancel, const Report& report) try {
  fs::create_directory(tablespaces_.folder());
  SyncDirectory(tablespaces_.folder().parent_path());
  for (const DeployRequest& request : requests_) {
    staged_.push_back(StageOne(request, cancel, report));
    if (pin_) Distribute(*staged_.back()->version(), cancel, report);
  }
  SyncDirectory(tablespaces_.folder());
} catch (const fs::filesystem_error& error) {
  FailOnFile(error);
}

OpenVersionPtr Deployment::StageOne(const DeployRequest& request, const CancelToken& cancel,
                                    const Report& report) const {
  std::optional<ScratchDir> fetched;
  if (s3::IsUrl(request.source.native())) {
    report(fmt::format("Fetching '{}' from {}", request.tablespace, request.source.native()));
    FetchSource(request.source,
                fetched.emplace(tablespaces_.warehouse_.state().resources.temp_dir).path(), cancel);
  }
  const Access access = fetched ? Access() : access_;
  const fs::path source = FindGeneratedFolder(fetched ? fetched->path() : request.source, access);
  const auto generated_at = fs::last_write_time(StoreFolder(source));
  VersionRecord record{.tablespace = request.tablespace,
                       .number = number_,
                       .created_millis = SystemNanos() / 1'000'000,
                       .source = fetched ? request.source : source,
                       .description = DescribeVersion(source, request),
                       .replication = request.replication};
  std::map<int, fs::path> originals;
  uint64_t bytes = 0;
  for (const int shard : record.description.map.Shards()) {
    originals[shard] = ResolveRegularFile(PartitionFile(StoreFolder(source), shard), access);
    record.file_bytes[shard] = fs::file_size(originals[shard]);
    bytes += record.file_bytes[shard];
  }
  // A full disk would stop the live tables' writes too.
  if (const uint64_t room = fs::space(tablespaces_.folder()).available; room < bytes) {
    Fail(ErrorCode::kLimit, "'{}' needs {} bytes, and the disk of {} has {} free",
         request.tablespace, bytes, tablespaces_.folder().string(), room);
  }

  report(fmt::format("Copying '{}' from {}", request.tablespace, source.string()));
  const auto folder = std::make_shared<VersionFolder>(tablespaces_.FolderOf(record));
  fs::create_directory(folder->path());
  for (const auto& [shard, original] : originals) {
    const fs::path copy = PartitionFile(folder->path(), shard);
    CopySynced(original, copy, cancel);
    VerifyCopy(copy, original, cancel);
  }
  SyncDirectory(folder->path());
  if (fs::last_write_time(StoreFolder(source)) != generated_at) {
    Fail(ErrorCode::kConflict, "{} changed while it was being copied. Deploy it again",
         source.string());
  }

  record.tables =
      Partition(PartitionFile(folder->path(), originals.begin()->first)).schema().tables;
  auto staged = std::make_shared<const OpenVersion>(std::make_shared<const Version>(
      std::move(record), folder, tablespaces_.warehouse_.storage()));
  // This compares the partitions' schemas, and tries the init statements.
  staged->reader();
  report(fmt::format("Verified '{}': {} bytes, partitions: {}", request.tablespace, bytes,
                     originals.size()));
  return staged;
}

void Deployment::Distribute(const Version& version, const CancelToken& cancel,
                            const Report& report) const {
  for (const auto& [shard, bytes] : version.record.file_bytes) {
    cancel.ThrowIfCancelled();
    s3::Connection().Put(PartitionUrl(version.storage, version.record, shard),
                         MappedFile(version.FileOf(shard)).bytes());
  }
  WarmReplicas(*tablespaces_.peers(), version.record, cancel);
  report(fmt::format("Placed '{}' on its nodes", version.record.tablespace));
}

}  // namespace colonnade::tablespace
