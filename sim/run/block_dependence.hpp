// What a kernel's code shows of whether its blocks can run without each other.
#pragma once

#include <string_view>

#include "sim/exec/code.hpp"

namespace gpusim::sim {

inline constexpr std::string_view kBlocksMayWait = "blocks may wait for one another";

// Whether a block may loop on what another writes, so that no part of the grid can run without the rest.
bool blocks_may_wait_for_each_other(const Code& code);
// The same, but counting plain loads, which are no promise of waiting.
bool loops_may_see_other_blocks(const Code& code);
// Whether it asks for its SM or for heap memory, whose answers depend on where and when a block runs.
bool depends_on_placement(const Code& code);

// Whether the outcome of any instruction can depend on the progress of other blocks.
bool communicates_across_blocks(const Code& code);

}  // namespace gpusim::sim
