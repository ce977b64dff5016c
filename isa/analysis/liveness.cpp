// Sets are sorted lists, so the cost follows the size of the answer, not blocks times values.
#include "isa/analysis/liveness.hpp"

#include <algorithm>
#include <iterator>

namespace gpusim::isa {
namespace {

using Values = std::vector<ValueId>;

struct BlockUse {
  Values read_at_entry;
  Values written;
  Values read_at_exit;  // by phis
};

BlockMap<BlockUse> find_uses(const Function& function, const ValueFilter& tracked) {
  BlockMap<BlockUse> uses(function.blocks.size());
  ValueMap<BlockId> written_in(function, kNoBlock);
  ValueMap<BlockId> seen_in(function, kNoBlock);
  ValueMap<bool> is_global(function);
  for (const BlockId block : function.blocks.ids()) {
    for (const Instruction& instruction : function.blocks[block].instructions) {
      const bool is_phi = instruction.opcode == Opcode::Phi;
      for_each_input_in(function, block, instruction, [&](const Operand& operand, BlockId where) {
        for_each_value(operand, [&](ValueId value) {
          if ((!is_phi && std::exchange(seen_in[value], block) == block) || !tracked(value)) return;
          (is_phi ? uses[where].read_at_exit : uses[block].read_at_entry).push_back(value);
          is_global[value] = true;
        });
      });
      for_each_written(instruction, [&](ValueId value) {
        seen_in[value] = block;
        if (std::exchange(written_in[value], block) != block) uses[block].written.push_back(value);
      });
    }
  }
  for (BlockUse& use : uses) {
    // Most values never leave their block.
    std::erase_if(use.written, [&](ValueId value) { return !is_global[value]; });
    for (Values* values : {&use.read_at_entry, &use.written, &use.read_at_exit}) std::ranges::sort(*values);
    use.read_at_exit.erase(std::unique(use.read_at_exit.begin(), use.read_at_exit.end()), use.read_at_exit.end());
  }
  return uses;
}

void unite(Values& into, const Values& other, Values& scratch) {
  if (into.empty()) into = other;
  if (other.empty() || into == other) return;
  scratch.clear();
  std::ranges::set_union(into, other, std::back_inserter(scratch));
  into.swap(scratch);
}

}  // namespace

Liveness compute_liveness(const Function& function, const ValueFilter& tracked) {
  const BlockMap<BlockUse> uses = find_uses(function, tracked);
  Liveness liveness{BlockMap<Values>(uses.size()), BlockMap<Values>(uses.size())};
  BlockMap<bool> is_stale(uses.size(), true);
  Values live;
  Values scratch;
  for (BlockId past = uses.end_id(); past != kEntryBlock;) {
    const BlockId block = past = previous_block(past);
    if (!is_stale[block]) continue;
    is_stale[block] = false;
    live = uses[block].read_at_exit;
    for (const BlockId successor : function.blocks[block].successors) unite(live, liveness.in[successor], scratch);
    liveness.out[block] = live;
    if (!uses[block].written.empty()) {
      live.clear();
      std::ranges::set_difference(liveness.out[block], uses[block].written, std::back_inserter(live));
    }
    unite(live, uses[block].read_at_entry, scratch);
    if (live.size() == liveness.in[block].size()) continue;
    liveness.in[block] = live;
    // Going back to a loop's latch at once settles the loop before what precedes it.
    for (const BlockId predecessor : function.blocks[block].predecessors) {
      is_stale[predecessor] = true;
      past = std::max(past, next_block(predecessor));
    }
  }
  return liveness;
}

BlockMap<std::vector<int>> compute_pressure(const Function& function, const Liveness& liveness,
                                            const ValueFilter& tracked) {
  BlockMap<std::vector<int>> pressure(function.blocks.size());
  ValueMap<BlockId> live_in(function, kNoBlock);
  for (const BlockId block : function.blocks.ids()) {
    const std::vector<Instruction>& instructions = function.blocks[block].instructions;
    int live = 0;
    const auto make_live = [&](ValueId value) {
      if (tracked(value) && std::exchange(live_in[value], block) != block) ++live;
    };
    std::ranges::for_each(liveness.out[block], make_live);
    pressure[block].resize(instructions.size() + 1);
    for (std::size_t at = instructions.size(); at-- > 0;) {
      for_each_written(instructions[at], make_live);
      pressure[block][at + 1] = live;
      for_each_written(instructions[at], [&](ValueId value) {
        if (std::exchange(live_in[value], kNoBlock) == block) --live;
      });
      if (instructions[at].opcode != Opcode::Phi) for_each_read(instructions[at], make_live);
    }
    pressure[block][0] = live;
  }
  return pressure;
}

int peak_of(const BlockMap<std::vector<int>>& pressure) {
  int peak = 0;
  for (const std::vector<int>& block : pressure) peak = std::max(peak, std::ranges::max(block));
  return peak;
}

int peak_pressure(const Function& function, const ValueFilter& tracked) {
  return peak_of(compute_pressure(function, compute_liveness(function, tracked), tracked));
}

}  // namespace gpusim::isa
