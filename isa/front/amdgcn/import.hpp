// AMD's machine code, AMDGCN, as an allocated program. docs/design/machine-code.md describes how.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "isa/front/amdgcn/entry.hpp"
#include "isa/front/vendor/imported_kernel.hpp"

namespace gpusim::isa::amdgcn {

inline constexpr auto kProcessors = std::to_array<std::string_view>({"gfx908", "gfx90a", "gfx942", "gfx1100"});

// The kernels, with their parameters and no code, and the variables: what a launch is checked against.
Program declare_kernels(const Assembly& assembly, std::span<const KernelMetadata> kernels);

// Throws InputError, which names any instruction that gpusim does not know.
ImportedKernel import_kernel(const Assembly& assembly, const KernelMetadata& kernel);

}  // namespace gpusim::isa::amdgcn
