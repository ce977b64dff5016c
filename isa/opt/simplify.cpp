#include "isa/opt/simplify.hpp"

#include "isa/opt/control_flow.hpp"
#include "isa/opt/rewriter.hpp"

namespace gpusim::isa {
namespace {

// Each round can only settle branches that the one before exposed.
constexpr int kMostFoldingRounds = 8;

bool fold_branches(Function& function) {
  bool folded = false;
  for (Block& block : function.blocks) {
    Instruction& last = block.instructions.back();
    if (last.opcode != Opcode::Branch || !last.sources[0].is_immediate()) continue;
    block.successors = {block.successors[last.sources[0].bits != 0 ? 0 : 1]};
    last = make_jump(last.location);
    folded = true;
  }
  return folded;
}

}  // namespace

void simplify(Function& function) {
  for (int round = 0; round < kMostFoldingRounds; ++round) {
    Rewriter::run(function);
    const bool folded = fold_branches(function);
    tidy_control_flow(function);
    if (!folded) return;
  }
}

}  // namespace gpusim::isa
