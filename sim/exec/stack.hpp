// The threads' stacks of local memory, which grow as calls nest.
#pragma once

#include <cstdint>

#include "sim/exec/wave.hpp"

namespace gpusim::sim {

inline constexpr std::uint32_t kMaxStackBytes = 512 * 1024;  // a thread's, as on NVIDIA GPUs
inline constexpr std::size_t kMaxCallDepth = 4096;

// Makes room for each lane's stack to reach that far. Throws KernelFault past the limit.
void grow_stack(Wave& wave, std::uint64_t bytes);

inline void reserve_stack(Wave& wave, std::uint64_t bytes) {
  if ((bytes + 3) / 4 * wave.warps > wave.stack.size()) [[unlikely]] {
    grow_stack(wave, bytes);
  }
}

}  // namespace gpusim::sim
