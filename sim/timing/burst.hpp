// The instructions that a wave has executed but not yet issued, and what their timing needs to know.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "sim/exec/host_cache.hpp"
#include "sim/exec/op.hpp"
#include "sim/timing/memory/traffic.hpp"

namespace gpusim::sim {

// What one branch, barrier, exit or memory instruction did.
struct Outcome {
  // For shared memory: the packets to other SMs, each with the number of its SM for a line.
  std::uint16_t lines = 0;
  // Passes over the banks of shared memory, or distinct addresses of constants.
  std::uint16_t passes = 0;
  // To move the lanes' data through L1 or the texture unit.
  PackedCycles<std::uint16_t> data_cycles;
  Traffic traffic = Traffic::Global;
  Step step = Step::Plain;

  // What is not an access has the next pc in place of the first two, since a whole GPU's outcomes should be small.
  std::uint32_t next_pc() const { return std::uint32_t{passes} << 16 | lines; }
  void set_next_pc(std::uint32_t pc) {
    lines = static_cast<std::uint16_t>(pc);
    passes = static_cast<std::uint16_t>(pc >> 16);
  }
};

// Its vectors keep their capacity, so the hot loop allocates nothing.
struct Burst {
  // Long enough to amortise loading a wave's registers on the host, and short enough to keep it small.
  static constexpr std::uint32_t kMostInstructions = 512;
  static constexpr std::size_t kMostRecords = 224;

  bool is_full() const { return instructions >= kMostInstructions || outcomes.size() + lines.size() >= kMostRecords; }

  std::uint32_t instructions = 0;
  std::vector<Outcome> outcomes;
  std::vector<LineAccess> lines;
};

// How far a burst has issued.
class BurstCursor {
 public:
  BurstCursor() = default;
  explicit BurstCursor(const Burst& burst)
      : outcome_(burst.outcomes.data()), line_(burst.lines.data()), left_(burst.instructions) {}

  bool empty() const { return left_ == 0; }
  void issue_one() { --left_; }
  // Both also prefetch what follows, which was recorded too long ago to be in the host's cache.
  const Outcome& take_outcome() {
    prefetch_host(outcome_ + kHostLineBytes / sizeof(Outcome));
    return *outcome_++;
  }
  std::span<const LineAccess> take_lines(const Outcome& outcome) {
    if (outcome.lines > 0) prefetch_host(line_ + outcome.lines, 5 * kHostLineBytes);
    return {std::exchange(line_, line_ + outcome.lines), outcome.lines};
  }
  void prefetch() const {
    prefetch_host(outcome_, 2 * kHostLineBytes);
    prefetch_host(line_, 4 * kHostLineBytes);
  }

 private:
  const Outcome* outcome_ = nullptr;
  const LineAccess* line_ = nullptr;
  std::uint32_t left_ = 0;
};

// What a wave's accesses depend on besides their addresses.
struct WaveContext {
  std::uint64_t block = 0;    // in the grid
  std::uint64_t scratch = 0;  // where its local memory starts
  std::uint32_t wave = 0;     // in its block
};

}  // namespace gpusim::sim
