// The options that steer the compiler.
#pragma once

#include "isa/compile.hpp"
#include "tools/gpusim/cli/arguments.hpp"

namespace gpusim::cli {

inline constexpr std::uint32_t kMostRegisters = 4096;

OptionGroup compile_options();

isa::CompileOptions read_compile_options(const Arguments& arguments);

}  // namespace gpusim::cli
