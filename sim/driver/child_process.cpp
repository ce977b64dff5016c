#include "sim/driver/child_process.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/eventfd.h>
#include <sys/wait.h>

#include <atomic>
#include <cstring>
#include <utility>

#include "sim/toolchain/process.hpp"

namespace gpusim::sim {
namespace {

std::atomic<pid_t> running_child = 0;

// The terminal has sent its own signals to the child too.
void pass_on(int signal, siginfo_t* sender, void*) {
  if (const pid_t child = running_child; child != 0 && sender->si_code != SI_KERNEL) kill(child, signal);
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!variables.contains(std::string(*entry, std::strcspn(*entry, "=")))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

}  // namespace

ChildProcess::ChildProcess(const std::filesystem::path& executable, std::vector<std::string> command,
                           const std::map<std::string, std::string>& variables)
    : ended_(eventfd(0, EFD_CLOEXEC), "watch the program") {
  std::vector<std::string> environment = environment_with(variables);
  // gpusim ignores this signal for its own sake.
  sigset_t to_default;
  sigemptyset(&to_default);
  sigaddset(&to_default, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &to_default);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  const int error = posix_spawn(&id_, executable.c_str(), nullptr, &attributes, pointers_to(command).data(),
                                pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw InputError(fmt::format("cannot run {}: {}", command[0], std::strerror(error)));

  running_child = id_;
  struct sigaction action {};
  action.sa_sigaction = pass_on;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &action, &handlers_before_[i]);
  // The child is left to be reaped, so that its number stays its own while signals may go to it.
  watcher_ = std::thread([id = id_, file = ended()] {
    siginfo_t ignored;
    while (waitid(P_PID, id, &ignored, WEXITED | WNOWAIT) != 0 && errno == EINTR) continue;
    eventfd_write(file, 1);
  });
}

ExitStatus ChildProcess::wait() {
  constexpr int kSignalBase = 128;
  watcher_.join();
  running_child = 0;
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &handlers_before_[i], nullptr);
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  return WIFSIGNALED(status) ? ExitStatus{kSignalBase + WTERMSIG(status), WTERMSIG(status)}
                             : ExitStatus{WEXITSTATUS(status)};
}

ChildProcess::~ChildProcess() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  wait();
}

}  // namespace gpusim::sim
