#include "isa/machine/threads_apart.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace gpusim::isa {
namespace {

// These take their operands from all lanes of the warp, at one instruction.
bool needs_whole_warp(const Instruction& instruction) {
  return is_one_of(instruction.opcode, {Opcode::MatrixMad, Opcode::LoadMatrix, Opcode::StoreMatrix, Opcode::Role});
}

// These act once for a whole warp. A cluster's barrier with .sync gathers its lanes itself, as a block's does.
bool acts_for_warp(const Instruction& instruction) {
  if (is_cluster_barrier(instruction.opcode)) return !meets_lanes(instruction);
  return has_fact(instruction.opcode, Fact::Warpgroups) && instruction.opcode != Opcode::Touch;
}

// Whether lanes that were together may be apart behind it.
bool may_part_lanes(const Instruction& instruction) {
  return instruction.may_spin || meets_lanes(instruction) ||
         is_one_of(instruction.opcode, {Opcode::Call, Opcode::MbarrierWait});
}

Instruction wait_for_members(const Instruction& meeting) {
  const std::size_t index = members_source(meeting.opcode);
  const bool is_named = meets_lanes(meeting) && index < meeting.sources.size();
  Instruction wait = make_instruction({Opcode::SyncLanes}, {},
                                      {is_named ? meeting.sources[index] : Operand::immediate(~0U)}, meeting.location);
  wait.sources[0].joined = false;
  wait.guard = meeting.guard;
  return wait;
}

// The first block of the innermost loop around each block, in code whose loops are runs of blocks.
BlockMap<BlockId> loop_starts(const Function& function) {
  BlockMap<BlockId> starts(function.blocks.size(), kNoBlock);
  std::vector<BlockId> open;
  for (const BlockId id : function.blocks.ids().reversed()) {
    for (const BlockId successor : function.blocks[id].successors) {
      if (successor <= id) open.push_back(successor);
    }
    if (!open.empty()) starts[id] = open.back();
    while (!open.empty() && open.back() >= id) open.pop_back();
  }
  return starts;
}

}  // namespace

void keep_branches(Function& function) {
  for (const BlockId id : function.blocks.ids()) {
    Block& block = function.blocks[id];
    block.diverges = false;
    // Layout would thread an empty latch away, and lanes would start the next turn without the others.
    if (block.predecessors.size() > 1 && block.successors.size() == 1 && block.successors[0] <= id) {
      block.instructions.insert(block.instructions.begin(),
                                make_instruction({Opcode::Converge}, {}, {}, block.instructions.front().location));
    }
  }
}

void insert_convergence(Function& function) {
  const BlockMap<BlockId> loops = loop_starts(function);
  for (const BlockId id : function.blocks.ids()) {
    Block& block = function.blocks[id];
    const auto is_earlier = [&](BlockId from) { return from < id; };
    // Lanes leave a loop at different times.
    const auto is_in_another_loop = [&](BlockId from) {
      return from < id && loops[from] != kNoBlock && loops[from] != loops[id] && loops[id] != id;
    };
    const bool joins = std::ranges::count_if(block.predecessors, is_earlier) > 1 ||
                       std::ranges::any_of(block.predecessors, is_in_another_loop);
    std::vector<Instruction> code = std::exchange(block.instructions, {});
    const auto add = [&](Opcode opcode, SourceLocation location) {
      block.instructions.push_back(make_instruction({opcode}, {}, {}, location));
    };
    if (joins && !is_one_of(code.front().opcode, {Opcode::End, Opcode::Converge}))
      add(Opcode::Converge, code.front().location);
    bool is_whole = false;
    for (Instruction& instruction : code) {
      if (instruction.may_spin) add(Opcode::Yield, instruction.location);
      const bool gathers_itself = is_barrier(instruction.opcode) || is_cluster_barrier(instruction.opcode);
      if ((meets_lanes(instruction) && !gathers_itself) || needs_whole_warp(instruction) ||
          (acts_for_warp(instruction) && !is_whole))
        block.instructions.push_back(wait_for_members(instruction));
      is_whole = (is_whole || acts_for_warp(instruction)) && !may_part_lanes(instruction);
      block.instructions.push_back(std::move(instruction));
    }
  }
}

}  // namespace gpusim::isa
