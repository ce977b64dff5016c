#include "sim/timing/counters.hpp"

#include <algorithm>

namespace gpusim::sim {
namespace {

void add_weighted_cycles(Cycles& total, Cycles cycles, double weight) {
  total += Cycles(weighted(cycles.count(), weight));
}

}  // namespace

void RegisterAccesses::add(const RegisterAccesses& other, double weight) {
  reads += weighted(other.reads, weight);
  writes += weighted(other.writes, weight);
  reuse_hits += weighted(other.reuse_hits, weight);
}

RegisterAccesses RegisterCounters::total(isa::Bank file) const {
  if (file != isa::Bank::Vector) return others[index_of(file)];
  RegisterAccesses sum;
  for (const RegisterAccesses& bank : banks) sum.add(bank);
  return sum;
}

void RegisterCounters::add(const RegisterCounters& other, double weight) {
  banks.resize(std::max(banks.size(), other.banks.size()));
  for (std::size_t bank = 0; bank < other.banks.size(); ++bank) banks[bank].add(other.banks[bank], weight);
  for (std::size_t file = 0; file < others.size(); ++file) others[file].add(other.others[file], weight);
}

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
  registers.add(other.registers, weight);
}

}  // namespace gpusim::sim
