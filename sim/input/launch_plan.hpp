// A launch that has been checked against its kernel. It holds no device memory, so many runs can share one.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "isa/front/launch_spec.hpp"
#include "isa/ir/program.hpp"
#include "sim/input/buffer_plan.hpp"

namespace gpusim::sim {

inline constexpr std::size_t kMaxBuffers = 1024;
inline constexpr std::uint64_t kMaxLaunchBytes = std::uint64_t{512} << 30;  // more than any GPU holds

struct BufferArgument {
  BufferPlan plan;
  std::size_t offset = 0;  // of its address among the parameters
};

struct LaunchPlan {
  isa::Dim3 grid;
  isa::Dim3 block;
  std::uint32_t shared_bytes = 0;        // dynamic
  std::vector<std::uint8_t> parameters;  // with zeros for the addresses of buffers
  std::vector<BufferArgument> buffers;
  std::vector<BufferPlan> globals;  // by the variable's exact name
};

// `spec.kernel` is exact or empty, as load_input leaves it. Throws InputError.
LaunchPlan resolve_launch(const isa::Program& program, const isa::LaunchSpec& spec);

// Throws InputError, which quotes the launch's file if `at` is a place in it.
[[noreturn]] void refuse_launch(const isa::LaunchSpec& spec, Position at, const Diagnostic& message);

}  // namespace gpusim::sim
