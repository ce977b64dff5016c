// Charges each cycle of an SM's waves to one activity, in the counters and to the observer.
#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/timing/counters.hpp"
#include "sim/timing/observer.hpp"
#include "sim/timing/timed_code.hpp"
#include "sim/timing/wave_timing.hpp"

namespace gpusim::sim {

// It has no state of its own, so each unit that needs one keeps a copy.
class CycleAccounting {
 public:
  CycleAccounting(std::uint32_t sm, const TimedCode& code, Counters& counters, Observer* observer)
      : sm_(sm), code_(code), counters_(counters), observer_(observer) {}

  // The wave's cycles from its last charge to `until`.
  void charge(WaveTiming& wave, Activity activity, Instant until, bool waits_for_pipe = false) const;

  // What the wave waited for before it issued `op` at `now`: its operands, then its pipe, then the scheduler.
  template <bool Observed>
  [[gnu::always_inline]] void charge_issue(WaveTiming& wave, const TimedOp& op, Instant now, Instant pipe_ready) const {
    const Instant ready = wave.ready.until();
    const Instant eligible = std::max(ready, pipe_ready);
    if (Observed) {
      charge(wave, wave.ready.reason(), ready);
      charge(wave, op.pipe_reason, eligible, true);
      charge(wave, Activity::NotSelected, now);
      return charge(wave, Activity::Issue, now + op.wave_cycles);
    }
    counters_.cycles_in(wave.ready.reason()) += ready - wave.accounted;
    counters_.cycles_in(op.pipe_reason) += eligible - ready;
    counters_.cycles_in(Activity::NotSelected) += now - eligible;
    counters_.cycles_in(Activity::Issue) += op.wave_cycles;
    wave.accounted = now + op.wave_cycles;
  }

  // Without an observer: further cycles in each of which a wave issued, and whose end it has noted itself.
  void charge_issuing(Cycles cycles) const { counters_.cycles_in(Activity::Issue) += cycles; }

  void report_block(std::uint64_t block, Instant from, Instant until) const;

 private:
  std::uint32_t sm_;
  const TimedCode& code_;
  Counters& counters_;
  Observer* observer_;
};

}  // namespace gpusim::sim
