#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "hql/statements/host.h"
#include "remote/host/commons.h"
#include "remote/host/uploads.h"

namespace colonnade::remote {

// The client's screen and files, for the statement that is running. That gives up its turn while it
// waits for them, so a slow client holds up nobody else.
class DistantUser final : public hql::Host {
 public:
  DistantUser(Commons& commons, Channel& channel) : commons_(commons), channel_(channel) {}

  void BeginStatement(Activity::Statement& statement) { statement_ = &statement; }
  // Removes the statement's uploads.
  void EndStatement();

  void Print(std::string_view text) override;
  void Inform(std::string_view text) override;
  void Warn(std::string_view message) override;
  InputPlace FindInput(const std::string& path) override;
  std::unique_ptr<hql::OutputFile> CreateOutput(const std::string& path) override;
  void ShowProgress(std::string_view stage, std::optional<double> fraction);

  // As in Uploads.
  std::string WithClientNames(const std::string& message) const;

 private:
  class Output;

  // In as many frames as it takes.
  void Stream(const Operation<NoReply(std::string_view)>& operation, std::string_view bytes);

  Commons& commons_;
  Channel& channel_;
  Activity::Statement* statement_ = nullptr;
  std::optional<Uploads> uploads_;
};

}  // namespace colonnade::remote
