// Every edge that this adds to the wave's graph is one that analysis/lane_flow.cpp has allowed for.
#include "isa/machine/masks.hpp"

#include <algorithm>

#include "isa/analysis/lane_flow.hpp"
#include "isa/analysis/loops.hpp"
#include "isa/ir/values.hpp"
#include "isa/opt/control_flow.hpp"

namespace gpusim::isa {
namespace {

// Lanes need not wait at an empty block: they can wait where it leads. Preheaders and latches stay.
void bypass_empty_blocks(Function& function) {
  const Loops loops(function);
  BlockMap<BlockId> leads_to(function.blocks.size());
  for (const BlockId id : function.blocks.ids().reversed()) {
    Block& block = function.blocks[id];
    for (BlockId& successor : block.successors) successor = successor > id ? leads_to[successor] : successor;
    const bool is_empty = id != kEntryBlock && block.instructions.size() == 1 && block.successors.size() == 1;
    const bool stays = !is_empty || loops.headed_by(id) != nullptr || loops.headed_by(block.successors[0]) != nullptr;
    leads_to[id] = stays ? id : block.successors[0];
  }
  std::vector<BlockId> order;
  for (const BlockId id : function.blocks.ids()) {
    if (leads_to[id] == id) order.push_back(id);
    function.blocks[id].predecessors.clear();
  }
  reorder_blocks(function, order);
  compute_predecessors(function);
}

// Whether the block is the exit of a single-entry, single-exit region, so that every lane that entered gets there.
bool gathers_all_lanes(const Function& function, BlockId join) {
  BlockId first = join;
  for (BlockId id = join;; id = previous_block(id)) {
    const Block& block = function.blocks[id];
    if (id != join) {
      if (block.successors.empty() || std::ranges::max(block.successors) > join) return false;
      // A loop's latch brings in its header, and that its preheader.
      if (std::ranges::min(block.successors) <= id)
        first = std::min(first, previous_block(std::ranges::min(block.successors)));
      if (id == first) return true;
    }
    if (block.predecessors.empty() || std::ranges::max(block.predecessors) >= join) return false;
    first = std::min(first, std::ranges::min(block.predecessors));
  }
}

class MaskLowering {
 public:
  MaskLowering(Function& function, Bank bank, int wave_size)
      : function_(function),
        bank_(bank),
        is_wide_(wave_size > 32),
        original_blocks_(function.blocks.ids()),
        masks_(function.blocks.size()),
        resume_blocks_(function.blocks.size(), kNoBlock) {
    BlockMap<bool> diverges;
    for (const Block& block : function.blocks) {
      diverges.push_back(block.diverges);
      only_ends_.push_back(only_ends(block));
    }
    flow_ = analyse_lane_flow(function, diverges);
    for (const BlockId block : original_blocks_) {
      leaving_.push_back(function.blocks[block].successors.size() == 2 ? leaving_side(function, block) : 0);
      may_be_empty_.push_back(flow_.resumes[block] && !flow_.waiting[block].empty() &&
                              !gathers_all_lanes(function, block));
    }
  }

  void run() {
    for (const BlockId block : original_blocks_)
      resume_blocks_[block] = flow_.resumes[block] ? function_.new_block() : kNoBlock;
    std::vector<BlockId> order;
    for (const BlockId block : original_blocks_) {
      block_ = block;
      location_ = function_.blocks[block_].instructions.front().location;
      if (flow_.resumes[block_]) {
        order.push_back(resume_blocks_[block_]);
        fill_resume_block();
        std::ranges::copy(std::exchange(edge_blocks_, {}), std::back_inserter(order));
      }
      order.push_back(block_);
      lower_terminator();
      std::ranges::copy(std::exchange(edge_blocks_, {}), std::back_inserter(order));
    }
    for (Block& block : function_.blocks) block.predecessors.clear();
    reorder_blocks(function_, order);
    canonicalise(function_);
  }

 private:
  void fill_resume_block() {
    const BlockId resuming = resume_blocks_[block_];
    append(resuming, make_instruction({Opcode::Resume, mask_type()}, {}, {mask_for(block_)}));
    if (!may_be_empty_[block_]) return jump(resuming, block_);
    branch(resuming, make_instruction({Opcode::Branch}, {}, {Operand::exec()}), block_,
           go_to_earliest(flow_.waiting[block_]));
  }

