// What sets one run apart from another.
#pragma once

#include "sim/run/simulate.hpp"

namespace gpusim::report {

// "8 more warps hide DRAM latency, and nothing is spilled", or "that one issues 40% more instructions".
std::string why_it_wins(const sim::Arch& arch, const sim::Result& winner, const sim::Result& loser);

// For runs whose code and launch may both differ: "has 8 warps per SM against 16, limited by shared memory".
std::string why_it_loses(const sim::Arch& arch, const sim::Result& winner, const sim::Result& loser);

}  // namespace gpusim::report
