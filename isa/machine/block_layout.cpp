#include "isa/machine/block_layout.hpp"

#include <utility>
#include <vector>

#include "isa/opt/control_flow.hpp"

namespace gpusim::isa {
namespace {

bool only_jumps(const Block& block) { return block.instructions.front().opcode == Opcode::Jump; }

// Redirects edges past the blocks that only jump. An endless loop of empty blocks keeps one of them.
void thread_jumps(Function& function) {
  BlockMap<BlockId> leads_to(function.blocks.size());
  const auto destination = [&](BlockId block) {
    while (leads_to[block] != block) block = leads_to[block] = leads_to[leads_to[block]];
    return block;
  };
  for (const BlockId id : function.blocks.ids()) leads_to[id] = id;
  std::vector<BlockId> order{kEntryBlock};
  for (const BlockId id : IdRange(next_block(kEntryBlock), function.blocks.end_id())) {
    if (only_jumps(function.blocks[id])) leads_to[id] = destination(function.blocks[id].successors[0]);
    if (leads_to[id] == id) order.push_back(id);
  }
  for (Block& block : function.blocks) {
    for (BlockId& successor : block.successors) successor = destination(successor);
    block.predecessors.clear();
  }
  reorder_blocks(function, order);
}

}  // namespace

void lay_out_blocks(Function& function) {
  thread_jumps(function);
  std::vector<BlockId> order;
  for (const BlockId id : function.blocks.ids()) {
    order.push_back(id);
    EdgeList sides = function.blocks[id].successors;
    if (sides.size() != 2 || sides[1] == next_block(id)) continue;
    // If neither side is the next block, the branch itself takes the back edge, which runs most often.
    if (sides[0] == next_block(id) || sides[1] <= id) {
      Operand& condition = function.blocks[id].instructions.back().sources[0];
      condition = inverted(condition);
      std::swap(sides[0], sides[1]);
    }
    if (sides[1] != next_block(id)) {
      sides[1] = order.emplace_back(new_jump_block(function, sides[1]));
      function.blocks[sides[1]].instructions[0].location = function.blocks[id].instructions.back().location;
    }
    function.blocks[id].successors = sides;
  }
  reorder_blocks(function, order);
  compute_predecessors(function);
}

}  // namespace gpusim::isa
