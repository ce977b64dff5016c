// Chooses, from a census, the blocks to time. See docs/design/speed.md.
#pragma once

#include <optional>

#include "sim/run/census.hpp"
#include "sim/timing/gpu_plan.hpp"

namespace gpusim::sim {

// A sample has at least so many SMs, and at most half of those that the launch keeps busy.
inline constexpr std::uint32_t kFewestLeadingSms = 12;

// A sample of the first `blocks` on as few SMs as will take as long over it as all SMs do over all; none if the blocks
// are too uneven for that. The census must outlive it. A sample is less exact where a block spills, so less effort
// goes into finding one.
std::optional<GpuPlan> plan_leaders(const GpuPlan& whole, const Census& census, std::uint64_t blocks, bool spills);

}  // namespace gpusim::sim
