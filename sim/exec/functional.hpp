// Runs blocks with no timing, on one host thread.
#pragma once

#include <cstdint>
#include <deque>

#include "sim/exec/execution.hpp"
#include "sim/exec/straight_runs.hpp"

namespace gpusim::sim {

// On a GPU a block's waves start together, so all read a scalar before one has it and can overwrite it. Triton's code
// for a scalar that is loaded and then stored counts on that, with no barrier. `op` has just accessed memory.
inline bool lets_others_read(const Wave& wave, const Op& op) {
  constexpr std::uint64_t kInstructionsInStep = 512;  // from a wave's start; longer would slow loops of uniform loads
  const MemoryAccess& access = wave.block->access;
  return wave.executed < kInstructionsInStep && op.operation.opcode == isa::Opcode::Load &&
         access.space == isa::Space::Global && access.pattern == AddressPattern::Uniform;
}

// Hears the accesses of a run, each just after it has been executed.
class AccessListener {
 public:
  // In the further accesses of the same op to the same buffer.
  enum class Interest : std::uint8_t { Kept, Lost };

  virtual ~AccessListener() = default;
  virtual Interest on_global(const Op& op, const MemoryAccess& access, bool is_first_wave) = 0;  // or generic
  virtual void on_copy(const Op& op, GlobalRange range) = 0;
  // Only of a block's first wave.
  virtual void on_shared(const Op& op, const MemoryAccess& access) = 0;
};

class FunctionalRun {
 public:
  // `progress` is told the number of the block that the run has reached. `block_instructions`, unless it is empty, gets
  // each block's count at the block's number.
  FunctionalRun(Execution& execution, BlockProgress progress, AccessListener* listener = nullptr,
                std::span<float> block_instructions = {});

  // For the blocks of later runs.
  void defer_to(DeferredAccesses* deferred) { deferred_ = deferred; }

  // A block then runs to its end before the next starts, unless it idles or seems endless.
  void expect_no_waits() { blocks_may_wait_ = false; }
  // Blocks count in the order of their clusters, and both bounds lie between two clusters. Throws KernelFault.
  void run(std::uint64_t first, std::uint64_t end);

  // Of all runs so far.
  std::vector<std::uint64_t> executions() const { return executions_.by_pc(); }  // by pc
  std::uint64_t executed() const { return executed_; }
  std::uint64_t longest_wave() const { return longest_wave_; }

 private:
  using ResidentCluster = std::deque<ThreadBlock>;

  bool may_be_waiting(std::uint64_t since_finish) const;
  bool can_admit() const;
  void admit(std::size_t count);
  void start(ResidentCluster& blocks);
  void take_turn(ResidentCluster& blocks);
  void count_instructions(const ThreadBlock& block);
  void run_wave(Wave& wave);
  void tell_listener(const Wave& wave, std::uint32_t pc, Step taken);

  Execution& execution_;
  BlockProgress progress_;
  AccessListener* listener_;
  DeferredAccesses* deferred_ = nullptr;
  std::span<float> block_instructions_;
  std::deque<ResidentCluster> resident_;
  StraightRuns straight_;
  RunCounts executions_;
  std::vector<std::uint32_t> dull_slots_;  // by pc: the last in which the listener has lost interest
  std::uint32_t cluster_blocks_;
  bool blocks_may_wait_ = true;
  std::uint64_t end_ = 0;
  std::uint64_t started_ = 0;
  std::uint64_t finished_ = 0;
  std::uint64_t executed_ = 0;
  std::uint64_t longest_wave_ = 0;
  std::uint64_t next_report_ = 0;
};

// Runs the first block, with the others of its cluster. Returns how often each instruction was executed, by pc. Throws
// KernelFault.
std::vector<std::uint64_t> run_first_cluster(Execution& execution);

}  // namespace gpusim::sim
