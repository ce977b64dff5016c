#include "sim/timing/counters.hpp"

#include <algorithm>

namespace gpusim::sim {
namespace {

void add_weighted_cycles(Cycles& total, Cycles cycles, double weight) {
  total += Cycles(weighted(cycles.count(), weight));
}

}  // namespace

void Counters::add(const Counters& other, double weight) {
  instructions.resize(std::max(instructions.size(), other.instructions.size()));
  for (std::size_t pc = 0; pc < other.instructions.size(); ++pc) {
    instructions[pc].executions += weighted(other.instructions[pc].executions, weight);
    instructions[pc].idle_lanes += weighted(other.instructions[pc].idle_lanes, weight);
  }
  for (std::size_t i = 0; i < wave_cycles.size(); ++i)
    add_weighted_cycles(wave_cycles[i], other.wave_cycles[i], weight);
  add_weighted_cycles(active_sm_cycles, other.active_sm_cycles, weight);
  memory.add(other.memory, weight);
}

}  // namespace gpusim::sim
