#include "sim/toolchain/cuda_toolkit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cstdlib>
#include <functional>
#include <mutex>

#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "sim/toolchain/compiler_report.hpp"
#include "sim/toolchain/process.hpp"
#include "sim/toolchain/user_folders.hpp"

namespace gpusim::sim {
namespace {

namespace fs = std::filesystem;

std::mutex added_folders_lock;
std::vector<fs::path> added_folders;

// conda-forge's Triton brings nvcc and ptxas, but not the headers without which nvcc compiles nothing.
bool lacks_headers(const fs::path& bin) {
  std::error_code ignored;
  if (!fs::exists(bin / "../conda-meta", ignored) || !fs::exists(bin / "nvcc", ignored)) return false;
  std::vector<fs::path> roots{bin / ".."};
  for (const fs::directory_entry& target : fs::directory_iterator(bin / "../targets", ignored)) roots.push_back(target);
  return std::ranges::none_of(
      roots, [&](const fs::path& root) { return fs::exists(root / "include/cuda_runtime.h", ignored); });
}

std::vector<fs::path> toolkit_folders() {
  if (const std::optional<fs::path> only = folder_in_variable(kCudaHomeVariable)) return {*only / "bin"};
  std::vector<fs::path> folders = folders_on_path();
  if (const std::optional<fs::path> home = folder_in_variable("CUDA_HOME")) folders.push_back(*home / "bin");
  folders.emplace_back("/usr/local/cuda/bin");
  if (const std::optional<fs::path> data = user_folder("XDG_DATA_HOME", ".local/share"))
    folders.insert(folders.end(), {*data / "cuda/bin", *data / "cuda-sm70/bin"});
  const std::scoped_lock lock(added_folders_lock);
  folders.insert(folders.end(), added_folders.begin(), added_folders.end());
  // A whole toolkit goes first, so that its ptxas reads the PTX of its nvcc.
  std::stable_partition(folders.begin(), folders.end(), std::not_fn(lacks_headers));
  return folders;
}

}  // namespace

void add_cuda_tool_folder(const fs::path& folder) {
  const std::scoped_lock lock(added_folders_lock);
  added_folders.push_back(folder);
}

std::vector<fs::path> find_cuda_tools(const std::string& name) {
  std::vector<fs::path> found;
  for (const fs::path& folder : toolkit_folders()) {
    if (name == "nvcc" && lacks_headers(folder)) continue;
    if (const std::optional<fs::path> tool = find_program((folder / name).string()))
      found.push_back(fs::absolute(*tool));
  }
  return found;
}

fs::path require_cuda_tool(const std::string& name) {
  const std::vector<fs::path> found = find_cuda_tools(name);
  if (!found.empty()) return found.front();
  if (const std::optional<fs::path> only = folder_in_variable(kCudaHomeVariable))
    throw InputError(fmt::format("{} is not in {}, which {} names", name, (*only / "bin").string(), kCudaHomeVariable));
  throw InputError(fmt::format("{} is not installed; run tools/install-cuda, or put a CUDA toolkit on PATH", name));
}

std::string identity_of(const fs::path& tool) {
  std::error_code ignored;
  return fmt::format("{} {} {}", fs::canonical(tool, ignored).string(), fs::file_size(tool, ignored),
                     fs::last_write_time(tool, ignored).time_since_epoch().count());
}

std::string version_of(const fs::path& tool) {
  const std::string said = run_tool({tool.string(), "--version"}, "give its version");
  const std::size_t mark = said.find(", V");
  return mark == std::string::npos ? "" : boost::trim_copy(std::string(line_of(said.substr(mark + 3), 1)));
}

std::string run_tool(const std::vector<std::string>& command, const std::string& purpose,
                     const fs::path& working_folder) {
  const TemporaryFolder scratch;
  const bool succeeded = run_program(command, scratch.path() / "log", working_folder);
  std::string log = read_text_file(scratch.path() / "log");
  if (succeeded) return log;
  boost::trim(log);
  if (log.empty())
    log =
        fmt::format("{} stopped without a message; if it is damaged, tools/install-cuda installs another", command[0]);
  const std::string heading = fmt::format("{} could not {}:", fs::path(command[0]).filename().string(), purpose);
  throw InputError({heading + "\n" + log, heading + " " + first_error(log)});
}

std::optional<int> sm_number(std::string_view target) {
  if (!target.starts_with("sm_") && !target.starts_with("compute_")) return std::nullopt;
  target.remove_prefix(target.find('_') + 1);
  int number = 0;
  const bool is_number = std::from_chars(target.data(), target.data() + target.size(), number).ec == std::errc();
  return is_number ? std::optional(number) : std::nullopt;
}

}  // namespace gpusim::sim
