// What the driver and the hardware set up before a kernel's first instruction, as LLVM's AMDGPUUsage describes it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "isa/front/amdgcn/translation.hpp"

namespace gpusim::isa::amdgcn {

struct KernelArgument {
  std::string kind;  // such as by_value or hidden_block_count_x
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;
};

// A kernel's entry in the module's metadata.
struct KernelMetadata {
  std::string name;
  std::vector<KernelArgument> arguments;
  Directives directives;
  std::uint32_t argument_bytes = 0;
  std::uint32_t shared_bytes = 0;
  std::uint32_t stack_bytes = 0;
  std::uint32_t lanes = 64;
  std::uint32_t vectors = 0, agprs = 0, scalars = 0;  // where AGPRs share the file, `vectors` includes them
  std::uint32_t vector_spills = 0, scalar_spills = 0;
  bool has_dynamic_stack = false;

  bool has_argument(std::string_view kind) const;
};

// What a kernel's code shows. Its metadata lists every hidden argument that LLVM could not rule out.
struct RuntimeNeeds {
  bool calls_host = false;
  bool has_gws_barrier = false;
};

// The hidden arguments, and the dispatch packet behind them.
ImportedLayout layout_of(const KernelMetadata& kernel, RuntimeNeeds needs);

WaveMode initial_mode(const Assembly& assembly, const KernelMetadata& kernel);

// Gives the registers the values that a wave starts with.
void set_entry_state(Translation& in, const KernelMetadata& kernel);

}  // namespace gpusim::isa::amdgcn
