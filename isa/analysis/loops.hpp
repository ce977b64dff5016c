// Loops and estimated block frequencies of a function whose blocks are in canonical order.
#pragma once

#include <vector>

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// The blocks from header to latch. The block before the header is its only predecessor outside.
struct Loop {
  BlockId header = kEntryBlock;
  BlockId latch = kEntryBlock;
  const Loop* parent = nullptr;
  int depth = 1;

  bool contains(BlockId block) const { return block >= header && block <= latch; }
  BlockId preheader() const { return previous_block(header); }
  IdRange<BlockId> blocks() const { return {header, next_block(latch)}; }
};

class Loops {
 public:
  explicit Loops(const Function& function);
  Loops(const Loops&) = delete;
  Loops& operator=(const Loops&) = delete;

  // Outer loops come before the loops in them.
  const std::vector<Loop>& all() const { return loops_; }
  const Loop* innermost(BlockId block) const { return innermost_[block]; }
  const Loop* headed_by(BlockId block) const {
    return innermost_[block] != nullptr && innermost_[block]->header == block ? innermost_[block] : nullptr;
  }
  int depth(BlockId block) const { return innermost_[block] == nullptr ? 0 : innermost_[block]->depth; }
  // How many loops the edge leaves.
  int exits(BlockId from, BlockId to) const;
  // Executions for each entry to the function, guessing eight iterations for a loop and even odds for other branches.
  double frequency(BlockId block) const { return frequency_[block]; }

 private:
  void estimate_frequencies(const Function& function);

  std::vector<Loop> loops_;
  BlockMap<const Loop*> innermost_;
  BlockMap<double> frequency_;
};

// Whether the block is reached only from the one before it, so that a walk in order arrives with the right state.
inline bool follows_on(const Function& function, BlockId block) {
  const EdgeList& predecessors = function.blocks[block].predecessors;
  return predecessors.size() == 1 && next_block(predecessors[0]) == block;
}

// A block that only ends its threads.
inline bool only_ends(const Block& block) {
  return block.successors.empty() && block.instructions.front().opcode == Opcode::End;
}

}  // namespace gpusim::isa
