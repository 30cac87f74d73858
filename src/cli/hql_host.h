#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "hql/statements/host.h"

namespace colonnade {

// Gives HQL this process's files and standard streams.
class ProcessHost final : public hql::Host {
 public:
  // If `script_on_input`, std::cin may have read ahead into the data that "-" names.
  ProcessHost(bool silent, bool script_on_input)
      : silent_(silent), script_on_input_(script_on_input) {}

  void Print(std::string_view text) override;
  void Inform(std::string_view text) override;
  void Warn(std::string_view message) override;
  InputPlace FindInput(const std::string& path) override;
  std::unique_ptr<hql::OutputFile> CreateOutput(const std::string& path) override;

 private:
  const bool silent_;
  const bool script_on_input_;
};

}  // namespace colonnade
