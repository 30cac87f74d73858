#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/input_place.h"
#include "load/input_file.h"

namespace colonnade::hql {

// The target of INTO FILE. Unless it is committed, the file stays as it was.
class OutputFile {
 public:
  virtual ~OutputFile() = default;

  virtual void Write(std::string_view bytes) = 0;
  virtual void Commit() = 0;
};

// All that a session knows of the world outside its database. Calls may come from any thread, but
// never two at once. What they throw fails the statement.
class Host {
 public:
  virtual ~Host() = default;

  // Results, in whole lines.
  virtual void Print(std::string_view text) = 0;
  // Progress, statistics and notices, which may be hidden. The text need not end a line.
  virtual void Inform(std::string_view text) = 0;
  // Tells of input that was passed over, without a final newline.
  virtual void Warn(std::string_view message) = 0;

  // Paths are as the user wrote them, and `-` is the client's own input.
  virtual InputPlace FindInput(const std::string& path) = 0;
  InputFile OpenInput(const std::string& path);
  virtual std::unique_ptr<OutputFile> CreateOutput(const std::string& path) = 0;
};

}  // namespace colonnade::hql