  void lower_terminator() {
    Frontier waiting = flow_.waiting[block_];
    const EdgeList successors = function_.blocks[block_].successors;
    function_.blocks[block_].diverges = false;
    if (successors.empty() && waiting.empty()) return;
    Instruction last = std::move(function_.blocks[block_].instructions.back());
    function_.blocks[block_].instructions.pop_back();
    location_ = last.location;
    if (successors.empty()) {
      append(block_, make_instruction({Opcode::Exit}, {}, {Operand::boolean(true)}), last.origin);
      return jump(block_, go_to_earliest(waiting));
    }
    if (successors.size() == 1) return jump(block_, go(successors[0], waiting));
    const int side = leaving_[block_];
    const Operand leaves = side == 0 ? last.sources[0] : inverted(last.sources[0]);
    const BlockId staying = successors[1 - side];
    if (only_ends_[successors[side]]) {
      append(block_, make_instruction({Opcode::Exit}, {}, {leaves}), last.origin);
    } else if (flow_.diverges[block_]) {
      append(block_, park(successors[side], leaves, waiting), last.origin);
    } else {
      const BlockId taken = go(successors[0], waiting);
      return branch(block_, last, taken, go(successors[1], waiting));
    }
    const BlockId onward = go(staying, waiting);
    if (waiting.empty() || staying >= waiting.front()) return jump(block_, onward);
    branch(block_, make_instruction({Opcode::Branch}, {}, {Operand::exec()}), onward, go_to_earliest(waiting));
  }

  Instruction park(BlockId target, const Operand& condition, Frontier& waiting) {
    const Operand mask = mask_for(target);
    const Operand before = std::ranges::binary_search(waiting, target) ? mask : Operand::immediate(0, mask.width);
    waiting = with_block(std::move(waiting), target);
    return make_instruction({Opcode::Park, mask_type()}, {mask}, {before, condition});
  }

  // The next three build the wave's path toward a block, and give the first block of that path.
  BlockId go(BlockId target, Frontier waiting) {
    if (waiting.empty() || target < waiting.front()) return arrive(target, target, waiting);
    if (target == waiting.front()) return go_to_earliest(waiting);
    const BlockId parking = new_edge_block();
    append(parking, park(target, Operand::boolean(true), waiting));
    jump(parking, go_to_earliest(waiting));
    return parking;
  }

  BlockId go_to_earliest(const Frontier& waiting) {
    return arrive(waiting.front(), resume_blocks_[waiting.front()], Frontier(waiting.begin() + 1, waiting.end()));
  }

  // Masks that the target knows of and this path does not are emptied.
  BlockId arrive(BlockId target, BlockId entry, const Frontier& waiting) {
    Frontier unknown;
    std::ranges::set_difference(flow_.waiting[target], waiting, std::back_inserter(unknown));
    if (unknown.empty()) return entry;
    const BlockId clearing = new_edge_block();
    for (const BlockId other : unknown)
      append(clearing, make_copy(mask_for(other), Operand::immediate(0, mask_for(other).width)));
    jump(clearing, entry);
    return clearing;
  }

  Type mask_type() const { return is_wide_ ? Type::B64 : Type::B32; }

  Operand mask_for(BlockId block) {
    const auto new_word = [&] {
      function_.values.push_back({.bank = bank_, .location = location_, .name = "mask"});
      return static_cast<ValueId>(function_.values.size() - 1);
    };
    if (masks_[block].is_none()) {
      const ValueId low = new_word();
      masks_[block] = is_wide_ ? pair_of(low, new_word()) : Operand::of(low, Width::Word);
    }
    return masks_[block];
  }

  BlockId new_edge_block() { return edge_blocks_.emplace_back(function_.new_block()); }

  void append(BlockId block, Instruction instruction, std::uint32_t origin = 0) {
    instruction.location = location_;
    instruction.origin = std::max(instruction.origin, origin);
    function_.blocks[block].instructions.push_back(std::move(instruction));
  }

  void jump(BlockId from, BlockId to) {
    append(from, make_jump());
    function_.blocks[from].successors = {to};
  }

  void branch(BlockId from, Instruction instruction, BlockId taken, BlockId other) {
    append(from, std::move(instruction));
    function_.blocks[from].successors = {taken, other};
  }

  Function& function_;
  Bank bank_;
  bool is_wide_;
  IdRange<BlockId> original_blocks_;
  LaneFlow flow_;
  // By block of the lane's graph.
  BlockMap<Operand> masks_;
  BlockMap<BlockId> resume_blocks_;  // where the lanes that wait for it are resumed
  BlockMap<bool> only_ends_;
  BlockMap<bool> may_be_empty_;
  BlockMap<int> leaving_;
  BlockId block_ = kEntryBlock;
  std::vector<BlockId> edge_blocks_;  // new blocks on the edges out of block_
  SourceLocation location_;
};

}  // namespace

void lower_masks(Function& function, const Target& target) {
  const Bank bank = target.traits.convergence_registers != 0 ? Bank::Convergence : Bank::Scalar;
  bypass_empty_blocks(function);
  MaskLowering(function, bank, target.wave_size).run();
}

}  // namespace gpusim::isa
