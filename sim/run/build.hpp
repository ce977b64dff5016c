// A kernel compiled for one GPU, and how much of it stays resident.
#pragma once

#include <optional>

#include "isa/compile.hpp"
#include "sim/config/arch.hpp"
#include "sim/input/input.hpp"

namespace gpusim::sim {

// The registers that a production compiler reported, which then decide residency in place of ours, up to the budget.
struct RealRegisters {
  int vgprs = 0;
  int agprs = 0;
  std::optional<int> sgprs;
};

struct BuildOptions {
  isa::CompileOptions compile;  // the kernel, the block and dynamic shared memory come from the input
  std::optional<RealRegisters> real_registers;
};

struct Build {
  isa::Compiled compiled;
  isa::Usage usage;
  isa::Occupancy occupancy;
  bool block_is_assumed = false;  // nothing gave a block size
  bool has_real_registers = false;

  const isa::Function& kernel() const { return compiled.program.functions.front(); }
  std::uint32_t max_regs() const { return compiled.program.allocated.value().max_regs; }
};

// Throws InputError. A kernel that is too large to launch still builds.
Build build_kernel(const Arch& arch, const Input& input, const BuildOptions& options = {});

// Of a thread, in scratch and in shared memory.
std::uint32_t spilled_bytes(const Build& build);

// Throws InputError if no block can be resident.
void require_launchable(const Arch& arch, const Build& build);

// Why a kernel with no resident block cannot launch, and what would: "...; 128 registers or 384 threads would fit".
std::string why_no_launch(const Arch& arch, const isa::Usage& usage);

}  // namespace gpusim::sim
