// What reports call things, in the vendor's words.
#pragma once

#include <string>

#include "sim/analyse/profile.hpp"
#include "sim/config/vocabulary.hpp"
#include "sim/run/build.hpp"
#include "sim/timing/memory/traffic.hpp"
#include "sim/timing/wave_states.hpp"

namespace gpusim::report {

std::string phrase_for(const sim::Arch& arch, isa::Resource resource);
std::string phrase_for(const sim::Arch& arch, sim::Activity activity);
std::string phrase_for(const sim::Arch& arch, sim::Traffic traffic);
std::string phrase_for(const sim::Arch& arch, sim::Phase phase);
std::string phrase_for(sim::Validation validation);
inline constexpr std::string_view kWhatIf =
    "What if: this is NVIDIA's PTX on an AMD GPU, and no AMD compiler would produce this code. For advice, give HIP.";

// "ptxas 13.0.88 -arch=sm_90"
std::string phrase_for(const sim::CompilerUsed& compiler);

// "registers and warp slots"
std::string limiters_of(const sim::Arch& arch, const isa::Occupancy& occupancy);

}  // namespace gpusim::report
