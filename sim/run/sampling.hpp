// Times a few SMs, with their share of the blocks and of the memory system, and extrapolates. See docs/design/speed.md.
#pragma once

#include "sim/run/block_survey.hpp"
#include "sim/timing/run_gpu.hpp"

namespace gpusim::sim {

// Whether a block may loop on what another writes, so that no part of the grid can run without the rest.
bool blocks_may_wait_for_each_other(const Code& code);
// The same, but counting plain loads, which are no promise of waiting.
bool loops_may_see_other_blocks(const Code& code);

// The sample of a plan for the whole launch: the smallest, or a larger one if that keeps within `affordable`
// instructions. It has no list of blocks where it would leave nothing out.
GpuPlan plan_sample(const Arch& arch, const GpuPlan& whole, isa::Dim3 grid, const BlockSurvey& survey,
                    std::uint64_t affordable);

// What the whole launch would give.
GpuResult extrapolate(const Arch& arch, const GpuPlan& sample, isa::Dim3 grid, const GpuResult& result);

}  // namespace gpusim::sim
