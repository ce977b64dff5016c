#include "sim/exec/functional.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "sim/exec/addressing.hpp"

namespace gpusim::sim {
namespace {

// Blocks, or clusters of them, run one at a time, which keeps their registers in the host's cache. More become resident
// only when one outlasts its quantum and may be waiting for them.
constexpr std::uint64_t kWaveQuantum = 4096;
constexpr std::uint64_t kWaveQuantaPerBlock = 64;
constexpr std::size_t kMostResidentWaves = 1 << 14;  // more than any GPU holds
constexpr std::uint64_t kInstructionsPerReport = 1 << 20;
constexpr std::uint32_t kNoSlot = UINT32_MAX;

bool is_working(const ThreadBlock& block) {
  return std::ranges::any_of(block.waves(),
                             [](const Wave& wave) { return may_run(wave.state) && wave.watch.idle_checks == 0; });
}

}  // namespace

FunctionalRun::FunctionalRun(Execution& execution, BlockProgress progress, AccessListener* listener,
                             std::span<float> block_instructions)
    : execution_(execution),
      progress_(std::move(progress)),
      listener_(listener),
      block_instructions_(block_instructions),
      straight_(execution.code(), execution.options().simd),
      executions_(execution.code().size()),
      dull_slots_(listener != nullptr ? execution.code().size() : 0, kNoSlot),
      cluster_blocks_(static_cast<std::uint32_t>(execution.launch().cluster_size().count())) {}

void FunctionalRun::run(std::uint64_t first, std::uint64_t end) {
  started_ = finished_ = first;
  end_ = end;
  while (resident_.size() > 1) resident_.pop_back();
  resident_.empty() ? admit(1) : start(resident_.front());
  for (std::uint64_t executed_at_finish = executed_; finished_ < end_;) {
    const std::uint64_t finished_before = finished_;
    for (ResidentCluster& cluster : resident_) take_turn(cluster);
    if (finished_ != finished_before) {
      executed_at_finish = executed_;
    } else if (may_be_waiting(executed_ - executed_at_finish)) {
      execution_.require_one_thread();
      admit(resident_.size());
    }
  }
}

// A loop that waits with plain loads and counts its turns looks like work, until it nears the limit on instructions.
bool FunctionalRun::may_be_waiting(std::uint64_t since_finish) const {
  return blocks_may_wait_ || std::ranges::none_of(resident_.front(), is_working) ||
         since_finish > execution_.options().max_instructions / 4;
}

bool FunctionalRun::can_admit() const {
  return started_ < end_ && resident_.size() * cluster_blocks_ * execution_.waves_per_block() < kMostResidentWaves;
}

void FunctionalRun::admit(std::size_t count) {
  for (; count > 0 && can_admit(); --count) {
    ResidentCluster& blocks = resident_.emplace_back();
    while (blocks.size() < cluster_blocks_) blocks.emplace_back(execution_);
    start(blocks);
  }
}

void FunctionalRun::start(ResidentCluster& blocks) {
  const auto cluster = std::make_shared<Cluster>(cluster_blocks_);
  const std::uint64_t number = started_ / cluster_blocks_;
  for (std::uint32_t rank = 0; rank < cluster_blocks_; ++rank, ++started_) {
    blocks[rank].deferred = deferred_;
    blocks[rank].start(block_in_cluster(execution_.launch(), number, rank),
                       static_cast<std::uint32_t>(started_ % execution_.options().sm_count), cluster);
  }
  execution_.watchdog().expect_more_blocks(can_admit());
}

void FunctionalRun::take_turn(ResidentCluster& blocks) {
  if (std::ranges::all_of(blocks, &ThreadBlock::finished)) return;
  const std::uint64_t quantum_end =
      executed_ + kWaveQuantaPerBlock * kWaveQuantum * cluster_blocks_ * execution_.waves_per_block();
  do {
    for (ThreadBlock& block : blocks) {
      for (Wave& wave : block.waves()) run_wave(wave);
    }
  } while (executed_ < quantum_end && std::ranges::any_of(blocks, is_working));
  if (std::ranges::all_of(blocks, &ThreadBlock::finished)) {
    finished_ += cluster_blocks_;
    for (const ThreadBlock& block : blocks) count_instructions(block);
    if (started_ < end_) start(blocks);
  }
  if (progress_ && executed_ >= next_report_) {
    next_report_ = executed_ + kInstructionsPerReport;
    progress_(finished_);
  }
}

void FunctionalRun::count_instructions(const ThreadBlock& block) {
  if (block_instructions_.empty()) return;
  std::uint64_t count = 0;
  for (const Wave& wave : block.waves()) count += wave.executed;
  block_instructions_[number_in(execution_.launch().grid, block.index())] = static_cast<float>(count);
}

void FunctionalRun::run_wave(Wave& wave) {
  if (!takes_turn(wave)) return;
  const std::uint64_t before = wave.executed;
  while (wave.executed - before < kWaveQuantum) {
    const std::uint32_t first = wave.pc, pc = first + straight_.length(first);
    executions_.add(first, pc + 1, 1);
    straight_.execute(wave);
    const Step taken = step(wave);
    if (taken == Step::Plain) continue;
    if (listener_ != nullptr) tell_listener(wave, pc, taken);
    if (wave.state != WaveState::Running || (taken == Step::Memory && lets_others_read(wave, wave.ops[pc]))) break;
  }
  // A wait that sleeps counts once, when it ends.
  if (wave.state == WaveState::Asleep) executions_.add(wave.pc, wave.pc + 1, -1);
  executed_ += wave.executed - before;
  longest_wave_ = std::max<std::uint64_t>(longest_wave_, wave.executed);
}

[[gnu::always_inline]] inline void FunctionalRun::tell_listener(const Wave& wave, std::uint32_t pc, Step taken) {
  const Op& op = wave.ops[pc];
  if (taken == Step::Memory) {
    const MemoryAccess& access = wave.block->access;
    if (access.space == isa::Space::Global || access.space == isa::Space::Generic) {
      const auto slot = static_cast<std::uint32_t>(access.address_of(first_lane(access.lanes)) >> kBufferSlotBits);
      if (access.is_in_one_buffer && slot == dull_slots_[pc]) return;
      if (listener_->on_global(op, access, wave.index == 0) == AccessListener::Interest::Lost) dull_slots_[pc] = slot;
    }
    if (access.space == isa::Space::Shared && wave.index == 0) listener_->on_shared(op, access);
  } else if (taken == Step::Async && has_fact(op.operation.opcode, isa::Fact::CopyEngine)) {
    for (const GlobalRange& range : wave.block->effects.ranges) listener_->on_copy(op, range);
  }
}

std::vector<std::uint64_t> run_first_cluster(Execution& execution) {
  FunctionalRun run(execution, {});
  run.run(0, execution.launch().cluster_size().count());
  return run.executions();
}

}  // namespace gpusim::sim
