// The host's arrays among a launch's buffers and variables, for a run that leaves its writes in them.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "sim/input/staging.hpp"

namespace gpusim::sim {

class HostOutputs {
 public:
  // From now on, a write to a read-only array in the staged context or in a snapshot of it throws InputError.
  HostOutputs(const LaunchPlan& plan, const isa::Program& allocated, StagedBuffers& staged);

  bool empty() const { return buffers_.empty() && variables_.empty(); }
  // After a run of every block.
  void write_back(const Context& context) const;

 private:
  std::vector<std::uint64_t> buffers_;
  std::vector<std::pair<std::uint64_t, isa::HostArray>> variables_;  // with their addresses
};

}  // namespace gpusim::sim
