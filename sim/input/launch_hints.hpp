// What the constants in a kernel's code say of its launch, for `gpusim init` to guess from.
#pragma once

#include <cstdint>

#include "isa/ir/program.hpp"

namespace gpusim::sim {

struct LaunchHints {
  std::uint32_t highest_shared_offset = 0;  // in dynamic shared memory, with every index at 0
  std::uint32_t cluster_blocks = 1;         // the fewest that hold every block that a multicast or a mapa names
};

inline bool is_dynamic_shared(const isa::Variable& variable) {
  return variable.space == isa::Space::Shared && variable.is_extern;
}

LaunchHints launch_hints(const isa::Program& program, const isa::Function& kernel);

}  // namespace gpusim::sim
