// The quick estimate: a few SMs with their share of the blocks and of the memory system. See docs/design/speed.md.
#pragma once

#include "sim/run/block_survey.hpp"
#include "sim/timing/run_gpu.hpp"

namespace gpusim::sim {

// The sample of a plan for the whole launch. It has no list of blocks where it would leave nothing out. It takes more
// than `sms` SMs only for blocks of uneven length, or for a grid that keeps fewer than twice as many busy.
GpuPlan plan_sample(const Arch& arch, const GpuPlan& whole, isa::Dim3 grid, const BlockSurvey& survey,
                    std::uint32_t sms);

// What the whole launch would give, from this or any other sample.
GpuResult extrapolate(const Arch& arch, const GpuPlan& sample, isa::Dim3 grid, const GpuResult& result);

}  // namespace gpusim::sim
