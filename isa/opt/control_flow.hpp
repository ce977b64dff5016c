// The canonical form of a control-flow graph, which every later pass relies on:
// - every block is reachable, and blocks are in topological order but for one back edge in each loop;
// - a loop is a run of blocks, entered only at its first (the header); the header's two predecessors are the block
//   before it (the preheader) and the loop's last block (the latch);
// - the successors of a branch have no other predecessor, so no edge is critical;
// - a function's one return is its last block.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Brings any graph into canonical form. Not for SSA form.
void canonicalise(Function& function);

// In SSA form, after edges were removed or blocks added in a way that keeps the other rules: drops what is
// unreachable, joins blocks that always follow each other, and restores the order.
void tidy_control_flow(Function& function);

void compute_predecessors(Function& function);

// A new block that only jumps to `target`.
BlockId new_jump_block(Function& function, BlockId target, SourceLocation location = {});

// Turns each guarded instruction of a front end's code into a branch around it, and fills in the predecessors.
void expand_guards(Program& program);

// Calls rewrite(call, before, after) for each call that `selects`, with the call taken out from between the two blocks.
template <class Selects, class Rewrite>
void split_at_calls(Function& function, const Selects& selects, const Rewrite& rewrite) {
  for (const BlockId id : function.blocks.ids()) {
    if (std::ranges::count(function.blocks[id].instructions, Opcode::Call, &Instruction::opcode) == 0) continue;
    const EdgeList successors = function.blocks[id].successors;
    BlockId current = id;
    for (Instruction& instruction : std::exchange(function.blocks[id].instructions, {})) {
      if (instruction.opcode == Opcode::Call && selects(instruction)) {
        const BlockId after = function.new_block();
        rewrite(std::move(instruction), std::exchange(current, after), after);
      } else {
        function.blocks[current].instructions.push_back(std::move(instruction));
      }
    }
    function.blocks[current].successors = successors;
  }
}

}  // namespace gpusim::isa
