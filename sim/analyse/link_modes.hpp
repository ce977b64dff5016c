// One program built in each of the ways of linking it, as a build system would.
#pragma once

#include <vector>

#include "sim/run/simulate.hpp"

namespace gpusim::sim {

struct LinkTrial {
  LinkMode mode = LinkMode::Whole;
  Build build;
  std::optional<Timing> timing;  // if the input has a launch
  double build_seconds = 0;      // from parsed sources to allocated code, through objects where the mode has them
};

// The text of an object that holds one file, with code for each of the architectures.
std::string make_object(isa::Program unit, const std::optional<isa::LaunchSpec>& launch, std::span<const Arch> archs,
                        const isa::CompileOptions& options, bool is_lto);

// Separate, LTO and whole-program, in that order.
std::vector<LinkTrial> compare_link_modes(const Arch& arch, const Sources& sources, InputOptions input,
                                          const isa::CompileOptions& options, const SimulateOptions& simulation);

}  // namespace gpusim::sim
