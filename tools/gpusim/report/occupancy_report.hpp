// Occupancy, explained: each resource's limit, the headroom, and the cut that gains a step.
#pragma once

#include <span>

#include "sim/config/arch.hpp"
#include "sim/toolchain/compiler_report.hpp"
#include "tools/gpusim/report/data_formats.hpp"

namespace gpusim::report {

std::string occupancy_report(Format format, const sim::Arch& arch, const isa::Usage& usage);

// A row for each kernel. `launch` gives the block size, the dynamic shared memory and the clusters.
std::string occupancy_report(Format format, const sim::Arch& arch, const isa::Usage& launch,
                             std::span<const sim::ReportedKernel> kernels);

// "20 of 64 warps per SM (5 blocks), limited by registers", or why the kernel cannot launch.
std::string occupancy_sentence(const sim::Arch& arch, const isa::Usage& usage,
                               std::optional<int> reported_waves = std::nullopt);

// "30 clusters of 4 blocks resident, leaving 12 of 132 SMs idle", for a launch with clusters.
std::string cluster_sentence(const sim::Arch& arch, const isa::Usage& usage);

// "80 registers would allow 24 warps", or nothing if no single cut gains a block.
std::string next_step_sentence(const sim::Arch& arch, const isa::Usage& usage);

}  // namespace gpusim::report
