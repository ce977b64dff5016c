// The text report of one build, and of its run if it had one.
#pragma once

#include "sim/run/simulate.hpp"

namespace gpusim::report {

inline constexpr std::string_view kStoresNothing =
    "This launch stores nothing to global memory, so its time may not be that of real work; check its arguments.";

std::string kernel_text(const sim::Arch& arch, const sim::Build& build, const sim::Timing* timing = nullptr,
                        const std::vector<isa::LeastBudget>& least = {});

}  // namespace gpusim::report
