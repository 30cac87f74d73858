#include "remote/host/distant_user.h"

#include "remote/shells/operations.h"

namespace colonnade::remote {

class DistantUser::Output final : public hql::OutputFile {
 public:
  explicit Output(DistantUser& user) : user_(user) {}

  void Write(std::string_view bytes) override { user_.Stream(kWriteOutput, bytes); }
  void Commit() override {
    user_.statement_->WaitForClient([&] { user_.channel_.Call(kCommitOutput); });
  }

 private:
  DistantUser& user_;
};

void DistantUser::EndStatement() {
  statement_ = nullptr;
  uploads_.reset();
}

void DistantUser::Print(std::string_view text) { Stream(kPrint, text); }

void DistantUser::Inform(std::string_view text) { Stream(kInform, text); }

void DistantUser::Warn(std::string_view message) { Stream(kWarn, message); }

InputPlace DistantUser::FindInput(const std::string& path) {
  if (!uploads_) {
    uploads_.emplace(channel_, commons_.service.instance().resources().temp_dir,
                     commons_.upload_bytes);
  }
  InputPlace place;
  statement_->WaitForClient([&] { place = uploads_->Fetch(path); });
  return place;
}

std::unique_ptr<hql::OutputFile> DistantUser::CreateOutput(const std::string& path) {
  statement_->WaitForClient([&] { channel_.Call(kCreateOutput, path); });
  return std::make_unique<Output>(*this);
}

void DistantUser::ShowProgress(std::string_view stage, std::optional<double> fraction) {
  statement_->WaitForClient([&] { channel_.Send(kProgress, stage, fraction); });
}

std::string DistantUser::WithClientNames(const std::string& message) const {
  return uploads_ ? uploads_->WithClientNames(message) : message;
}

void DistantUser::Stream(const Operation<NoReply(std::string_view)>& operation,
                         std::string_view bytes) {
  const size_t most = channel_.max_bytes() / 2;
  statement_->WaitForClient([&] {
    for (size_t sent = 0; sent < bytes.size(); sent += most) {
      channel_.Send(operation, bytes.substr(sent, most));
    }
  });
}

}  // namespace colonnade::remote
