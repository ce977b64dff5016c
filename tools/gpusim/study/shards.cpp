#include "tools/gpusim/study/shards.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "sim/toolchain/process.hpp"

namespace gpusim::study {
namespace {

namespace fs = std::filesystem;

fs::path scripts_folder(const SlurmJob& job) { return fs::absolute(job.folder / "slurm").lexically_normal(); }

std::string shell_word(const fs::path& path) {
  std::string word = "'";
  for (const char letter : path.string()) word += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  return word + "'";
}

std::string script(const SlurmJob& job, std::string_view task) {
  std::error_code ignored;
  const fs::path program = fs::read_symlink("/proc/self/exe", ignored);
  return fmt::format(
      "#!/bin/sh\n#SBATCH --job-name=gpusim-study\ncd {} || exit 2\nexec {} study {} --output {} \\\n  --jobs "
      "\"${{SLURM_CPUS_PER_TASK:-1}}\" {}\n",
      shell_word(fs::current_path()), shell_word(program.empty() ? "gpusim" : program), shell_word(job.study),
      shell_word(fs::absolute(job.folder)), task);
}

// "1-3,7"
std::string task_list(const std::set<std::size_t>& shards) {
  std::string list;
  for (const std::size_t shard : shards) {
    if (!shards.contains(shard - 1)) {
      list += fmt::format("{}{}", list.empty() ? "" : ",", shard);
    } else if (!shards.contains(shard + 1)) {
      list += fmt::format("-{}", shard);
    }
  }
  return list;
}

struct UsersOptions {
  std::vector<std::string> others;
  std::string throttle;  // such as %20
};

// The tasks are gpusim's to choose, so of --array only the limit on those that run at once is kept.
UsersOptions part_options(const std::vector<std::string>& options) {
  UsersOptions parted;
  for (auto option = options.begin(); option != options.end(); ++option) {
    if (!option->starts_with("--array") && !option->starts_with("-a")) {
      parted.others.push_back(*option);
      continue;
    }
    if ((*option == "--array" || *option == "-a") && std::next(option) != options.end()) ++option;
    parted.throttle = option->substr(std::min(option->find('%'), option->size()));
  }
  return parted;
}

// An array's indices must be below this.
std::size_t max_array_size(const fs::path& folder) {
  constexpr std::size_t kSlurmsDefault = 1001;
  const std::optional<fs::path> scontrol = sim::find_program("scontrol");
  if (!scontrol || !sim::run_program({scontrol->string(), "show", "config"}, folder / "scontrol.log"))
    return kSlurmsDefault;
  std::istringstream words(read_text_file(folder / "scontrol.log"));
  std::size_t size = kSlurmsDefault;
  for (std::string word; words >> word;) {
    if (word == "MaxArraySize") words >> word >> size;
  }
  if (size == 0)
    throw InputError("this cluster allows no job arrays (MaxArraySize is 0); use --shard I/N and then --merge");
  return size;
}

std::string submit(const SlurmJob& job, const std::vector<std::string>& options, std::string_view script_name,
                   const std::vector<std::string>& arguments = {}) {
  const std::optional<fs::path> sbatch = sim::find_program("sbatch");
  if (!sbatch)
    throw InputError(
        "--slurm needs sbatch, which is not on the PATH; with another scheduler, use --shard I/N and then --merge");
  const fs::path folder = scripts_folder(job);
  std::vector<std::string> command{sbatch->string(), "--parsable", "--chdir=" + folder.string()};
  std::ranges::move(part_options(job.options).others, std::back_inserter(command));
  command.insert(command.end(), options.begin(), options.end());
  command.push_back((folder / script_name).string());
  command.insert(command.end(), arguments.begin(), arguments.end());
  // With --wait its status is the tasks', so only a printed id shows that the job was taken.
  sim::run_program(command, folder / "sbatch.log");
  const std::string said = read_text_file(folder / "sbatch.log");
  std::istringstream lines(said);
  for (std::string line; std::getline(lines, line);) {
    std::string id = line.substr(0, line.find(';'));
    if (!id.empty() && id.find_first_not_of("0123456789") == std::string::npos) return id;
  }
  throw InputError("sbatch refused the job:\n" + said.substr(0, said.find_last_not_of('\n') + 1));
}

}  // namespace

fs::path write_slurm_scripts(const SlurmJob& job) {
  fs::path folder = scripts_folder(job);
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  write_file(folder / "shard.sh",
             script(job, fmt::format("--shard \"$((SLURM_ARRAY_TASK_ID + ${{1:-0}}))/{}\"", job.shard_count)));
  std::string merge = "--merge";
  for (const std::string& option : job.merge_options) merge += " " + shell_word(option);
  write_file(folder / "merge.sh", script(job, merge));
  return folder;
}

std::string submit_array(const SlurmJob& job, bool waits) {
  const std::size_t size = max_array_size(scripts_folder(job));
  const std::string throttle = part_options(job.options).throttle;
  std::map<std::size_t, std::set<std::size_t>> arrays;  // by what their script adds to an index
  for (const std::size_t shard : job.shards) arrays[shard - shard % size].insert(shard % size);
  std::vector<std::string> ids;
  for (const auto& [offset, tasks] : arrays) {
    std::vector<std::string> options{"--array=" + task_list(tasks) + throttle, "--output=shard-%A-%a.log"};
    // A throttle holds within one array, so several take turns.
    if (!throttle.empty() && !ids.empty() && !waits) options.push_back("--dependency=afterany:" + ids.back());
    if (waits) options.emplace_back("--wait");
    ids.push_back(submit(job, options, "shard.sh",
                         offset == 0 ? std::vector<std::string>() : std::vector{std::to_string(offset)}));
  }
  return fmt::to_string(fmt::join(ids, ":"));
}

std::string submit_merge(const SlurmJob& job, const std::string& array) {
  return submit(job, {"--dependency=afterany:" + array, "--output=merge-%j.log"}, "merge.sh");
}

}  // namespace gpusim::study
