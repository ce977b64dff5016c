// The banks of a SIMD's vector register file, whose ports arithmetic must wait for.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "sim/timing/timed_code.hpp"

namespace gpusim::sim {

// The cycles for which the SIMD stalls, until what ends at `done` fits in `window` or in the time that the instruction
// takes its pipe.
inline Cycles operand_stall(const TimedOp& op, Instant now, Instant done, Cycles window) {
  if (done <= now + window) [[likely]]
    return Cycles(0);
  return done - std::min(done, now + std::max<Cycles>(window, op.interval));
}

// Any number of banks and ports. Another wave's reads empty the reuse cache.
class RegisterBanks {
 public:
  explicit RegisterBanks(const RegisterFileConfig& file)
      : read_time_(access_time(file.read_ports > 0 ? file.read_ports : 1)),
        write_time_(file.write_ports > 0 ? access_time(file.write_ports) : Ticks()),
        banks_(file.banks) {}

  // Gives the stall. Results have fixed latencies, so their ports are reserved at issue too.
  Cycles access(const TimedOp& op, const OperandTraffic& use, std::uint16_t wave_slot, Instant now, Cycles window) {
    const bool writes = write_time_ != Ticks() && op.kind == OpKind::Plain && !use.writes.empty();
    if (!op.reads_banks && !writes) return Cycles(0);
    if (writes) reserve(use.writes, &Bank::writes_free, write_time_, now);
    if (op.reads_banks) {
      reserve(use.port_reads, &Bank::reads_free, read_time_, now);
      if (std::exchange(last_wave_, wave_slot) == wave_slot) {
        for (const std::uint8_t bank : use.reusable) ++banks_[bank].reuse_hits;
      } else {
        reserve(use.reusable, &Bank::reads_free, read_time_, now);
      }
    }
    return operand_stall(op, now, kStart + all_free_.cycles_rounded_up(), window);
  }

  void count_hits(RegisterCounters& counters) const {
    for (std::size_t bank = 0; bank < banks_.size(); ++bank) count_reuse_hits(bank, banks_[bank].reuse_hits, counters);
  }

 private:
  struct Bank {
    Ticks reads_free;
    Ticks writes_free;
    std::uint64_t reuse_hits = 0;
  };

  // Rounded down, so that as many accesses as there are ports fit in one cycle.
  static Ticks access_time(double ports) {
    constexpr double kTicks = 1 << Ticks::kFractionBits;
    return Ticks::of(std::floor(kTicks / ports) / kTicks);
  }

  void reserve(const BankList& accesses, Ticks Bank::*free, Ticks each, Instant now) {
    for (const std::uint8_t bank : accesses) {
      Ticks& own = banks_[bank].*free;
      own = std::max(own, Ticks::whole(since_start(now))) + each;
      all_free_ = std::max(all_free_, own);
    }
  }

  Ticks read_time_;
  Ticks write_time_;  // 0: no limit
  Ticks all_free_;
  std::vector<Bank> banks_;
  std::uint16_t last_wave_ = UINT16_MAX;
};

// How often reads were served by the reuse cache, by BankReads::reused.
class EvenOddHits {
 public:
  void note(const BankReads& reads) { ++times_[reads.reused]; }

  void count_hits(RegisterCounters& counters) const {
    for (std::size_t reused = 1; reused < times_.size(); ++reused) {
      if (times_[reused] == 0) continue;
      count_reuse_hits(0, times_[reused] * (reused % BankReads::kOddReused), counters);
      count_reuse_hits(1, times_[reused] * (reused / BankReads::kOddReused), counters);
    }
  }

 private:
  std::array<std::uint64_t, UINT8_MAX + 1> times_{};
};

// RegisterBanks for two banks that each serve one read a cycle, which the hot loop can take from the TimedOp alone.
class EvenOddBanks {
 public:
  Cycles read(const TimedOp& op, std::uint16_t wave_slot, Instant now, Cycles window, EvenOddHits& hits) {
    const BankReads& reads = std::exchange(last_wave_, wave_slot) == wave_slot ? op.warm_reads : op.cold_reads;
    even_free_ = std::max(even_free_, now) + Cycles(reads.even);
    odd_free_ = std::max(odd_free_, now) + Cycles(reads.odd);
    hits.note(reads);
    return operand_stall(op, now, std::max(even_free_, odd_free_), window);
  }

 private:
  Instant even_free_ = kStart;
  Instant odd_free_ = kStart;
  std::uint16_t last_wave_ = UINT16_MAX;
};

}  // namespace gpusim::sim
