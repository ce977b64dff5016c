// A kernel from machine code: a .sass file, AMDGCN assembly, a cubin, a fatbin, a code object, an executable or a
// library; or from what `cuobjdump -ptx` prints of one, or from LLVM IR for an AMD GPU.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "isa/ir/program.hpp"
#include "sim/input/vendor_input.hpp"

namespace gpusim::sim {

// The kernels of that assembly, with no code. Throws InputError.
isa::Program declare_amdgcn(std::string_view assembly, const std::string& name, const isa::SymbolBases& bases = {});

bool is_machine_code(const std::filesystem::path& file);

// Gives the module that holds the kernel: from its PTX where the file has that, and else with no code. Throws
// InputError.
isa::Program read_machine_code(const std::filesystem::path& file, const std::string& kernel, const GpuForCode& gpu,
                               VendorInput& vendor);

}  // namespace gpusim::sim
