#include "sim/timing/access_recorder.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <utility>

#include "isa/ir/address_space.hpp"
#include "isa/support/rounding.hpp"
#include "sim/device/address_map.hpp"
#include "sim/exec/addressing.hpp"
#include "sim/timing/memory/lane_quads.hpp"

namespace gpusim::sim {
namespace {

std::uint32_t bytes_asked(const MemoryAccess& access) { return std::popcount(access.lanes) * access.bytes; }

// In a banked L1, lines that need the same sector conflict.
std::uint16_t most_lines_at_one_sector(std::span<const LineAccess> lines) {
  // A count for each sector, side by side in one word.
  constexpr int kCountBits = 16;
  constexpr std::uint64_t kSpread = 0x0000'2000'4000'8001, kLowBits = 0x0001'0001'0001'0001;
  static_assert(kMostSectors * kCountBits == 64);
  std::uint64_t counts = 0;
  for (const LineAccess& line : lines) counts += line.sectors * kSpread & kLowBits;
  return std::ranges::max(std::bit_cast<std::array<std::uint16_t, kMostSectors>>(counts));
}

}  // namespace

AccessRecorder::AccessRecorder(const SmSetup& setup, MemoryCounters& counters)
    : arch_(setup.arch),
      code_(setup.code),
      sharing_(setup.sharing),
      counters_(counters),
      coalescer_(arch_.line_bytes, arch_.sector_bytes, arch_.target.wave_size),
      without_pairs_(arch_.shared),
      memo_of_(code_.ops.size()) {
  without_pairs_.merges_pairs = false;
}

BankMemo& AccessRecorder::memo_for(const TimedOp& op) {
  std::uint32_t& number = memo_of_[&op - code_.ops.data()];
  if (number == 0) {
    bank_memos_.emplace_back();
    number = static_cast<std::uint32_t>(bank_memos_.size());
  }
  return bank_memos_[number - 1];
}

SpaceCounters& AccessRecorder::count(Traffic traffic, Direction direction, std::uint64_t bytes) {
  SpaceCounters& counters = counters_[traffic];
  ++counters.accesses[static_cast<std::size_t>(direction)];
  counters.bytes += bytes;
  return counters;
}

void AccessRecorder::record_access(const TimedOp& timed, const Op& op, const MemoryAccess& access, Burst& burst) {
  switch (access.space) {
    case isa::Space::Shared:
      if (block_->cluster().blocks().size() > 1 && &access == &block_->access)
        return record_in_cluster(timed, op, access, burst);
      return record_shared(timed, op, access, burst.outcomes.back());
    case isa::Space::Constant:
    case isa::Space::Param: return record_constant(access, burst);
    case isa::Space::Generic: return record_mixed(timed, op, access, burst);
    default: return record_lines(timed, op, access, burst);
  }
}

// Lanes of a generic access that went to several spaces; the few that read constants are timed as global.
[[gnu::noinline]] void AccessRecorder::record_mixed(const TimedOp& timed, const Op& op, const MemoryAccess& access,
                                                    Burst& burst) {
  MemoryAccess part = access;
  LaneMask left = access.lanes;
  for (const isa::Space space : {isa::Space::Shared, isa::Space::Local, isa::Space::Global}) {
    part.space = space;
    part.lanes = 0;
    for_each_lane(left, [&](int lane) {
      const bool belongs = space == isa::Space::Global || isa::space_of_generic(access.address_of(lane)) == space;
      if (belongs) part.lanes |= LaneMask{1} << lane;
    });
    left &= ~part.lanes;
    if (part.lanes != 0) record_access(timed, op, part, burst);
  }
}

void AccessRecorder::record_shared(const TimedOp& timed, const Op& op, const MemoryAccess& access, Outcome& outcome) {
  BankPasses passes;
  if (timed.is_spill) {
    // Spills are laid out without conflicts: a row of the wave's lanes for each word.
    const std::uint32_t rows = divide_up<std::uint32_t>(op.bytes, kWordBytes);
    passes.taken = passes.without_conflicts =
        rows * divide_up<std::uint32_t>(std::bit_width(access.lanes), arch_.shared.banks);
  } else {
    // Only plain loads merge pairs; the rows of a matrix load never do, even where they repeat.
    const SharedTiming& banks = op.operation.opcode == isa::Opcode::Load ? arch_.shared : without_pairs_;
    passes = memo_for(timed).passes(banks, access, timed.direction == Direction::Atomic);
  }
  const std::uint64_t times = timed.accesses_twice ? 2 : 1;
  outcome.traffic = Traffic::Shared;
  outcome.passes = static_cast<std::uint16_t>(times * passes.taken);
  SpaceCounters& counters =
      count(timed.is_spill ? Traffic::Spill : Traffic::Shared, timed.direction, times * bytes_asked(access));
  counters.transactions += outcome.passes;
  counters.ideal_transactions += times * passes.without_conflicts;
  if (timed.direction == Direction::Write) {
    const std::uint64_t sending = times * passes.without_conflicts + arch_.shared.store_address_passes;
    outcome.passes = std::max(outcome.passes, static_cast<std::uint16_t>(sending));
  }
}

// Lanes that go to other blocks travel in packets of one sector, but for those of an atomic that meet in one word.
[[gnu::noinline]] void AccessRecorder::record_in_cluster(const TimedOp& timed, const Op& op, const MemoryAccess& access,
                                                         Burst& burst) {
  Outcome& outcome = burst.outcomes.back();
  LaneMask remote = 0;
  for_each_lane(access.lanes, [&](int lane) {
    const auto address = static_cast<std::uint32_t>(access.address_of(lane));
    const ThreadBlock* target = block_->owns(address) ? block_ : block_at(op, *block_, address);
    if (target == block_) return;
    const LaneMask earlier = std::exchange(remote, remote | LaneMask{1} << lane);
    bool joins = false;
    for_each_lane(earlier, [&](int other) {
      const std::uint64_t apart = access.address_of(other) ^ address;
      joins |= std::cmp_less(apart, arch_.sector_bytes) && (apart != 0 || timed.direction != Direction::Atomic);
    });
    if (joins) return;
    burst.lines.push_back({.line = target->sm()});
    ++outcome.lines;
  });
  if (remote == 0) return record_shared(timed, op, access, outcome);
  outcome.traffic = Traffic::Shared;
  SpaceCounters& counters = counters_[Traffic::Shared];
  counters.transactions += outcome.lines;
  counters.ideal_transactions += divide_up<std::uint32_t>(std::popcount(remote) * access.bytes, arch_.sector_bytes);
  counters.bytes += std::uint64_t{access.bytes} * std::popcount(remote);
  if (remote == access.lanes) {
    count(Traffic::Shared, timed.direction, 0);
    return;
  }
  MemoryAccess own = access;
  own.lanes &= ~remote;
  record_shared(timed, op, own, outcome);
}

[[gnu::noinline]] void AccessRecorder::record_copies(const TimedOp& timed, const AsyncEffects& effects, Burst& burst) {
  if (effects.ranges.empty()) return;
  // A copy is a burst of its own, so all the lines are its.
  coalescer_.bulk(effects.ranges, timed.direction, burst.lines);
  std::uint64_t bytes = 0, sectors = 0;
  for (const LineAccess& line : burst.lines) sectors += count_of(line.sectors);
  for (const GlobalRange& range : effects.ranges) {
    bytes += range.bytes;
    if (race_log_ != nullptr) race_log_->record(range, timed.direction != Direction::Read);
  }
  if (!sharing_.buffers.empty())
    sharing_.apply(burst.lines, buffer_of(effects.ranges.front().address), context_.block, timed.direction);
  SpaceCounters& counters = count(Traffic::Global, timed.direction, bytes);
  counters.transactions += sectors;
  counters.ideal_transactions += divide_up<std::uint64_t>(bytes, arch_.sector_bytes);
}

// Lanes that agree share a broadcast; each further address takes a pass of its own.
void AccessRecorder::record_constant(const MemoryAccess& access, Burst& burst) {
  std::array<std::uint64_t, kMaxLanes> distinct;
  const auto first = distinct.begin();
  auto end = first;
  const LaneMask lanes = access.pattern == AddressPattern::Uniform ? 1 : access.lanes;
  for_each_lane(lanes, [&](int lane) {
    const std::uint64_t address = access.address_of(lane);
    if (std::find(first, end, address) == end) *end++ = address;
  });
  Outcome& outcome = burst.outcomes.back();
  outcome.traffic = Traffic::Constant;
  outcome.passes = static_cast<std::uint16_t>(end - first);
  const int line_shift = std::countr_zero(static_cast<unsigned>(arch_.constant_cache.line_bytes));
  // Parameters and constants share the cache, so their lines get different ids.
  const LineId first_line = access.space == isa::Space::Param ? isa::kConstantBytes : 0;
  for (const std::uint64_t address : std::span(first, end)) {
    const LineId line = first_line + static_cast<LineId>(address >> line_shift);
    if (outcome.lines > 0 && burst.lines.back().line == line) continue;
    burst.lines.push_back({.line = line, .sectors = 1});
    ++outcome.lines;
  }
  SpaceCounters& counters = count(Traffic::Constant, Direction::Read, bytes_asked(access));
  counters.transactions += outcome.passes;
  ++counters.ideal_transactions;
}

void AccessRecorder::record_lines(const TimedOp& timed, const Op& op, const MemoryAccess& access, Burst& burst) {
  Outcome& outcome = burst.outcomes.back();
  const std::size_t first = burst.lines.size();
  const std::uint32_t bytes = bytes_asked(access);
  std::uint32_t sectors = 0;
  if (op.operation.opcode == isa::Opcode::Texture) {
    outcome.traffic = Traffic::Texture;
    sectors = coalescer_.texture(access, burst.lines);
  } else if (access.space == isa::Space::Local) {
    outcome.traffic = timed.is_spill ? Traffic::Spill : Traffic::LocalArray;
    sectors = coalescer_.local(access, context_.scratch, burst.lines);
  } else {
    outcome.traffic = Traffic::Global;
    sectors = coalescer_.global(access, burst.lines);
    if (race_log_ != nullptr && !is_deferred(op)) race_log_->record(access, timed.direction != Direction::Read);
  }
  const std::span<LineAccess> lines = std::span(burst.lines).subspan(first);
  outcome.lines += static_cast<std::uint16_t>(lines.size());
  std::uint32_t data_passes = divide_up(bytes, arch_.l1.bytes_per_cycle);
  // Local memory is interleaved by lane, so its lanes never conflict.
  if (arch_.l1.banked && outcome.traffic == Traffic::Global && lines.size() > data_passes) {
    data_passes = std::max<std::uint32_t>(data_passes, most_lines_at_one_sector(lines));
  }
  if (arch_.l1.takes_quads && outcome.traffic == Traffic::Global && !timed.is_scalar)
    data_passes = std::max(data_passes, quad_cycles(access));
  outcome.data_cycles = Cycles(data_passes);
  const bool is_local = access.space == isa::Space::Local;
  if (is_local) {
    for (LineAccess& line : lines) line.is_local = true;
  }
  if (timed.direction != Direction::Read)
    coalescer_.describe_updates(access, timed.direction, isa::is_float(op.operation.type), lines);

  if (op.operation.opcode == isa::Opcode::CopyAsync) {
    outcome.passes = static_cast<std::uint16_t>(
        bank_passes(arch_.shared, access.shared_addresses, access.shared_lanes, access.bytes, false).taken);
    counters_[Traffic::Shared].transactions += outcome.passes;
    counters_[Traffic::Shared].ideal_transactions += outcome.passes;
  }
  if (!sharing_.buffers.empty() && !is_local) {
    const int lane = std::countr_zero(access.lanes);
    const std::uint64_t address =
        outcome.traffic == Traffic::Texture ? access.texels[0][lane] : access.address_of(lane);
    sharing_.apply(lines, buffer_of(address), context_.block, timed.direction);
  }
  SpaceCounters& counters = count(outcome.traffic, timed.direction, bytes);
  counters.transactions += sectors;
  counters.ideal_transactions += std::min(sectors, divide_up(bytes, arch_.sector_bytes));
}

}  // namespace gpusim::sim
