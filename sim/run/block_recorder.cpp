#include "sim/run/block_recorder.hpp"

#include <algorithm>
#include <array>

#include "isa/ir/address_space.hpp"
#include "sim/timing/memory/line_hash.hpp"

namespace gpusim::sim {
namespace {

// Waves take short turns, so that those which read the same lines find them among the recent ones.
constexpr int kRecordedQuantum = 1024;
constexpr std::uint64_t kInstructionsPerPoll = 1 << 18;
// A block has about this part of L1.
constexpr int kBlocksSharingL1 = 4;

}  // namespace

BlockRecorder::BlockRecorder(const Arch& arch, Execution& execution, const TimedCode& code,
                             const std::function<void()>& poll)
    : execution_(execution),
      code_(code),
      poll_(poll),
      block_(execution_),
      banks_(arch.shared),
      bank_memos_(code.ops.size()),
      straight_(execution.code(), execution.options().simd),
      coalescer_(arch.line_bytes, arch.sector_bytes, arch.target.wave_size),
      meter_(arch, code, execution.waves_per_block()),
      traces_(execution.waves_per_block()),
      is_at_barrier_(execution.waves_per_block()),
      overdrawn_(execution.waves_per_block()),
      recent_(std::max(1, arch.l1.bytes / arch.line_bytes / kBlocksSharingL1)) {}

void BlockRecorder::record(std::uint64_t block, const TouchedSlots& watched, BlockRecords& records) {
  for (const std::uint32_t index : recent_used_) recent_[index] = {};
  recent_used_.clear();
  std::ranges::fill(overdrawn_, 0);
  block_.deferred = execution_.options().is_shared ? &records.deferred : nullptr;
  block_.start(block);
  while (!block_.finished()) {
    for (Wave& wave : block_.waves()) run_wave(wave, watched, records);
  }
  records.work.push_back(meter_.end_block());
  records.trace.add(traces_);
}

void BlockRecorder::run_wave(Wave& wave, const TouchedSlots& watched, BlockRecords& records) {
  if (!takes_turn(wave)) return;
  if (is_at_barrier_[wave.index]) meter_.release(wave.index);
  int count = std::exchange(overdrawn_[wave.index], 0);
  for (; wave.state == WaveState::Running; ++count) {
    if (count < kRecordedQuantum) {
      const std::uint32_t straight = straight_.length(wave.pc);
      meter_.count_straight(wave.index, wave.pc, straight);
      straight_.execute(wave);
      count += static_cast<int>(straight);
    }
    // A straight run is executed whole, and what passes the quantum counts toward the wave's next turn.
    if (count >= kRecordedQuantum) {
      overdrawn_[wave.index] = count - kRecordedQuantum;
      break;
    }
    const std::uint32_t pc = wave.pc;
    const Step taken = step(wave);
    AccessWork work;
    if (taken == Step::Memory) work = record_access(wave, pc, watched, records);
    if (taken == Step::Async && code_.ops[pc].kind == OpKind::BulkCopy)
      work = record_copies(traces_[wave.index], code_.ops[pc], watched, records);
    meter_.count(wave.index, pc, work);
    if (taken == Step::Barrier || taken == Step::Async) meter_.arrive(wave.index);
  }
  is_at_barrier_[wave.index] = wave.state == WaveState::AtBarrier || wave.state == WaveState::Asleep;
  if (wave.executed > execution_.options().max_cycles) throw EndlessWave();
  if ((since_poll_ += count) < kInstructionsPerPoll) return;
  since_poll_ = 0;
  poll_();
}

AccessWork BlockRecorder::record_access(Wave& wave, std::uint32_t pc, const TouchedSlots& watched,
                                        BlockRecords& records) {
  MemoryAccess& access = block_.access;
  const isa::Operation& operation = wave.ops[pc].operation;
  const bool is_texture = operation.opcode == isa::Opcode::Texture;
  if (access.space == isa::Space::Generic) {
    for_each_lane(access.lanes, [&](int lane) {
      const isa::Space space = isa::space_of_generic(access.address_of(lane));
      if (space == isa::Space::Shared || space == isa::Space::Local) access.lanes &= ~(LaneMask{1} << lane);
    });
    if (access.lanes == 0) return {1};
  } else if (access.space != isa::Space::Global && !is_texture) {
    return {passes_within_sm(pc, access)};
  }
  const TimedOp& op = code_.ops[pc];
  lines_.clear();
  if (is_texture) {
    coalescer_.texture(access, lines_);
  } else {
    coalescer_.global(access, lines_);
    records.touches.record(access, op.direction == Direction::Read ? Touch::Read : touch_of(wave.ops[pc]), watched);
    if (op.direction == Direction::Atomic && op.sees_other_blocks) records.touches.record(access, Touch::Read, watched);
  }
  if (op.direction != Direction::Read)
    coalescer_.describe_updates(access, op.direction, isa::is_float(operation.type), lines_);
  return {static_cast<std::uint32_t>(lines_.size()), trace(traces_[wave.index], op)};
}

AccessWork BlockRecorder::record_copies(WaveTraceWriter& wave, const TimedOp& op, const TouchedSlots& watched,
                                        BlockRecords& records) {
  const std::span<const GlobalRange> ranges = block_.effects.ranges;
  if (ranges.empty()) return {};
  for (const GlobalRange& range : ranges)
    records.touches.add(range.address, range.bytes, op.direction == Direction::Read ? Touch::Read : Touch::Write,
                        watched);
  lines_.clear();
  coalescer_.bulk(ranges, op.direction, lines_);
  return {0, trace(wave, op)};
}

std::uint32_t BlockRecorder::passes_within_sm(std::uint32_t pc, const MemoryAccess& access) {
  const bool is_atomic = code_.ops[pc].direction == Direction::Atomic;
  if (access.space == isa::Space::Shared) {
    if (!bank_memos_[pc]) bank_memos_[pc] = std::make_unique<BankMemo>();
    return bank_memos_[pc]->passes(banks_, access, is_atomic).taken;
  }
  if (access.pattern == AddressPattern::Uniform) return 1;
  // Local and constant memory take a pass for each address, as they lie in different lines or are broadcast in turn.
  std::array<std::uint64_t, kMaxLanes> addresses;
  auto end = addresses.begin();
  for_each_lane(access.lanes, [&](int lane) {
    if (std::find(addresses.begin(), end, access.address_of(lane)) == end) *end++ = access.address_of(lane);
  });
  return static_cast<std::uint32_t>(end - addresses.begin());
}

std::uint32_t BlockRecorder::trace(WaveTraceWriter& wave, const TimedOp& op) {
  std::uint32_t missed = 0;
  auto kept = lines_.begin();
  for (const LineAccess access : lines_) {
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
    missed += count_of(sectors) * std::max<std::uint32_t>(access.repeats, 1);
    *kept = access;
    kept++->sectors = sectors;
  }
  lines_.erase(kept, lines_.end());
  wave.add(op.direction, lines_);
  return missed;
}

}  // namespace gpusim::sim
