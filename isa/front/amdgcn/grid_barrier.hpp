// The barrier of the GWS unit, which a cooperative grid uses up to gfx90a, as an atomic and a loop that polls.
#pragma once

#include <vector>

#include "isa/front/amdgcn/translation.hpp"

namespace gpusim::isa::amdgcn {

inline constexpr std::string_view kGwsBarrier = "ds_gws_barrier";

// The loop that follows such a line. Its addresses lie within that line's encoding.
std::vector<CodeLine> wait_for_grid(const CodeLine& barrier);

Rules grid_barrier_rules();

}  // namespace gpusim::isa::amdgcn
