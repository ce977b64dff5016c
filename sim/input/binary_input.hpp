// A kernel from machine code: a .sass file, a cubin, a fatbin, an executable or a library; or from what
// `cuobjdump -ptx` prints of one.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "isa/ir/program.hpp"
#include "sim/input/vendor_input.hpp"

namespace gpusim::sim {

bool is_machine_code(const std::filesystem::path& file);

// Gives the module that holds the kernel: from its PTX where the file has that, and else with no code. Throws
// InputError.
isa::Program read_machine_code(const std::filesystem::path& file, const std::string& kernel, std::optional<int> gpu,
                               VendorInput& vendor);

}  // namespace gpusim::sim
