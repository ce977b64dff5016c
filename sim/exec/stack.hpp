// The threads' stacks of local memory, which grow as calls nest.
#pragma once

#include <cstdint>

#include "isa/ir/program.hpp"
#include "isa/support/rounding.hpp"
#include "sim/exec/wave.hpp"

namespace gpusim::sim {

inline constexpr std::size_t kMaxCallDepth = 4096;

inline std::size_t stack_rows(const Wave& wave, std::uint64_t bytes) {
  return divide_up(bytes, kWordBytes) * wave.warps;
}

// Makes room for each lane's stack to reach that far. Throws KernelFault past the limit.
void grow_stack(Wave& wave, std::uint64_t bytes);

// The same for a stack that grows down, to reach that address.
void lower_stack_floor(Wave& wave, std::uint64_t address);

// Lets imported code whose stack grows up on demand reach that far. Any other stack stays as it is.
void raise_stack_top(Wave& wave, std::uint64_t end);

inline void reserve_stack(Wave& wave, std::uint64_t bytes) {
  if (stack_rows(wave, bytes) > wave.stack.size()) [[unlikely]] {
    grow_stack(wave, bytes);
  }
}

// Of a frame, what loads and stores may reach: an array's overrun must fault, not change the spills behind it.
inline std::uint32_t addressable_bytes(const isa::Function& function) {
  return function.resources.array_bytes != 0 ? function.resources.array_bytes : function.resources.frame_bytes;
}

}  // namespace gpusim::sim
