// The instructions that a wave has executed but not yet issued, and what their timing needs to know.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "sim/timing/memory/traffic.hpp"

namespace gpusim::sim {

// What one branch or memory instruction did.
struct Outcome {
  std::uint32_t next_pc = 0;
  // For shared memory: the packets to other SMs, each with the number of its SM for a line.
  std::uint16_t lines = 0;
  // Passes over the banks of shared memory, or distinct addresses of constants.
  std::uint16_t passes = 0;
  // To move the lanes' data through L1 or the texture unit.
  PackedCycles<std::uint16_t> data_cycles;
  Traffic traffic = Traffic::Global;
};

// Its vectors keep their capacity, so the hot loop allocates nothing.
class Burst {
 public:
  bool empty() const { return left_ == 0; }
  std::span<const LineAccess> lines() const { return lines_; }
  void issue_one() { --left_; }
  const Outcome& take_outcome() { return outcomes_[next_outcome_++]; }
  std::span<const LineAccess> take_lines(const Outcome& outcome) {
    return {lines_.data() + std::exchange(next_line_, next_line_ + outcome.lines), outcome.lines};
  }

 private:
  friend class RunAhead;

  std::uint32_t left_ = 0;
  std::uint32_t next_outcome_ = 0;
  std::uint32_t next_line_ = 0;
  std::vector<Outcome> outcomes_;
  std::vector<LineAccess> lines_;
};

// What a wave's accesses depend on besides their addresses.
struct WaveContext {
  std::uint64_t block = 0;    // in the grid
  std::uint64_t scratch = 0;  // where its local memory starts
  std::uint32_t wave = 0;     // in its block
};

}  // namespace gpusim::sim
