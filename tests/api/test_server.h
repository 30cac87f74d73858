#pragma once

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace colonnade {

// `colonnade serve` on a folder, with only its HTTP port. It is killed when this goes.
class TestServer {
 public:
  explicit TestServer(const std::filesystem::path& folder, std::string_view flags = "") {
    std::string command =
        fmt::format("exec '{}' serve --db '{}' --http-port 0 --log-level error {} {}",
                    COLONNADE_PROGRAM, folder.string(), kOtherPortsOff, flags);
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw std::runtime_error("Cannot make a pipe");
    output_.reset(::fdopen(ends[0], "r"));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    std::string shell = "/bin/sh";
    std::string option = "-c";
    const std::array<char*, 4> arguments = {shell.data(), option.data(), command.data(), nullptr};
    const int status =
        posix_spawn(&process_, shell.c_str(), &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    ::close(ends[1]);

    std::array<char, 256> line{};
    while (status == 0 && std::fgets(line.data(), line.size(), output_.get()) != nullptr) {
      const std::string_view text = line.data();
      if (text.starts_with("http ")) address_ = text.substr(5, text.size() - 6);
      if (text == "ready\n") return;
    }
    throw std::runtime_error("The server did not start");
  }
  ~TestServer() {
    ::kill(process_, SIGKILL);
    ::waitpid(process_, nullptr, 0);
  }
  TestServer(const TestServer&) = delete;
  TestServer& operator=(const TestServer&) = delete;

  std::string url() const { return "colonnade://" + address_; }

 private:
  static constexpr std::string_view kOtherPortsOff =
      "--hbase-port off --thrift2-port off --rest-port off --hive-port off --flight-port off";

  pid_t process_ = 0;
  std::unique_ptr<FILE, int (*)(FILE*)> output_{nullptr, std::fclose};
  std::string address_;
};

}  // namespace colonnade
