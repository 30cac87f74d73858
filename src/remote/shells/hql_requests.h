#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "hql/statements/host.h"
#include "remote/client/file_sender.h"

namespace colonnade::remote {

// Passes the server's requests during one HQL statement on to `host`. It reads and writes only the
// files that the statement names for that.
class HqlRequests {
 public:
  // The arguments must outlive this.
  HqlRequests(const Conversation& conversation, hql::Host& host, std::string_view statement);

  void Answer(const Frame& request);

 private:
  InputPlace FindInput(const std::string& path);
  void CreateOutput(const std::string& path);
  void WriteOutput(std::string_view bytes);
  void CommitOutput();

  Channel& channel_;
  hql::Host& host_;
  const std::string_view statement_;
  FileSender files_;
  std::unique_ptr<hql::OutputFile> output_;
  std::optional<Failure> write_failure_;
};

}  // namespace colonnade::remote
