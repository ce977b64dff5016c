// What a compiler knows of a GPU.
#pragma once

#include <cstdint>
#include <string>

#include "isa/ir/program.hpp"
#include "isa/support/rounding.hpp"
#include "isa/target/costs.hpp"
#include "isa/target/occupancy.hpp"
#include "isa/target/traits.hpp"

namespace gpusim::isa {

struct Target : SmResources {
  std::string name;
  Traits traits;
  CostTable costs;
  // The mean size of a machine instruction.
  int instruction_bytes = 8;

  // The vector registers that count against every budget but cannot hold values.
  // Whether the built-in compiler's code may split a wave. A wait counter would not know whose access it counts.
  bool can_run_threads_apart() const {
    return traits.threads_apart && wave_size == kWarpLanes && traits.dependencies == Dependencies::Scoreboard;
  }
  int unusable_vectors() const { return vector.reserved + static_cast<int>(traits.scratch_vectors); }
  int words_per_mask() const { return divide_up(wave_size, 32); }
  Cost cost(const Instruction& instruction) const { return cost_of(costs, instruction); }
  const Cost& cost(CostClass kind) const { return costs[static_cast<std::size_t>(kind)]; }
};

// The size of an allocated program as machine code.
std::uint64_t code_bytes(const Target& target, const Program& program);

}  // namespace gpusim::isa
