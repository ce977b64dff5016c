// The buffers and the census that the runs of one workload share. The first run makes them, and the last frees them.
#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "sim/run/request.hpp"

namespace gpusim::sim {

class SharedWork {
 public:
  explicit SharedWork(unsigned census_threads) : census_threads_(census_threads) {}

  // Throws InputError.
  void lend_to(RunRequest& request);

 private:
  unsigned census_threads_;
  std::mutex making_;
  std::shared_ptr<const StagedBuffers> buffers_;
  std::shared_ptr<SharedCensus> census_;
};

// For each run, given its workload. A run drops its pointer when it ends.
std::vector<std::shared_ptr<SharedWork>> share_work(std::span<const Workload* const> workloads, unsigned threads);

}  // namespace gpusim::sim
