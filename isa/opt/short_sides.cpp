#include "isa/opt/short_sides.hpp"

#include <algorithm>
#include <vector>

#include "isa/analysis/graph.hpp"
#include "isa/opt/control_flow.hpp"

namespace gpusim::isa {

void put_short_sides_first(Function& function) {
  // In blocks. A function with no longer side keeps the order of its source.
  constexpr std::size_t kLongSide = 48, kShortSide = 8;
  if (function.blocks.size() < kLongSide) return;
  const Dominators dominators(function);
  BlockMap<std::size_t> sizes(function.blocks.size(), 1);           // of what each block dominates
  BlockMap<std::vector<BlockId>> children(function.blocks.size());  // the last in the order comes first
  bool moves = false;
  for (const BlockId id : function.blocks.ids().reversed()) {
    if (const EdgeList& sides = function.blocks[id].successors; sides.size() == 2) {
      const auto [early, late] = std::minmax(sides[0], sides[1]);
      if (sizes[early] > kShortSide && 2 * sizes[late] < sizes[early]) {
        std::erase(children[id], late);
        children[id].push_back(late);
        moves |= sizes[early] > kLongSide;
      }
    }
    if (id == kEntryBlock) break;
    sizes[dominators.parent(id)] += sizes[id];
    children[dominators.parent(id)].push_back(id);
  }
  if (!moves) return;
  std::vector<BlockId> order;
  for (std::vector<BlockId> pending{kEntryBlock}; !pending.empty();) {
    const std::vector<BlockId>& next = children[order.emplace_back(pending.back())];
    pending.pop_back();
    pending.insert(pending.end(), next.begin(), next.end());
  }
  reorder_blocks(function, order);
  tidy_control_flow(function);
}

}  // namespace gpusim::isa
