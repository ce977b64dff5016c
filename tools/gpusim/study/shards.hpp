// Sharing a study out among machines.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace gpusim::study {

inline constexpr std::size_t kMostShards = 100'000;

struct Shard {
  std::size_t number = 1;  // from 1
  std::size_t count = 1;
};

// Points are dealt out in rounds, each starting one shard later, so that no shard gets every slow value of an axis.
inline std::size_t shard_of(std::size_t point, std::size_t count) { return (point + point / count) % count + 1; }

struct SlurmJob {
  std::filesystem::path study;
  std::filesystem::path folder;  // of the results
  std::size_t shard_count = 1;
  std::set<std::size_t> shards;            // those with work left
  std::vector<std::string> options;        // for sbatch
  std::vector<std::string> merge_options;  // for gpusim, in the job that merges
};

// Writes the scripts, and returns their folder, where the logs go too. Everything here throws InputError.
std::filesystem::path write_slurm_scripts(const SlurmJob& job);

// Each returns the id of its job, or the ids with colons between if the tasks are too many for one array. With `waits`,
// only when every task has ended, well or not.
std::string submit_array(const SlurmJob& job, bool waits);
std::string submit_merge(const SlurmJob& job, const std::string& array);

}  // namespace gpusim::study
