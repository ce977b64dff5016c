#include "sim/timing/counters.hpp"

namespace gpusim::sim {

void Counters::add(const Counters& other, double weight) {
  instructions.resize(std::max(instructions.size(), other.instructions.size()));
  for (std::size_t pc = 0; pc < other.instructions.size(); ++pc) {
    add_weighted(instructions[pc].executions, other.instructions[pc].executions, weight);
    add_weighted(instructions[pc].idle_lanes, other.instructions[pc].idle_lanes, weight);
  }
  for (std::size_t i = 0; i < wave_cycles.size(); ++i) add_weighted(wave_cycles[i], other.wave_cycles[i], weight);
  add_weighted(active_sm_cycles, other.active_sm_cycles, weight);
  memory.add(other.memory, weight);
}

}  // namespace gpusim::sim
