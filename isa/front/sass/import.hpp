// NVIDIA's machine code, SASS, as an allocated program. docs/design/machine-code.md describes how.
#pragma once

#include <cstdint>
#include <string>

#include "isa/front/sass/disassembly.hpp"
#include "isa/front/vendor/imported_kernel.hpp"
#include "isa/ir/address_space.hpp"
#include "isa/ir/program.hpp"

namespace gpusim::isa::sass {

inline constexpr int kOldestTarget = 70;
inline constexpr int kNewestTarget = 90;

// The kernels, with their parameters and no code, and the variables: what a launch is checked against.
Program declare_kernels(const Disassembly& module, const SymbolBases& bases = {});

// Throws InputError, which names any instruction that gpusim does not know.
ImportedKernel import_kernel(const Disassembly& module, const std::string& kernel, const SymbolBases& bases = {});

}  // namespace gpusim::isa::sass
