#include "sim/run/block_recorder.hpp"

#include <algorithm>
#include <utility>

#include "isa/ir/address_space.hpp"
#include "isa/ir/imported.hpp"
#include "sim/timing/memory/line_hash.hpp"

namespace gpusim::sim {
namespace {

// Waves take short turns, so that those which read the same lines find them among the recent ones.
constexpr int kRecordedQuantum = 1024;
constexpr std::uint64_t kInstructionsPerPoll = 1 << 18;
// A rough latency of a global access, in instructions. It only serves to tell long blocks from short ones.
constexpr std::uint64_t kInstructionsPerAccess = 20;
// A block has about this part of L1.
constexpr int kBlocksSharingL1 = 4;

bool gives_a_result(const isa::Instruction& atomic) {
  return atomic.imported ? !atomic.imported->writes.empty() : !atomic.results.empty() && !atomic.results[0].is_none();
}

}  // namespace

BlockRecorder::BlockRecorder(const Arch& arch, const Execution& execution, const TimedCode& code,
                             const std::function<void()>& poll)
    : execution_(execution, execution.options()),
      code_(code),
      poll_(poll),
      block_(execution_),
      coalescer_(arch.line_bytes, arch.sector_bytes, arch.target.wave_size),
      waves_(execution.waves_per_block()),
      recent_(std::max(1, arch.l1.bytes / arch.line_bytes / kBlocksSharingL1)) {}

void BlockRecorder::record(std::uint64_t block, const SlotSet& watched, BlockRecords& records) {
  for (const std::uint32_t index : recent_used_) recent_[index] = {};
  recent_used_.clear();
  records.work.emplace_back();
  block_.start(block);
  while (!block_.finished()) {
    for (Wave& wave : block_.waves()) run_wave(wave, watched, records);
  }
  BlockWork& work = records.work.back();
  for (const Wave& wave : block_.waves()) {
    RunningWave& own = waves_[wave.index];
    work.instructions += static_cast<float>(wave.executed);
    work.longest_wave =
        std::max(work.longest_wave, static_cast<float>(wave.executed + kInstructionsPerAccess * own.accesses));
    records.waves.push_back({nullptr, static_cast<std::uint32_t>(own.lines.size()), own.accesses});
    records.lines.insert(records.lines.end(), own.lines.begin(), own.lines.end());
    own.lines.clear();
    own.accesses = own.traced_accesses = 0;
  }
}

void BlockRecorder::run_wave(Wave& wave, const SlotSet& watched, BlockRecords& records) {
  int count = 0;
  for (; count < kRecordedQuantum && wave.state == WaveState::Running; ++count) {
    const std::uint32_t pc = wave.pc;
    if (step(wave) == Step::Memory) record_access(wave, pc, watched, records);
  }
  if (wave.executed > execution_.options().max_cycles) throw EndlessWave();
  if ((since_poll_ += count) < kInstructionsPerPoll) return;
  since_poll_ = 0;
  poll_();
}

void BlockRecorder::record_access(Wave& wave, std::uint32_t pc, const SlotSet& watched, BlockRecords& records) {
  MemoryAccess& access = block_.access;
  const isa::Operation& operation = wave.ops[pc].operation;
  const bool is_texture = operation.opcode == isa::Opcode::Texture;
  if (access.space == isa::Space::Generic) {
    for_each_lane(access.lanes, [&](int lane) {
      const isa::Space space = isa::space_of_generic(access.address_of(lane));
      if (space == isa::Space::Shared || space == isa::Space::Local) access.lanes &= ~(LaneMask{1} << lane);
    });
    if (access.lanes == 0) return;
  } else if (access.space != isa::Space::Global && !is_texture) {
    return;
  }
  const TimedOp& op = code_.ops[pc];
  lines_.clear();
  if (is_texture) {
    coalescer_.texture(access, lines_);
  } else {
    coalescer_.global(access, lines_);
    records.touches.record(access, op.direction != Direction::Read, watched);
    if (op.direction == Direction::Atomic && gives_a_result(execution_.code().instruction(pc)))
      records.touches.record(access, false, watched);
  }
  if (op.direction != Direction::Read)
    coalescer_.describe_updates(access, op.direction, isa::is_float(operation.type), lines_);
  records.work.back().lines += static_cast<float>(lines_.size());
  trace(waves_[wave.index], op);
}

void BlockRecorder::trace(RunningWave& wave, const TimedOp& op) {
  ++wave.accesses;
  for (const LineAccess& access : lines_) {
    Sectors sectors = access.sectors;
    if (op.direction == Direction::Read && !op.bypasses_l1) {
      const std::uint32_t index = even_hash(access.line, static_cast<std::uint32_t>(recent_.size()));
      RecentLine& recent = recent_[index];
      if (recent.sectors == 0) recent_used_.push_back(index);
      if (recent.line != access.line) recent = {access.line};
      sectors &= ~recent.sectors;
      recent.sectors |= sectors;
      if (sectors == 0) continue;
    }
    std::uint32_t gap = wave.accesses - std::exchange(wave.traced_accesses, wave.accesses);
    for (; gap > TracedLine::kLongestGap; gap -= TracedLine::kLongestGap)
      wave.lines.push_back({.gap = TracedLine::kLongestGap});
    wave.lines.push_back({access.line, sectors, static_cast<std::uint32_t>(op.direction), access.is_partial ? 1U : 0,
                          std::min<std::uint32_t>(access.repeats, TracedLine::kMostRepeats), gap});
  }
}

}  // namespace gpusim::sim
