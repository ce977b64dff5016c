// What a timed run counts.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

#include "sim/timing/memory/traffic.hpp"
#include "sim/timing/wave_states.hpp"

namespace gpusim::sim {

struct InstructionCounters {
  std::uint64_t executions = 0;
  std::uint64_t idle_lanes = 0;  // summed over them
};

struct Counters {
  std::vector<InstructionCounters> instructions;  // by pc
  std::array<Cycles, kActivityNames.size()> wave_cycles{};
  // Summed over the SMs: the cycles from each one's first block to the end of its last.
  Cycles active_sm_cycles;
  MemoryCounters memory;

  Cycles& cycles_in(Activity activity) { return wave_cycles[static_cast<std::size_t>(activity)]; }
  Cycles cycles_in(Activity activity) const { return wave_cycles[static_cast<std::size_t>(activity)]; }
  Cycles all_wave_cycles() const { return std::reduce(wave_cycles.begin(), wave_cycles.end()); }

  // Adds `weight` times the other's counts.
  void add(const Counters& other, double weight = 1);
};

}  // namespace gpusim::sim
