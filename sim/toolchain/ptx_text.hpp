// The few changes that gpusim makes to a user's PTX before ptxas reads it. None moves a line.
#pragma once

#include <string>
#include <string_view>

#include "isa/ir/program.hpp"

namespace gpusim::sim {

// What its .target says, such as sm_90a; empty if it has none.
std::string target_of_ptx(std::string_view ptx);
std::string with_target(std::string ptx, std::string_view target);
std::string with_version(std::string ptx, std::string_view version);

inline constexpr int kHopperSm = 90;
// sm_90a if it has an instruction that needs that, such as wgmma, and otherwise sm_90.
std::string least_hopper_target(std::string_view ptx);

// Where the PTX names no source file, gives each instruction its own line as its source. `parsed` is the same PTX.
std::string with_own_lines(std::string_view ptx, const isa::Program& parsed);

// Replaces a kernel's .maxntid, .minnctapersm and .maxnreg by `directives`. PTX that lacks the kernel stays as it is.
std::string with_directives(std::string ptx, std::string_view kernel, std::string_view directives);
// The same, but the kernel keeps its own.
std::string with_added_directives(std::string ptx, std::string_view kernel, std::string_view directives);

// A PTX string holds only ASCII, and ends at its first quote; other bytes go in octal, as compilers write them.
std::string escape_for_ptx(std::string_view path);

}  // namespace gpusim::sim
