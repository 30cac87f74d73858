#include "remote/maintenance/maintainer.h"

#include <utility>

#include "maintenance/backup/backup.h"
#include "maintenance/check/check.h"
#include "remote/maintenance/operations.h"
#include "remote/shells/cancel_relay.h"
#include "remote/shells/operations.h"
#include "s3/urls.h"

namespace colonnade::remote {
namespace {

using maintenance::Progress;

class LocalMaintainer final : public Maintainer {
 public:
  LocalMaintainer(std::shared_ptr<Instance> instance, Access access)
      : instance_(std::move(instance)), access_(std::move(access)) {
    access_.Require(Right::kAdmin, kAllDatabases);
  }

  CheckReport Check(bool repair, const Progress& progress) override {
    return maintenance::CheckDatabase(*instance_, repair, cancel_, progress);
  }
  BackupReport BackUp(const std::string& folder, std::optional<uint64_t> keep,
                      const Progress& progress) override {
    const std::string place =
        s3::NamesS3(folder) ? s3::ResolveUrl(folder, access_, instance_->warehouse().storage())
                            : access_.ResolveFile(folder).native();
    return maintenance::BackUp(*instance_, place, keep, cancel_, progress);
  }
  void Cancel() override { cancel_.Cancel(); }

 private:
  const std::shared_ptr<Instance> instance_;
  const Access access_;
  CancelToken cancel_;
};

class RemoteMaintainer final : public Maintainer {
 public:
  explicit RemoteMaintainer(std::shared_ptr<Pool> pool)
      : pool_(std::move(pool)), conversation_(*pool_, kOpenMaintenance) {}

  CheckReport Check(bool repair, const Progress& progress) override {
    return conversation_.Run(kRunCheck, Showing(progress), repair);
  }
  BackupReport BackUp(const std::string& folder, std::optional<uint64_t> keep,
                      const Progress& progress) override {
    return conversation_.Run(kRunBackup, Showing(progress), folder, keep);
  }
  void Cancel() override { relay_.Cancel(); }

 private:
  Channel::OnRequest Showing(const Progress& progress) {
    return [this, &progress](const Frame& request) {
      if (!request.Is(kProgress)) request.Reject();
      if (progress) conversation_.channel().Answer(kProgress, request, progress);
    };
  }

  const std::shared_ptr<Pool> pool_;
  Conversation conversation_;
  CancelRelay relay_{conversation_};
};

}  // namespace

std::unique_ptr<Maintainer> OpenLocalMaintainer(std::shared_ptr<Instance> instance, Access access) {
  return std::make_unique<LocalMaintainer>(std::move(instance), std::move(access));
}

std::unique_ptr<Maintainer> MaintainerAt(OpenedLocation location) {
  if (auto* pool = std::get_if<std::shared_ptr<Pool>>(&location)) {
    return std::make_unique<RemoteMaintainer>(std::move(*pool));
  }
  return OpenLocalMaintainer(std::get<std::shared_ptr<Instance>>(std::move(location)));
}

}  // namespace colonnade::remote
