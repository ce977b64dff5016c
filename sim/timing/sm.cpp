#include "sim/timing/sm.hpp"

namespace gpusim::sim {

Sm::Sm(const SmSetup& setup, SmWorker& worker, std::uint32_t index)
    : pipes_(setup.arch.l1),
      memory_(setup.arch, setup.l1_bytes),
      blocks_(setup, worker, index),
      load_store_(setup.arch, setup.code, pipes_, memory_, worker.counters.memory),
      issue_(setup, worker, pipes_, blocks_, load_store_) {}

void Sm::advance(Instant until) {
  load_store_.collect_answers([&](WaveTiming& wave) {
    if (wave.phase == WavePhase::Running && wave.ready.until() >= kNever) issue_.wake(wave);
    if (wave.phase == WavePhase::Draining) blocks_.retire_if_drained(wave);
  });
  for (const BlockAssignment& assignment : assigned_) {
    for (WaveTiming& wave : blocks_.start(assignment)) issue_.admit(wave);
  }
  assigned_.clear();
  issue_.run(until);
}

}  // namespace gpusim::sim
