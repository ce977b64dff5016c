// What a timed run counts.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

#include "isa/ir/operand.hpp"
#include "sim/timing/memory/traffic.hpp"
#include "sim/timing/wave_states.hpp"

namespace gpusim::sim {

struct InstructionCounters {
  std::uint64_t executions = 0;
  std::uint64_t idle_lanes = 0;  // summed over them
};

// Each is of one register, for a whole wave.
struct RegisterAccesses {
  std::uint64_t reads = 0;
  std::uint64_t writes = 0;
  std::uint64_t reuse_hits = 0;  // which are not among the reads

  void add(const RegisterAccesses& other, double weight = 1);
};

struct RegisterCounters {
  std::vector<RegisterAccesses> banks;                     // of the vector registers
  std::array<RegisterAccesses, isa::kBankCount> others{};  // by isa::Bank

  RegisterAccesses total(isa::Bank file) const;
  void add(const RegisterCounters& other, double weight = 1);
};

struct Counters {
  std::vector<InstructionCounters> instructions;  // by pc
  std::array<Cycles, kActivityNames.size()> wave_cycles{};
  // Summed over the SMs: the cycles from each one's first block to the end of its last.
  Cycles active_sm_cycles;
  MemoryCounters memory;
  RegisterCounters registers;

  Cycles& cycles_in(Activity activity) { return wave_cycles[static_cast<std::size_t>(activity)]; }
  Cycles cycles_in(Activity activity) const { return wave_cycles[static_cast<std::size_t>(activity)]; }
  Cycles all_wave_cycles() const { return std::reduce(wave_cycles.begin(), wave_cycles.end()); }

  // Adds `weight` times the other's counts.
  void add(const Counters& other, double weight = 1);
};

}  // namespace gpusim::sim
