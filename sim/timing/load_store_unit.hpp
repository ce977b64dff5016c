// Times an SM's memory instructions, and holds those that wait for L2.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "sim/config/arch.hpp"
#include "sim/timing/barrier_unit.hpp"
#include "sim/timing/memory/sm_memory.hpp"
#include "sim/timing/pipes.hpp"
#include "sim/timing/timed_code.hpp"
#include "sim/timing/wave_timing.hpp"

namespace gpusim::sim {

class LoadStoreUnit {
 public:
  LoadStoreUnit(const SmSetup& setup, std::uint32_t sm, Pipes& pipes, SmMemory& memory, MemoryCounters& counters);

  // Times the next access of the wave's burst.
  void issue(WaveTiming& wave, const TimedOp& op, Instant now);
  // Makes the instruction's results, or its entry in one of the wave's queues, wait for `completion`.
  void track(WaveTiming& wave, const TimedOp& op, const Completion& completion);
  // Lands on an mbarrier once the wave's asynchronous copies so far are complete, and no sooner than `earliest`.
  void follow_copies(WaveTiming& wave, const Landing& landing, Instant earliest);

  // Completes the accesses that L2 has answered, in the order of their issue, and calls `then` with each one's wave.
  template <class Action>
  void collect_answers(const Action& then);

  // No answer that is still to come can matter before this.
  Instant earliest_input() const { return memory_.earliest_input(); }
  // When the last access to another SM's shared memory is through the network.
  Instant sent_to_cluster() const { return sent_to_cluster_; }

 private:
  struct PendingAccess {
    Completion completion;
    WaveTiming* wave;
    const TimedOp* op;
    std::uint32_t entry;  // in the op's queue, if it has one
    Landing landing;      // in place of an op
  };

  Instant access_constants(WaveTiming& wave, const TimedOp& op, const Outcome& outcome, Instant now);
  Completion access_lines(WaveTiming& wave, const TimedOp& op, const Outcome& outcome, Instant now);
  Instant access_banks(const TimedOp& op, const Outcome& outcome, Instant now);
  Instant access_other_sms(WaveTiming& wave, const TimedOp& op, const Outcome& outcome, Instant now);
  void track_later(WaveTiming& wave, const TimedOp& op, const Completion& completion);
  void complete(const PendingAccess& access);
  Wait result_at(Instant time, const TimedOp& op) const {
    return {op.waits_for_registers ? time + arch_.register_file.read_latency : time, op.result_reason};
  }

  const Arch& arch_;
  const TimedCode& code_;
  SmNetwork* network_;
  Followers* followers_;
  std::uint32_t sm_;
  Pipes& pipes_;
  SmMemory& memory_;
  MemoryCounters& counters_;
  Ticks tag_time_;  // to look one line up
  Instant sent_to_cluster_ = kStart;
  std::vector<PendingAccess> pending_;
  RequestNumber collected_ = 0;  // the answers that `pending_` has been checked against
};

template <class Action>
void LoadStoreUnit::collect_answers(const Action& then) {
  if (std::exchange(collected_, memory_.answered()) == memory_.answered()) return;
  for (const PendingAccess& access : pending_) {
    if (!memory_.is_answered(access.completion)) continue;
    prefetch(*access.wave);
    memory_.prefetch_answers(access.completion);
  }
  for (const PendingAccess& access : pending_) {
    if (memory_.is_answered(access.completion)) prefetch_records(*access.wave);
  }
  std::erase_if(pending_, [&](const PendingAccess& access) {
    if (!memory_.is_answered(access.completion)) return false;
    complete(access);
    then(*access.wave);
    return true;
  });
}

}  // namespace gpusim::sim
