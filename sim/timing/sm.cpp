#include "sim/timing/sm.hpp"

namespace gpusim::sim {

Sm::Sm(const SmSetup& setup, std::uint32_t index)
    : pipes_(setup.arch.l1),
      memory_(setup.arch, setup.l1_bytes),
      blocks_(setup, counters_, index),
      load_store_(setup, index, pipes_, memory_, counters_.memory),
      async_(setup, index, pipes_, blocks_, load_store_, [this](WaveTiming& wave) { issue_.wake(wave); }),
      supplied_(setup.scheduler ? std::make_unique<SuppliedSchedulers>(setup, index, blocks_, memory_) : nullptr),
      issue_(setup, pipes_, blocks_, load_store_, async_, supplied_.get()) {
  blocks_.set_mbarrier_clock([this](std::uint32_t slot, std::uint32_t offset, Instant now) {
    return async_.barriers().is_late(slot, offset, now);
  });
}

void Sm::take_answers() {
  const auto go_on = [&](WaveTiming& wave) {
    if (wave.phase == WavePhase::Running && wave.ready.until() >= kNever) issue_.wake(wave);
    if (wave.phase == WavePhase::Draining) blocks_.retire_if_drained(wave);
  };
  memory_.prefetch_next();
  load_store_.collect_answers(go_on);
  async_.copy_engine().collect_answers(go_on);
}

void Sm::execute_ahead(RunAhead& run_ahead) {
  blocks_.refill(run_ahead);
  for (const BlockAssignment& assignment : assigned_) {
    for (WaveTiming& wave : blocks_.start(assignment, run_ahead)) issue_.admit(wave);
  }
  assigned_.clear();
}

}  // namespace gpusim::sim
