#include "sim/exec/functional.hpp"

#include <algorithm>
#include <memory>

namespace gpusim::sim {
namespace {

// Blocks run one at a time, which keeps their registers in the host's cache. Only when one outlasts its quantum
// do more become resident, since it may be waiting for them.
constexpr std::uint64_t kWaveQuantum = 4096;
constexpr std::uint64_t kWaveQuantaPerBlock = 64;
constexpr std::size_t kMostResidentWaves = 1 << 14;  // more than any GPU holds
constexpr std::uint64_t kInstructionsPerReport = 1 << 20;

class FunctionalRun {
 public:
  FunctionalRun(Execution& execution, const BlockProgress& progress)
      : execution_(execution),
        progress_(progress),
        executions_(execution.code().size()),
        total_(execution.launch().grid.count()) {}

  std::vector<std::uint64_t> run() {
    admit(1);
    while (finished_ < total_) {
      const std::uint64_t finished_before = finished_;
      for (const auto& block : resident_) take_turn(*block);
      if (finished_ == finished_before) admit(resident_.size());
    }
    return executions_;
  }

 private:
  bool can_admit() const {
    return started_ < total_ && resident_.size() * execution_.waves_per_block() < kMostResidentWaves;
  }

  void admit(std::size_t count) {
    for (; count > 0 && can_admit(); --count) start(*resident_.emplace_back(std::make_unique<ThreadBlock>(execution_)));
  }

  void start(ThreadBlock& block) {
    block.start(started_, static_cast<std::uint32_t>(started_ % execution_.options().sm_count));
    ++started_;
    execution_.watchdog().expect_more_blocks(can_admit());
  }

  void take_turn(ThreadBlock& block) {
    if (block.finished()) return;
    const std::uint64_t quantum_end = executed_ + kWaveQuantaPerBlock * kWaveQuantum * block.waves().size();
    for (bool working = true; working && executed_ < quantum_end;) {
      for (Wave& wave : block.waves()) run_wave(wave);
      working = std::ranges::any_of(block.waves(), [](const Wave& wave) {
        return wave.state == WaveState::Running && wave.watch.idle_checks == 0;
      });
    }
    if (block.finished()) {
      ++finished_;
      if (started_ < total_) start(block);
    }
    if (progress_ && executed_ >= next_report_) {
      next_report_ = executed_ + kInstructionsPerReport;
      progress_(finished_);
    }
  }

  void run_wave(Wave& wave) {
    if (wave.state != WaveState::Running) return;
    const std::uint64_t before = wave.executed;
    for (std::uint64_t count = 0; count < kWaveQuantum; ++count) {
      ++executions_[wave.pc];
      if (step(wave) >= Step::Barrier && wave.state != WaveState::Running) break;
    }
    executed_ += wave.executed - before;
  }

  Execution& execution_;
  const BlockProgress& progress_;
  std::vector<std::unique_ptr<ThreadBlock>> resident_;
  std::vector<std::uint64_t> executions_;
  std::uint64_t total_;
  std::uint64_t started_ = 0;
  std::uint64_t finished_ = 0;
  std::uint64_t executed_ = 0;
  std::uint64_t next_report_ = 0;
};

}  // namespace

std::vector<std::uint64_t> run_functional(Execution& execution, const BlockProgress& progress) {
  return FunctionalRun(execution, progress).run();
}

}  // namespace gpusim::sim
