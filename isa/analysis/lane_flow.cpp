#include "isa/analysis/lane_flow.hpp"

#include <algorithm>
#include <iterator>

#include "isa/analysis/loops.hpp"

namespace gpusim::isa {
namespace {

class FlowAnalysis {
 public:
  FlowAnalysis(const Function& function, LaneFlow& flow) : function_(function), flow_(flow) {}

  // Iterates to a fixed point: a loop's header learns only on the next sweep of lanes that left in earlier iterations.
  void run() {
    do {
      changed_earlier_block_ = false;
      for (const BlockId block : function_.blocks.ids()) {
        block_ = block;
        leave_block();
      }
    } while (changed_earlier_block_);
  }

 private:
  void leave_block() {
    const EdgeList& successors = function_.blocks[block_].successors;
    Frontier waiting = flow_.waiting[block_];
    // The block may find no lanes to resume, and be skipped.
    if (flow_.resumes[block_] || successors.empty()) go_to_earliest(waiting);
    if (successors.size() == 2) {
      const int side = leaving_side(function_, block_);
      const bool ends = only_ends(function_.blocks[successors[side]]);
      if (ends || flow_.diverges[block_]) {
        if (!ends) waiting = with_block(std::move(waiting), successors[side]);
        go(successors[1 - side], waiting);
        if (!waiting.empty() && successors[1 - side] < waiting.front()) go_to_earliest(waiting);
        return;
      }
    }
    for (const BlockId successor : successors) go(successor, waiting);
  }

  void go(BlockId target, const Frontier& waiting) {
    if (!waiting.empty() && waiting.front() <= target) return go_to_earliest(with_block(waiting, target));
    arrive(target, waiting);
  }

  void go_to_earliest(const Frontier& waiting) {
    if (waiting.empty()) return;
    flow_.resumes[waiting.front()] = true;
    arrive(waiting.front(), Frontier(waiting.begin() + 1, waiting.end()));
  }

  void arrive(BlockId target, const Frontier& waiting) {
    Frontier& known = flow_.waiting[target];
    if (std::ranges::includes(known, waiting)) return;
    Frontier merged;
    std::ranges::set_union(known, waiting, std::back_inserter(merged));
    known = std::move(merged);
    changed_earlier_block_ |= target <= block_;
  }

  const Function& function_;
  LaneFlow& flow_;
  BlockId block_ = kEntryBlock;
  bool changed_earlier_block_ = false;
};

}  // namespace

LaneFlow analyse_lane_flow(const Function& function, BlockMap<bool> diverges) {
  LaneFlow flow{std::move(diverges), BlockMap<Frontier>(function.blocks.size()),
                BlockMap<bool>(function.blocks.size())};
  FlowAnalysis(function, flow).run();
  return flow;
}

int leaving_side(const Function& function, BlockId block) {
  const EdgeList& successors = function.blocks[block].successors;
  if (only_ends(function.blocks[successors[0]])) return 0;
  return only_ends(function.blocks[successors[1]]) || successors[1] > successors[0] ? 1 : 0;
}

Frontier with_block(Frontier frontier, BlockId block) {
  const auto place = std::ranges::lower_bound(frontier, block);
  if (place == frontier.end() || *place != block) frontier.insert(place, block);
  return frontier;
}

}  // namespace gpusim::isa
