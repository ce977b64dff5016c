// A kernel as the vendor's compiler builds it.
#pragma once

#include <string>
#include <vector>

#include "sim/run/build.hpp"

namespace gpusim::sim {

// Why it cannot build this, whichever tools are installed; empty if nothing is known against it.
std::string obstacle_to_real_build(const Arch& arch, const Input& input, const BuildOptions& options);

// Of the options, only the budget counts. Throws InputError.
Build build_real(const Arch& arch, const Input& input, const isa::CompileOptions& options);

// A way to ask the user's own tools for a build.
struct Spelling {
  std::string tool;
  std::string text;
};

// Those that ptxas was tried with, and that gave the code of `build`, which has this cap.
std::vector<Spelling> spellings_of_cap(const Arch& arch, const Input& input, const Build& build, std::uint32_t cap,
                                       unsigned jobs);

}  // namespace gpusim::sim
