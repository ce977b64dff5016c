// What reports call things, in the vendor's words.
#pragma once

#include <string>

#include "sim/analyse/profile.hpp"
#include "sim/config/vocabulary.hpp"
#include "sim/run/simulate.hpp"
#include "sim/timing/memory/traffic.hpp"
#include "sim/timing/wave_states.hpp"

namespace gpusim::report {

std::string phrase_for(const sim::Arch& arch, isa::Resource resource);
std::string phrase_for(const sim::Arch& arch, sim::Activity activity);
std::string phrase_for(const sim::Arch& arch, sim::Traffic traffic);
std::string phrase_for(const sim::Arch& arch, sim::Phase phase);
// "The mi100 model is checked against published figures."
std::string how_far_checked(const sim::Arch& arch);

// "ptxas 13.0.88 -arch=sm_90"
std::string phrase_for(const sim::CompilerUsed& compiler);

// "budget 64", "budget 64, set by .maxnreg", or "no budget given".
std::string budget_phrase(const sim::Build& build);

// "registers and warp slots"
std::string limiters_of(const sim::Arch& arch, const isa::Occupancy& occupancy);

// For a table's row: "128+64a"; "24 B" in memory or "-"; "memory latency 61%".
std::string registers_cell(const isa::Usage& usage);
std::string spills_cell(const sim::Build& build);
std::string main_stall_cell(const sim::Arch& arch, const sim::Timing& timing);
// The waves of an SM, achieved beside possible: "2.0 of 64".
std::string waves_cell(const sim::Arch& arch, const sim::Result& result);
// What keeps more waves from being resident: "the grid", or the resources.
std::string limiter_cell(const sim::Arch& arch, const sim::Result& result);

}  // namespace gpusim::report
