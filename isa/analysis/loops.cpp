#include "isa/analysis/loops.hpp"

#include <algorithm>
#include <cmath>

#include "isa/ir/prefetch.hpp"

namespace gpusim::isa {
namespace {

constexpr double kGuessedIterations = 8;

}  // namespace

Loops::Loops(const Function& function) : innermost_(function.blocks.size()) {
  for (const BlockId block : function.blocks.ids()) {
    for (const BlockId predecessor : function.blocks[block].predecessors) {
      if (predecessor >= block) loops_.push_back({block, predecessor});
    }
  }
  for (Loop& loop : loops_) {
    loop.parent = innermost_[loop.header];
    loop.depth = depth(loop.header) + 1;
    for (const BlockId block : loop.blocks()) innermost_[block] = &loop;
  }
  estimate_frequencies(function);
}

int Loops::exits(BlockId from, BlockId to) const {
  int count = 0;
  for (const Loop* loop = innermost_[from]; loop != nullptr && !loop->contains(to); loop = loop->parent) ++count;
  return count;
}

void Loops::estimate_frequencies(const Function& function) {
  // A thousand branches in a row would halve it to zero, and a block would then count as never run.
  constexpr double kLeastFrequency = 1e-30;
  frequency_ = BlockMap<double>(function.blocks.size());
  frequency_[kEntryBlock] = 1;
  for (const BlockId block : function.blocks.ids()) {
    const Loop* loop = innermost_[block];
    double& own = frequency_[block];
    own = headed_by(block) != nullptr ? own * kGuessedIterations
                                      : std::min(own, loop == nullptr ? 1 : frequency_[loop->header]);
    own = std::max(own, kLeastFrequency);
    const EdgeList& successors = function.blocks[block].successors;
    const auto stays = [&](BlockId to) { return exits(block, to) == 0 && !only_ends(function.blocks[to]); };
    const double share = successors.size() == 2 && std::ranges::all_of(successors, stays) ? 0.5 : 1;
    for (const BlockId to : successors) {
      const int left = exits(block, to);
      if (to > block) frequency_[to] += own * share / (left == 0 ? 1 : std::pow(kGuessedIterations, left));
    }
  }
}

}  // namespace gpusim::isa
