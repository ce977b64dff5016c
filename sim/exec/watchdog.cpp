#include "sim/exec/watchdog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/exec/execution.hpp"
#include "sim/exec/faults.hpp"

namespace gpusim::sim {
namespace {

constexpr std::uint32_t kIdleChecks = 3;
constexpr int kBlocksDescribed = 2;

std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
  return (hash ^ value ^ hash >> 29) * 0x9E37'79B9'7F4A'7C15;
}

std::uint64_t fingerprint_of(const Wave& wave) {
  const Code& code = wave.block->execution().code();
  // A hash for each lane, so that the loop vectorises.
  Row hashes{};
  const auto add = [&](const std::uint32_t* words, std::size_t rows) {
    for (const std::uint32_t* row = words; row != words + rows * kWarpLanes; row += kWarpLanes) {
      for (int lane = 0; lane < kWarpLanes; ++lane) hashes.lanes[lane] = hashes.lanes[lane] * 33 + row[lane];
    }
  };
  add(wave.row({0, Area::PerWave}, 0), code.rows_per_wave);
  for (std::uint32_t half = 0; half < wave.warps; ++half) {
    add(wave.row({0, Area::PerLane}, static_cast<int>(half)), code.rows_per_warp);
  }
  if (!wave.stack.empty()) add(wave.stack.front().lanes.data(), wave.stack.size());
  std::uint64_t hash = mixed(mixed(wave.pc, wave.exec), wave.calls.size());
  for (const std::uint32_t lane_hash : hashes.lanes) hash = mixed(hash, lane_hash);
  return hash;
}

}  // namespace

bool Watchdog::all_idle() const {
  return std::ranges::all_of(blocks_, [](const ThreadBlock* block) {
    return std::ranges::all_of(
        block->waves(), [](const Wave& wave) { return !may_run(wave.state) || wave.watch.idle_checks >= kIdleChecks; });
  });
}

void Watchdog::check(Wave& wave) {
  WaveWatch& watch = wave.watch;
  watch.until_check = kCheckInterval;
  since_block_finished_ += wave.executed - std::exchange(watch.executed_at_check, wave.executed);
  if (since_block_finished_ > max_instructions_) {
    const std::string message = fmt::format(
        "no block has finished in {} wave instructions; if the kernel is meant to run so long, raise "
        "--max-instructions",
        max_instructions_);
    throw KernelFault(blame_instruction(wave, message) + describe_waves(*wave.block, &wave), FaultKind::Endless);
  }

  const std::uint64_t fingerprint = fingerprint_of(wave);
  watch.idle_checks = fingerprint == std::exchange(watch.fingerprint, fingerprint) ? watch.idle_checks + 1 : 0;
  if (is_shared_ && watch.idle_checks >= kIdleChecks) throw NeedsOneThread();
  if (watch.idle_checks < kIdleChecks || more_blocks_ || !all_idle()) return;

  // A wave may have been freed since it was last checked, so all must be found idle twice, in the same states.
  std::uint64_t everything = 1;
  for (ThreadBlock* block : blocks_) {
    everything = mixed(mixed(mixed(everything, block->index().x), block->index().y), block->index().z);
    for (Wave& other : block->waves()) {
      everything = mixed(everything, other.state == WaveState::Ended ? 0 : other.watch.fingerprint);
      other.watch.idle_checks = 0;
    }
  }
  if (std::exchange(suspect_, everything) != everything) return;

  for (const ThreadBlock* block : blocks_) block->refuse_starved_role();
  std::string message = blame_instruction(wave, "deadlock: everything that runs is in a loop that changes nothing") +
                        describe_waves(*wave.block, &wave);
  int others = 0;
  for (const ThreadBlock* block : blocks_) {
    if (block != wave.block && !block->finished() && ++others < kBlocksDescribed) message += describe_waves(*block);
  }
  if (others >= kBlocksDescribed) message += fmt::format("\n  and {} more blocks", others - kBlocksDescribed + 1);
  throw Deadlock(message, true);
}

}  // namespace gpusim::sim
