// One SM (CU): its resident blocks, its SIMDs and their pipes, and its side of the memory system.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sim/exec/device.hpp"
#include "sim/timing/instruction_fetch.hpp"
#include "sim/timing/memory/sm_memory.hpp"
#include "sim/timing/observer.hpp"
#include "sim/timing/simd.hpp"

namespace gpusim::sim {

// What every SM of a run shares, and none changes.
struct SmSetup {
  const Arch& arch;
  const TimedCode& code;
  const Priorities& priorities;
  int blocks_per_sm;
  int l1_bytes;
  const GridSharing& sharing;
  Observer* observer;
};

// What the SMs that one host thread advances have in common.
struct alignas(64) SmWorker {
  SmWorker(const SmSetup& setup, Device& its_device)
      : device(its_device), executor(setup.arch, setup.code, setup.sharing, counters) {}

  Device& device;
  Counters counters;
  Executor executor;
};

struct Retirement {
  Instant time;
  std::uint32_t sm;
  std::uint32_t place;  // which of the SM's places for a block is free again
};

class alignas(64) Sm {
 public:
  Sm(const SmSetup& setup, SmWorker& worker, std::uint32_t index);

  // The block's first wave starts at `at`, or once the SM has started those before it.
  void assign_block(std::uint32_t place, std::uint64_t block, Instant at) { assigned_.push_back({place, block, at}); }

  // Issues what it can before `until` without hearing from L2 or the dispatcher.
  void advance(Instant until);
  // The SM sends nothing and retires nothing before this, whatever it is told.
  Instant frontier() const;

  SmMemory& memory() { return memory_; }

  // Blocks that have ended; the dispatcher removes those that it has seen.
  std::vector<Retirement>& retirements() { return retirements_; }

  // Null if every wave has ended.
  const Wave* unfinished_wave() const;

  Cycles active_cycles() const { return last_retirement_ - std::min(first_start_, last_retirement_); }

 private:
  struct BlockPlace {
    std::unique_ptr<ThreadBlock> block;
    std::uint64_t number = 0;
    std::uint32_t live_waves = 0;
    Instant started = kStart;
    Instant ended = kStart;
  };
  struct Assignment {
    std::uint32_t place;
    std::uint64_t block;
    Instant at;
  };
  struct PendingAccess {
    Completion completion;
    WaveTiming* wave;
    const TimedOp* op;
    std::uint32_t entry;  // in the op's queue, if it has one
  };
  static constexpr int kPipeCount = static_cast<int>(isa::kPipeNames.size());

  // sm_issue.cpp
  void run_simd(Simd& simd, Instant limit, Instant others);
  void issue(Simd& simd, WaveTiming& wave, Instant now);
  void issue_other(WaveTiming& wave, const TimedOp& op, Instant now, Step step);
  void account_waits(WaveTiming& wave, const TimedOp& op, Instant now, Instant pipe_ready);
  void account(WaveTiming& wave, Activity activity, Instant until);
  void prepare_next(WaveTiming& wave);
  void wake(WaveTiming& wave);
  void set_results(WaveTiming& wave, const TimedOp& op, Wait ready) const;
  void drain_queue(WaveTiming& wave, const TimedOp& op) const;
  [[noreturn]] void refuse_unwaited_read(const WaveTiming& wave) const;

  // sm_access.cpp
  void issue_access(WaveTiming& wave, const TimedOp& op, Instant now);
  Completion access_lines(WaveTiming& wave, const TimedOp& op, const Outcome& outcome, Instant now);
  Instant access_banks(const TimedOp& op, const Outcome& outcome, Instant now);
  void track(WaveTiming& wave, const TimedOp& op, const Completion& completion);
  void collect_answers();
  void complete(const PendingAccess& access);
  Instant occupy(const WaveTiming& wave, isa::Pipe pipe, Instant now, Ticks work);
  Instant occupy_shared(isa::Pipe pipe, Instant now, Ticks work);

  // sm.cpp
  void start_block(const Assignment& assignment);
  void release_waves(std::uint32_t place, Instant at);
  void end_wave(WaveTiming& wave);
  void retire_wave(WaveTiming& wave);
  Simd& emptiest_simd();
  Instant horizon() const;
  WavePlace place_of(const WaveTiming& wave) const;

  std::uint32_t pc_of(const TimedOp& op) const { return static_cast<std::uint32_t>(&op - setup_.code.ops.data()); }
  std::uint32_t slot_of(const WaveTiming& wave) const { return static_cast<std::uint32_t>(&wave - waves_.data()); }
  // Pipes that the SIMDs share are kept as those of SIMD 0.
  static int pipe_index(int simd, isa::Pipe pipe) {
    return (isa::is_per_sm(pipe) ? 0 : simd * kPipeCount) + static_cast<int>(pipe);
  }

  const SmSetup& setup_;
  SmWorker& worker_;
  std::uint32_t index_;
  std::uint32_t waves_per_block_;
  // How far one SIMD may run ahead of the others, which cannot affect it sooner.
  Cycles simd_skew_;
  std::uint64_t scratch_stride_;
  Ticks line_time_;
  std::uint64_t clock_ = 0;     // what the clock register shows
  std::size_t first_simd_ = 0;  // wins ties; it rotates
  std::size_t next_simd_ = 0;   // takes the next wave if none is emptier

  std::vector<Simd> simds_;
  std::vector<Instant> pipe_ready_;  // by pipe_index: from when it takes an instruction
  std::array<Port, kPipeCount> shared_pipes_;
  std::vector<WaveTiming> waves_;  // those of each place lie together
  std::vector<Wait> scoreboards_;
  std::vector<AccessQueue> queues_;
  std::vector<BlockPlace> places_;
  InstructionFetch fetch_;
  SmMemory memory_;
  std::vector<PendingAccess> pending_;

  RequestNumber collected_ = 0;  // the answers that `pending_` has been checked against

  std::vector<Assignment> assigned_;
  Port block_starts_;
  Port wave_starts_;
  std::vector<Retirement> retirements_;
  Instant first_start_ = kNever;
  Instant last_retirement_ = kStart;
};

}  // namespace gpusim::sim
