// The two register banks of a SIMD, as imported code meets them: each serves one read a cycle.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "sim/timing/timed_code.hpp"

namespace gpusim::sim {

class RegisterBanks {
 public:
  // The cycles for which the SIMD stalls, until the reads fit in `window` or in the time that the instruction takes its
  // pipe. Another wave's reads empty the reuse cache.
  Cycles read(const TimedOp& op, std::uint16_t wave_slot, Instant now, Cycles window) {
    const BankReads& reads = std::exchange(last_wave_, wave_slot) == wave_slot ? op.warm_reads : op.cold_reads;
    even_free_ = std::max(even_free_, now) + Cycles(reads.even);
    odd_free_ = std::max(odd_free_, now) + Cycles(reads.odd);
    const Instant done = std::max(even_free_, odd_free_);
    if (done <= now + window) [[likely]]
      return Cycles(0);
    return done - std::min(done, now + std::max<Cycles>(window, op.interval));
  }

 private:
  Instant even_free_ = kStart;
  Instant odd_free_ = kStart;
  std::uint16_t last_wave_ = UINT16_MAX;
};

}  // namespace gpusim::sim
