// Rough measures of how long a block takes, made as it is executed. They only serve to tell long blocks from short
// ones.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/config/arch.hpp"
#include "sim/timing/timed_code.hpp"

namespace gpusim::sim {

// One for each thing that may bound a block. Floats, since a launch may have millions of blocks.
struct BlockWork {
  float instructions = 0;
  // In cycles.
  float latency = 0;  // of its slowest wave, were that alone
  float pipes = 0;    // that it takes of an SM's pipes, one after the other
  float traffic = 0;  // that its requests to L2 take of an SM's share of DRAM, and its instructions of the issue ports
};

// What an instruction asked of memory.
struct AccessWork {
  std::uint32_t passes = 0;  // through L1 or over the banks
  std::uint32_t missed_sectors = 0;
};

class WorkMeter {
 public:
  WorkMeter(const Arch& arch, const TimedCode& code, std::uint32_t waves_per_block);

  void count(std::uint32_t wave, std::uint32_t pc, AccessWork access) {
    const TimedOp& op = code_.ops[pc];
    Cycles* const ready = &ready_[std::size_t{wave} * code_.scoreboard_size];
    const Cycles latency = (access.missed_sectors > 0 ? miss_latency_ : Cycles(op.latency)) + Cycles(access.passes);
    clocks_[wave] = issue(op, ready, clocks_[wave], latency);
    ++instructions_;
    simd_cycles_ += std::max<Cycles>(op.simd_cycles, op.interval) + Cycles(access.passes) * simds_;
    missed_sectors_ += access.missed_sectors;
  }

  // The same for some instructions in a row that access nothing.
  void count_straight(std::uint32_t wave, std::uint32_t first, std::uint32_t count) {
    Cycles* const ready = &ready_[std::size_t{wave} * code_.scoreboard_size];
    Cycles clock = clocks_[wave], simd_cycles;
    for (const TimedOp& op : std::span(code_.ops).subspan(first, count)) {
      clock = issue(op, ready, clock, op.latency);
      simd_cycles += std::max<Cycles>(op.simd_cycles, op.interval);
    }
    clocks_[wave] = clock;
    instructions_ += count;
    simd_cycles_ += simd_cycles;
  }

  // The waves that a barrier releases go on from the time at which the last of them arrived.
  void arrive(std::uint32_t wave) { last_arrival_ = std::max(last_arrival_, clocks_[wave]); }
  void release(std::uint32_t wave) { clocks_[wave] = last_arrival_; }

  // The next block then starts.
  BlockWork end_block();

 private:
  // Gives the wave's clock after it.
  static Cycles issue(const TimedOp& op, Cycles* ready, Cycles clock, Cycles latency) {
    if (op.has_needs) {
      for (const ScoreboardIndex need : op.needs) clock = Cycles(std::max(clock.count(), ready[need].count()));
    }
    if (op.results[0] != kDiscarded) ready[op.results[0]] = ready[op.results[1]] = clock + latency;
    if (op.write_counter != kNoCounter) ready[entry_of_counter(op.write_counter)] = clock + latency;
    return clock + op.hold;
  }

  const TimedCode& code_;
  int simds_;
  Cycles miss_latency_;
  double sector_cycles_;
  std::vector<Cycles> clocks_;  // by wave
  std::vector<Cycles> ready_;   // a scoreboard for each wave
  Cycles last_arrival_;
  Cycles simd_cycles_;
  std::uint64_t instructions_ = 0;
  std::uint64_t missed_sectors_ = 0;
};

}  // namespace gpusim::sim
