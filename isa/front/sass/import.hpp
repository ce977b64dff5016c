// NVIDIA's machine code, SASS, as an allocated program. docs/design/machine-code.md describes how.
#pragma once

#include <cstdint>
#include <string>

#include "isa/front/sass/disassembly.hpp"
#include "isa/front/sass/live_registers.hpp"
#include "isa/ir/program.hpp"

namespace gpusim::isa::sass {

inline constexpr int kOldestTarget = 70;
inline constexpr int kNewestTarget = 90;

struct ImportedKernel {
  Program program;  // but for its AllocationStamp's GPU and budget
  std::uint32_t registers = 0;
  std::uint32_t shared_bytes = 0;  // static, without the driver's part
  std::uint32_t stack_bytes = 0;
  std::uint32_t array_bytes = 0;  // the part of the stack that is not spills
  std::uint32_t barriers = 0;
  // Counted in the code, with the functions that the kernel calls.
  std::uint32_t spill_store_bytes = 0;
  std::uint32_t spill_load_bytes = 0;
  LivePeak peak;
};

// The kernels, with their parameters and no code, and the variables: what a launch is checked against.
Program declare_kernels(const Disassembly& module);

// Throws InputError, which names any instruction that gpusim does not know.
ImportedKernel import_kernel(const Disassembly& module, const std::string& kernel);

}  // namespace gpusim::isa::sass
