// The state of one wave, and how it advances.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/exec/op.hpp"
#include "sim/exec/short_vectors.hpp"

namespace gpusim::sim {

class ThreadBlock;

struct alignas(64) Row {
  std::array<std::uint32_t, kWarpLanes> lanes;
};

// A wave that is asleep on an mbarrier executes its wait again when it wakes.
enum class WaveState : std::uint8_t { Running, Asleep, AtBarrier, Ended };
// Whether a wave goes on with no help from another, be it after a time-out.
constexpr bool may_run(WaveState state) { return state == WaveState::Running || state == WaveState::Asleep; }

// What a wave may wait at besides the numbered barriers.
inline constexpr std::uint8_t kWarpgroupBarrier = isa::kBarriers;
inline constexpr std::uint8_t kClusterBarrier = isa::kBarriers + 1;
inline constexpr std::uint8_t kRegisterPool = isa::kBarriers + 2;  // for a role's budget

struct Sleep {
  std::uint32_t mbarrier = 0;  // its offset in shared memory
  std::uint16_t turns = 0;     // that an untimed run has passed it over
  bool has_timed_out = false;
  bool is_polling = false;  // its last wait or test failed
};

struct CallFrame {
  std::uint32_t return_pc = 0;
  std::uint32_t frame = 0;
};

// What tells a wave that waits in a loop from one that works; see watchdog.hpp.
struct WaveWatch {
  std::int32_t until_check = 0;
  std::uint32_t idle_checks = 0;  // in a row, that found its registers unchanged
  std::uint64_t fingerprint = 0;
  std::uint64_t executed_at_check = 0;
};

// The lanes that went on from a meeting while others of their member mask were parked, and those of the others that
// they needed.
struct LoneLanes {
  LaneMask lanes = 0;
  LaneMask missed = 0;
};

// Where lanes go on after code that they ran together with others.
struct Continuation {
  LaneMask lanes = 0;
  std::uint32_t pc = 0;
};

// Lanes of a wave that are at one place, while others run; see convergence.hpp.
struct LaneGroup {
  enum class State : std::uint8_t { Ready, Yielded, Rejoining, Syncing, SyncingApart, Collective, AtBarrier };

  LaneMask lanes = 0;
  std::uint32_t pc = 0;
  State state = State::Ready;
  LaneMask members = 0;  // the lanes that a sync waits for
  RowRef mask;           // the convergence mask that a rejoin waits for
  std::uint32_t frame = 0;
  std::uint32_t stack_top = 0;
  std::vector<CallFrame> calls;
  std::vector<Continuation> continuations;
};

struct Divergence {
  std::vector<LaneGroup> groups;            // every live lane that is neither active nor parked
  std::vector<Continuation> continuations;  // of the active lanes, within a collective
  // The lanes that have met others at another instruction, and a row for each word that they will get at their own.
  LaneMask answered = 0;
  std::vector<Row> answers;
};

struct alignas(64) Wave {
  const Op* ops = nullptr;
  std::uint32_t pc = 0;  // the next instruction, as an index into Code
  WaveState state = WaveState::Ended;
  std::uint8_t barrier = 0;  // the one it waits at
  std::uint16_t index = 0;   // in its block
  LaneMask exec = 0;
  std::uint64_t executed = 0;  // instructions, since its block started
  ThreadBlock* block = nullptr;
  // Where the rows of each 32-lane half lie, by Area.
  std::array<std::array<std::uint32_t*, kAreaCount>, 2> areas{};

  LaneMask alive = 0;
  std::uint32_t warps = 1;         // 32-lane halves
  std::uint32_t first_thread = 0;  // lane 0's index in the block
  std::uint32_t frame = 0;         // the local address of the running function's frame
  std::uint32_t stack_top = 0;     // and where its arrays end
  std::uint32_t stack_floor = 0;   // the lowest address in `stack`, if the stack grows down
  WaveWatch watch;
  std::vector<Row> stack;  // local memory: word w of half h, counted from the floor, is row w * warps + h
  std::vector<CallFrame> calls;
  LoneLanes lone;
  Divergence divergence;
  Sleep sleep;
  std::optional<std::uint32_t> cluster_phase;  // in which it has arrived at its cluster's barrier, until it has waited

  std::uint32_t* row(RowRef ref, int half) const {
    return static_cast<std::uint32_t*>(
        __builtin_assume_aligned(areas[half][static_cast<int>(ref.area)] + ref.offset, alignof(Row)));
  }
  std::uint32_t& word(RowRef ref, int lane) const { return row(ref, lane / kWarpLanes)[lane % kWarpLanes]; }
  std::uint64_t pair(RowRef ref, int lane) const {
    return std::uint64_t{word(ref.next(), lane)} << 32 | word(ref, lane);
  }
};

// The active lanes in which a predicate holds.
inline LaneMask lanes_where(const Wave& wave, const SourceRef& predicate) {
  LaneMask zeros = places_of<kWarpLanes>(wave.row(predicate, 0), 0);
  if (wave.exec >> kWarpLanes != 0) zeros |= LaneMask{places_of<kWarpLanes>(wave.row(predicate, 1), 0)} << kWarpLanes;
  return wave.exec & (predicate.flip != 0 ? zeros : ~zeros);
}

// The lanes for which an instruction will run. A scalar one fills a whole row, so it has 32.
inline LaneMask lanes_for(const Op& op, const Wave& wave) {
  if (op.masking == Masking::Exec) [[likely]]
    return wave.exec;
  if (op.masking == Masking::Scalar) return kWholeWarp;
  const LaneMask lanes = lanes_where(wave, op.guard);
  return op.masking == Masking::Guarded || lanes == 0 ? lanes : kWholeWarp;
}
inline LaneMask next_lanes(const Wave& wave) { return lanes_for(wave.ops[wave.pc], wave); }

// Wakes a sleeping wave whose mbarrier has not changed.
inline void time_out(Wave& wave) {
  wave.state = WaveState::Running;
  wave.sleep.has_timed_out = true;
}

// Whether a wave runs in its turn of an untimed run, where a sleep lasts some turns at most.
inline bool takes_turn(Wave& wave) {
  constexpr std::uint16_t kLongestSleep = 64;
  if (wave.state == WaveState::Asleep && ++wave.sleep.turns > kLongestSleep) time_out(wave);
  return wave.state == WaveState::Running;
}

// Executes the next instruction of a running wave. Throws KernelFault.
inline Step step(Wave& wave) {
  const LaneMask lanes = next_lanes(wave);
  const Op& op = wave.ops[wave.pc++];
  ++wave.executed;
  return op.run(op, wave, lanes);
}

// Executes some instructions of a straight run; see straight_runs.hpp. Throws KernelFault.
inline void step_straight(Wave& wave, std::uint32_t count) {
  wave.executed += count;
  for (const Op *op = wave.ops + wave.pc, *end = op + count; op != end; ++op) {
    ++wave.pc;
    op->run(*op, wave, lanes_for(*op, wave));
  }
}

}  // namespace gpusim::sim
