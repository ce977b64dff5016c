// Faults for instructions that touch registers or shared memory which a copy or a wgmma still has in flight.
#pragma once

#include <cstdint>

#include "sim/exec/code.hpp"
#include "sim/exec/thread_block.hpp"

namespace gpusim::sim {

// Wraps the handlers of just those instructions that could, so that other code runs as fast as ever.
void add_flight_checks(Code& code);

// Bytes of a block's shared memory that an instruction reads or writes.
struct SharedTouch {
  const ThreadBlock& block;
  std::uint32_t first;  // offsets
  std::uint32_t end;
  bool writes;
  std::uint32_t mbarrier = ~0U;  // of a copy that fills them, which may overlap others of its phase
  bool is_thread_copy = false;   // which may overlap others of its kind
};

// Throws KernelFault.
void require_settled(const Wave& wave, int lane, const SharedTouch& touch);

}  // namespace gpusim::sim
