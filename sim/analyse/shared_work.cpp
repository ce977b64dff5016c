#include "sim/analyse/shared_work.hpp"

#include <algorithm>
#include <map>

namespace gpusim::sim {

void SharedWork::lend_to(RunRequest& request) {
  const std::scoped_lock lock(making_);
  if (!buffers_) buffers_ = std::make_shared<const StagedBuffers>(stage_buffers(request.workload->launch));
  request.buffers = buffers_;
  if (!census_) census_ = share_census(request, census_threads_);
  request.census = census_;
}

std::vector<std::shared_ptr<SharedWork>> share_work(std::span<const Workload* const> workloads, unsigned threads) {
  std::map<const Workload*, std::shared_ptr<SharedWork>> by_workload;
  for (const Workload* workload : workloads) by_workload[workload];
  // A census gets twice its share of the threads, since other runs end, or wait for it.
  for (auto& [workload, work] : by_workload)
    work = std::make_shared<SharedWork>(
        std::clamp<std::size_t>(std::size_t{2} * threads / by_workload.size(), 1, threads));
  std::vector<std::shared_ptr<SharedWork>> shared;
  shared.reserve(workloads.size());
  for (const Workload* workload : workloads) shared.push_back(by_workload[workload]);
  return shared;
}

}  // namespace gpusim::sim
