#include "tools/gpusim/report/staircase.hpp"

#include "sim/config/vocabulary.hpp"

namespace gpusim::report {

sim::Record staircase_record(const sim::Arch& arch, const isa::Usage& usage) {
  const isa::Target& target = arch.target;
  const auto waves_with = [&](int registers) {
    return isa::occupancy(target, isa::with_vector_budget(target, usage, registers)).waves_per_sm;
  };
  const int largest = isa::largest_vector_budget(target);
  std::vector<sim::Record> steps;
  for (int registers = 1; registers <= largest; ++registers) {
    if (registers == largest || waves_with(registers + 1) != waves_with(registers))
      steps.emplace_back().add("registers", registers).add("waves", waves_with(registers));
  }
  const sim::Words& words = sim::words_of(arch);
  return sim::Record()
      .add("wave", words.wave)
      .add("sm", words.sm)
      .add("vgprs", words.vgprs)
      .add("steps", steps)
      .add("wave_slots", target.simds * target.slots.waves_per_simd)
      .add("registers", isa::vectors_used(target.vector, usage))
      .add("waves", isa::occupancy(target, usage).waves_per_sm);
}

}  // namespace gpusim::report
