// From HIP source, or from LLVM IR as Triton keeps it, to AMDGCN assembly, through the cache.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/toolchain/compile_source.hpp"

namespace gpusim::sim {

// What a build has in place of its kernels' own bounds.
struct AmdCap {
  int threads = 0;
  int waves = 1;
  std::optional<int> num_vgpr;  // as the attribute takes it, for a budget below what those waves allow

  // As it is written before a kernel's name.
  std::string as_hip() const;
};

struct AmdgcnBuild {
  std::string assembly;
  std::vector<std::string> flags;  // that decide its code
};

// Each `compile` throws an InputError that holds the compiler's messages.
AmdgcnBuild compile_hip(const SourceToLink& source, const std::optional<AmdCap>& cap);
// Changes whenever the build with no cap does; empty if there is none.
std::string digest_of_hip(const SourceToLink& source);
// The IR has been optimised already. As in Triton, the number of waves is the most as well as the least.
AmdgcnBuild compile_llvm_ir(const std::string& text, const std::string& name, const std::string& processor,
                            const std::optional<AmdCap>& cap);

}  // namespace gpusim::sim
