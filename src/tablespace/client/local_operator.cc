#include <utility>

#include "tablespace/client/operator.h"

namespace colonnade::tablespace {
namespace {

class LocalOperator final : public Operator {
 public:
  LocalOperator(Tablespaces& tablespaces, const CancelToken& cancel)
      : tablespaces_(tablespaces), cancel_(cancel) {}

  VersionNumber Deploy(std::vector<DeployRequest> requests, bool /*waits*/) override {
    Deployment deployment(tablespaces_, std::move(requests), owner_);
    deployment.Stage(cancel_, [](const std::string& /*message*/) {});
    cancel_.ThrowIfCancelled();
    deployment.Commit();
    return deployment.number();
  }

  void Rollback(const std::vector<Switch>& switches) override {
    tablespaces_.Rollback(switches, owner_);
  }

  void Drop(const std::string& tablespace) override { tablespaces_.Drop(tablespace, owner_); }

  std::vector<ListedVersion> List() override {
    std::vector<ListedVersion> listed;
    for (const VersionPtr& served : tablespaces_.Served(owner_)) {
      for (const VersionPtr& kept : tablespaces_.VersionsOf(served->record.tablespace, owner_)) {
        const VersionRecord& record = kept->record;
        listed.push_back({record.tablespace, record.number, record.created_millis, kept == served});
      }
    }
    return listed;
  }

 private:
  Tablespaces& tablespaces_;
  const CancelToken& cancel_;
  const Access owner_;
};

}  // namespace

std::unique_ptr<Operator> OperateHere(Tablespaces& tablespaces, const CancelToken& cancel) {
  return std::make_unique<LocalOperator>(tablespaces, cancel);
}

}  // namespace colonnade::tablespace
