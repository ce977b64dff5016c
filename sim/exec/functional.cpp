#include "sim/exec/functional.hpp"

#include <algorithm>
#include <deque>
#include <memory>

namespace gpusim::sim {
namespace {

// Blocks, or clusters of them, run one at a time, which keeps their registers in the host's cache. Only when one
// outlasts its quantum do more become resident, since it may be waiting for them.
constexpr std::uint64_t kWaveQuantum = 4096;
constexpr std::uint64_t kWaveQuantaPerBlock = 64;
constexpr std::size_t kMostResidentWaves = 1 << 14;  // more than any GPU holds
constexpr std::uint64_t kInstructionsPerReport = 1 << 20;

class FunctionalRun {
 public:
  FunctionalRun(Execution& execution, const BlockProgress& progress, std::uint64_t blocks)
      : execution_(execution),
        progress_(progress),
        executions_(execution.code().size()),
        total_(blocks),
        cluster_blocks_(static_cast<std::uint32_t>(execution.launch().cluster_size().count())) {}

  std::vector<std::uint64_t> run() {
    admit(1);
    while (finished_ < total_) {
      const std::uint64_t finished_before = finished_;
      for (ResidentCluster& cluster : resident_) take_turn(cluster);
      if (finished_ == finished_before) admit(resident_.size());
    }
    return executions_;
  }

 private:
  using ResidentCluster = std::deque<ThreadBlock>;

  bool can_admit() const {
    return started_ < total_ && resident_.size() * cluster_blocks_ * execution_.waves_per_block() < kMostResidentWaves;
  }

  void admit(std::size_t count) {
    for (; count > 0 && can_admit(); --count) {
      ResidentCluster& blocks = resident_.emplace_back();
      while (blocks.size() < cluster_blocks_) blocks.emplace_back(execution_);
      start(blocks);
    }
  }

  void start(ResidentCluster& blocks) {
    const auto cluster = std::make_shared<Cluster>(cluster_blocks_);
    const std::uint64_t number = started_ / cluster_blocks_;
    for (std::uint32_t rank = 0; rank < cluster_blocks_; ++rank, ++started_) {
      blocks[rank].start(block_in_cluster(execution_.launch(), number, rank),
                         static_cast<std::uint32_t>(started_ % execution_.options().sm_count), cluster);
    }
    execution_.watchdog().expect_more_blocks(can_admit());
  }

  void take_turn(ResidentCluster& blocks) {
    if (std::ranges::all_of(blocks, &ThreadBlock::finished)) return;
    const std::uint64_t quantum_end =
        executed_ + kWaveQuantaPerBlock * kWaveQuantum * cluster_blocks_ * execution_.waves_per_block();
    const auto is_working = [](const ThreadBlock& block) {
      return std::ranges::any_of(block.waves(),
                                 [](const Wave& wave) { return may_run(wave.state) && wave.watch.idle_checks == 0; });
    };
    do {
      for (ThreadBlock& block : blocks) {
        for (Wave& wave : block.waves()) run_wave(wave);
      }
    } while (executed_ < quantum_end && std::ranges::any_of(blocks, is_working));
    if (std::ranges::all_of(blocks, &ThreadBlock::finished)) {
      finished_ += cluster_blocks_;
      if (started_ < total_) start(blocks);
    }
    if (progress_ && executed_ >= next_report_) {
      next_report_ = executed_ + kInstructionsPerReport;
      progress_(finished_);
    }
  }

  void run_wave(Wave& wave) {
    if (!takes_turn(wave)) return;
    const std::uint64_t before = wave.executed;
    for (std::uint64_t count = 0; count < kWaveQuantum; ++count) {
      ++executions_[wave.pc];
      if (step(wave) >= Step::Barrier && wave.state != WaveState::Running) break;
    }
    // A wait that sleeps counts once, when it ends.
    if (wave.state == WaveState::Asleep) --executions_[wave.pc];
    executed_ += wave.executed - before;
  }

  Execution& execution_;
  const BlockProgress& progress_;
  std::deque<ResidentCluster> resident_;
  std::vector<std::uint64_t> executions_;
  std::uint64_t total_;
  std::uint32_t cluster_blocks_;
  std::uint64_t started_ = 0;
  std::uint64_t finished_ = 0;
  std::uint64_t executed_ = 0;
  std::uint64_t next_report_ = 0;
};

}  // namespace

std::vector<std::uint64_t> run_functional(Execution& execution, const BlockProgress& progress) {
  return FunctionalRun(execution, progress, execution.launch().grid.count()).run();
}

std::vector<std::uint64_t> run_first_cluster(Execution& execution) {
  return FunctionalRun(execution, {}, execution.launch().cluster_size().count()).run();
}

}  // namespace gpusim::sim
