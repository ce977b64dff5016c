#include "sim/toolchain/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <thread>

#include "isa/support/error.hpp"
#include "isa/support/interruption.hpp"

namespace gpusim::sim {

namespace fs = std::filesystem;

namespace {

// A child that can be stopped leads a process group, so that the programs that it has started end with it.
bool ends_well(pid_t child, const StopFlag* stop) {
  int status = 0;
  for (pid_t ended = 0; ended != child;) {
    if (stop != nullptr && *stop) {
      kill(-child, SIGKILL);
      waitpid(child, &status, 0);
      throw Interrupted();
    }
    ended = waitpid(child, &status, stop != nullptr ? WNOHANG : 0);
    if (ended < 0 && errno != EINTR) return false;
    if (ended == 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

// A compiler that is killed leaves its temporary files, so it is given a folder that is removed anyway.
std::vector<std::string> environment_with_scratch(const fs::path& folder) {
  std::vector<std::string> variables{"TMPDIR=" + folder.string()};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("TMPDIR=")) variables.emplace_back(*variable);
  }
  return variables;
}

}  // namespace

std::vector<fs::path> folders_on_path() {
  const char* path = std::getenv("PATH");
  std::istringstream list(path == nullptr ? "" : path);
  std::vector<fs::path> folders;
  for (std::string folder; std::getline(list, folder, ':');) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

std::optional<fs::path> find_program(const std::string& name) {
  const auto runs = [](const fs::path& file) { return access(file.c_str(), X_OK) == 0 && fs::is_regular_file(file); };
  if (fs::path(name).has_parent_path()) return runs(name) ? std::optional<fs::path>(name) : std::nullopt;
  for (const fs::path& folder : folders_on_path()) {
    if (runs(folder / name)) return folder / name;
  }
  return std::nullopt;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

bool run_program(const std::vector<std::string>& command, const fs::path& log, const fs::path& working_folder) {
  std::vector<std::string> words = command;
  const std::vector<char*> arguments = pointers_to(words);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                   S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  if (!working_folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, working_folder.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  std::vector<std::string> variables;
  if (stop_flag() != nullptr) {
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    variables = environment_with_scratch(log.parent_path());
  }
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &actions, &attributes, arguments.data(),
                                variables.empty() ? environ : pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw InputError(fmt::format("cannot run {}: {}", command[0], std::strerror(error)));
  return ends_well(child, stop_flag());
}

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  std::string pattern = (fs::temp_directory_path(error) / "gpusim-XXXXXX").string();
  if (error || mkdtemp(pattern.data()) == nullptr) throw InputError("cannot make a temporary folder; check TMPDIR");
  path_ = fs::absolute(pattern);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace gpusim::sim
