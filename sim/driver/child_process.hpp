// The user's program, as a child with this process's streams and folder.
#pragma once

#include <sys/types.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "sim/driver/descriptor.hpp"

namespace gpusim::sim {

struct ExitStatus {
  int code = 0;    // as a shell gives it
  int signal = 0;  // that ended it, if any
};

// While it lives, the terminal's Ctrl-C is the child's affair, and a request to end is passed on to it. Only one may
// exist at a time.
class ChildProcess {
 public:
  // `variables` are added to the environment. Throws InputError.
  ChildProcess(const std::filesystem::path& executable, std::vector<std::string> command,
               const std::map<std::string, std::string>& variables);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  // Kills it if it still runs.
  ~ChildProcess();

  // Becomes readable when it has ended.
  int ended() const { return ended_.number(); }
  ExitStatus wait();

 private:
  static constexpr std::array kSignals{SIGINT, SIGQUIT, SIGTERM, SIGHUP};

  Descriptor ended_;
  pid_t id_ = 0;
  std::array<struct sigaction, kSignals.size()> handlers_before_{};
  std::thread watcher_;
};

}  // namespace gpusim::sim
