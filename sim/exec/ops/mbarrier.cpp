#include "sim/exec/ops/mbarrier.hpp"

#include <fmt/format.h>

#include <utility>

#include "isa/ir/mbarrier.hpp"
#include "sim/exec/convergence.hpp"
#include "sim/exec/mbarriers.hpp"

namespace gpusim::sim {
namespace {

using isa::Opcode;

// Calls `action(lane, mbarrier)` for each lane. They mostly name one, which is then looked up once.
template <class Action>
void for_each_mbarrier(const Op& op, Wave& wave, LaneMask lanes, const Action& action) {
  std::optional<std::uint64_t> known;
  SharedBytes mbarrier{};
  for_each_lane(lanes, [&](int lane) {
    const std::uint64_t address = lane_address(op, wave, isa::Space::Shared, lane);
    if (std::exchange(known, address) != address) mbarrier = mbarrier_at(op, wave, lane, static_cast<Word>(address));
    action(lane, mbarrier);
  });
}

Step initialise(const Op& op, Wave& wave, LaneMask lanes) {
  for_each_mbarrier(op, wave, lanes, [&](int lane, const SharedBytes& mbarrier) {
    const Word arrivals = wave.word(op.sources[1], lane);
    if (arrivals == 0 || arrivals > isa::kMostMbarrierCount)
      fault(wave, lane,
            fmt::format("makes an mbarrier for {} arrivals; it takes 1 to {}", arrivals, isa::kMostMbarrierCount));
    initialise_mbarrier(mbarrier, arrivals);
    wave.block->access.addresses[lane] = lane_address(op, wave, isa::Space::Shared, lane);
  });
  return finish_lane_by_lane(wave.block->access, isa::Space::Shared, op.bytes, lanes);
}

Step arrive(const Op& op, Wave& wave, LaneMask lanes) {
  wave.block->effects.clear();
  const bool drops = op.operation.flags.has(isa::Flag::Drop);
  std::optional<Word> followed;
  for_each_mbarrier(op, wave, lanes, [&](int lane, const SharedBytes& mbarrier) {
    if (op.operation.opcode == Opcode::CopyArrive && std::exchange(followed, mbarrier.offset) != mbarrier.offset)
      wave.block->thread_copies.arrive(wave.index, mbarrier.offset);
    const Pair before = update_mbarrier(
        wave, lane, mbarrier,
        {wave.word(op.sources[1], lane), static_cast<std::int32_t>(wave.word(op.sources[2], lane)), drops});
    wave.word(op.results[0], lane) = static_cast<Word>(before);
    wave.word(op.results[0].next(), lane) = static_cast<Word>(before >> 32);
  });
  return Step::Async;
}

// The lanes whose phase has completed. What was copied onto those barriers may be touched from now on.
LaneMask lanes_that_pass(const Op& op, Wave& wave, LaneMask lanes) {
  ThreadBlock& block = *wave.block;
  block.effects.clear();
  const bool heeds_time = op.operation.opcode == Opcode::MbarrierTest && block.is_mbarrier_late;
  LaneMask passing = 0;
  bool is_stalled = false;
  for_each_mbarrier(op, wave, lanes, [&](int lane, const SharedBytes& mbarrier) {
    if (mbarrier.block != &block) fault(wave, lane, "waits at an mbarrier of another block, where it can only arrive");
    if (!has_completed(mbarrier, wave.word(op.sources[1], lane))) {
      wave.sleep.mbarrier = mbarrier.offset;
      is_stalled = true;
      return;
    }
    if (block.effects.passed.empty() || block.effects.passed.back() != mbarrier.offset) {
      if (heeds_time && block.is_mbarrier_late(mbarrier.offset)) return;
      block.effects.passed.push_back(mbarrier.offset);
      block.copies.observe(mbarrier.offset);
      block.thread_copies.observe(mbarrier.offset);
    }
    passing |= LaneMask{1} << lane;
  });
  if (lanes != 0) wave.sleep.is_polling = is_stalled;
  if (is_stalled) count_toward_check(wave, Watchdog::kPollWeight);
  return passing;
}

void write_truths(const Op& op, Wave& wave, LaneMask lanes, LaneMask truths) {
  for_each_half(lanes, [&](int half, Word mask) {
    Row row;
    for (int lane = 0; lane < kWarpLanes; ++lane) row.lanes[lane] = lane_selector(half_of(truths, half), lane) & 1;
    write_row(wave.row(op.results[0], half), row, mask);
  });
}

Step test(const Op& op, Wave& wave, LaneMask lanes) {
  write_truths(op, wave, lanes, lanes_that_pass(op, wave, lanes));
  return Step::Async;
}

void fall_asleep(Wave& wave) {
  wave.state = WaveState::Asleep;
  wave.sleep.turns = 0;
}

// A wave does not sleep while other lanes of it could run, since those may be what it waits for.
Step try_to_wait(const Op& op, Wave& wave, LaneMask lanes) {
  const bool has_timed_out = std::exchange(wave.sleep.has_timed_out, false);
  const LaneMask passing = lanes_that_pass(op, wave, lanes);
  if (lanes != 0 && passing == 0 && !has_timed_out && !has_runnable_group(wave)) {
    --wave.pc;
    fall_asleep(wave);
    return Step::Async;
  }
  write_truths(op, wave, lanes, passing);
  // ptxas leaves the yield out of a loop where the other lanes only have to get to the place where all rejoin.
  if (passing != lanes && wave.block->execution().program().imported) let_ready_groups_run(wave);
  return Step::Async;
}

Step wait(const Op& op, Wave& wave, LaneMask lanes) {
  const bool has_timed_out = std::exchange(wave.sleep.has_timed_out, false);
  if (lanes_that_pass(op, wave, lanes) == lanes) return Step::Async;
  --wave.pc;
  if (has_runnable_group(wave) || (has_timed_out && is_diverged(wave))) {
    yield_lanes(wave);
  } else {
    fall_asleep(wave);
  }
  return Step::Async;
}

}  // namespace

Handler mbarrier_handler(const isa::Instruction& instruction, HostSimd) {
  switch (instruction.opcode) {
    case Opcode::MbarrierInit: return initialise;
    case Opcode::MbarrierArrive:
    case Opcode::CopyArrive: return arrive;
    case Opcode::MbarrierTest: return test;
    case Opcode::MbarrierWait: return instruction.results.empty() ? wait : try_to_wait;
    default: return nullptr;
  }
}

}  // namespace gpusim::sim
