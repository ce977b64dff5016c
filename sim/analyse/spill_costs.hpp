// What each spilled value cost in a run.
#pragma once

#include <vector>

#include "sim/run/simulate.hpp"

namespace gpusim::sim {

struct SpillCost {
  std::uint32_t function = 0;
  const isa::SpilledValue* spilled = nullptr;
  std::uint32_t stores = 0;  // in the code
  std::uint32_t reloads = 0;
  std::uint64_t executed = 0;  // by waves
  double wave_cycles = 0;      // spent issuing its spill code or waiting for it
};

// Listens to a timed run of the program, which must outlive it.
class SpillCosts final : public Observer {
 public:
  explicit SpillCosts(const isa::Program& program);

  void on_wave(const WaveSpan& span) override;

  // The costliest first. Without a timing, only the counts in the code are filled in.
  std::vector<SpillCost> costs(const Timing* timing) const;

 private:
  // The spill instruction that an instruction may be waiting for: itself, or the last reload of one of its sources.
  std::size_t blamed(std::size_t pc) const;

  const isa::Program& program_;
  std::vector<CodeOrigin> code_;
  std::vector<Cycles> cycles_;  // by pc
  Cycles all_cycles_;
};

}  // namespace gpusim::sim
