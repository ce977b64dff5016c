// Runs other programs, never through a shell.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gpusim::sim {

std::vector<std::filesystem::path> folders_on_path();
// Looks along PATH, unless the name has a folder in it.
std::optional<std::filesystem::path> find_program(const std::string& name);

// As posix_spawn takes its arguments and its environment, with a null at the end.
std::vector<char*> pointers_to(std::vector<std::string>& words);

// Sends both of its outputs to `log`, which lies in a temporary folder, and says whether it ended with status 0. Throws
// Interrupted.
bool run_program(const std::vector<std::string>& command, const std::filesystem::path& log,
                 const std::filesystem::path& working_folder = {});

// A fresh private folder, removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace gpusim::sim
