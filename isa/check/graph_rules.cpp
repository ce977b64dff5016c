#include "isa/check/graph_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "isa/ir/values.hpp"

namespace gpusim::isa {
namespace {

std::size_t successors_taken(Opcode terminator) {
  return terminator == Opcode::Branch ? 2 : terminator == Opcode::Jump ? 1 : 0;
}

// The latch of the loop that the block heads, or kNoBlock.
BlockId latch_of(const Function& function, BlockId block) {
  const EdgeList& predecessors = function.blocks[block].predecessors;
  const auto back = std::ranges::find_if(predecessors, [&](BlockId from) { return from >= block; });
  return back == predecessors.end() ? kNoBlock : *back;
}

Verdict verify_header(const Function& function, BlockId header, BlockId latch) {
  const EdgeList& predecessors = function.blocks[header].predecessors;
  if (latch == header) return Violation{"a loop's latch must be another block than its header", header};
  if (predecessors.size() != 2 || std::ranges::count(predecessors, previous_block(header)) != 1)
    return Violation{"a loop's header must be entered from the block before it and from one latch", header};
  return std::nullopt;
}

// In a canonical graph back edges do not affect dominance, so one walk in order finds each block's immediate dominator.
// Numbering the tree in preorder then answers each question in constant time.
class DominatorTree {
 public:
  explicit DominatorTree(const Function& function) : first_(function.blocks.size()), size_(function.blocks.size(), 1) {
    const IdRange<BlockId> others(next_block(kEntryBlock), function.blocks.end_id());
    BlockMap<BlockId> parent(function.blocks.size(), kNoBlock);
    for (const BlockId block : others) {
      BlockId& common = parent[block];
      for (BlockId from : function.blocks[block].predecessors) {
        if (from >= block) continue;
        if (common == kNoBlock) common = from;
        while (common != from) {
          BlockId& later = common > from ? common : from;
          later = parent[later];
        }
      }
    }
    for (const BlockId block : others.reversed()) size_[parent[block]] += size_[block];
    BlockMap<std::uint32_t> numbered(function.blocks.size(), 1);  // of each subtree, so far
    for (const BlockId block : others) {
      first_[block] = first_[parent[block]] + numbered[parent[block]];
      numbered[parent[block]] += size_[block];
    }
  }

  bool dominates(BlockId a, BlockId b) const { return first_[a] <= first_[b] && first_[b] < first_[a] + size_[a]; }

 private:
  BlockMap<std::uint32_t> first_;
  BlockMap<std::uint32_t> size_;
};

Verdict verify_phis(const Function& function, BlockId id) {
  const Block& block = function.blocks[id];
  bool is_at_head = true;
  for (const Instruction& instruction : block.instructions) {
    const bool is_phi = instruction.opcode == Opcode::Phi;
    if (is_phi && !is_at_head) return Violation{"a phi must stand ahead of all other instructions", id, &instruction};
    if (is_phi && instruction.sources.size() != block.predecessors.size()) {
      return Violation{
          fmt::format("a phi must have a source for each of the block's {} predecessors", block.predecessors.size()),
          id, &instruction};
    }
    is_at_head = is_phi;
  }
  return std::nullopt;
}

}  // namespace

Verdict verify_terminators(const Function& function) {
  for (const BlockId id : function.blocks.ids()) {
    const Block& block = function.blocks[id];
    if (block.instructions.empty() || !is_terminator(block.instructions.back()))
      return Violation{"a block must end in a terminator", id};
    if (std::any_of(block.instructions.begin(), block.instructions.end() - 1, is_terminator))
      return Violation{"only a block's last instruction may be a terminator", id};
    const Opcode last = block.instructions.back().opcode;
    if (block.successors.size() != successors_taken(last)) {
      return Violation{fmt::format("'{}' must have {} successors, not {}", name_of(last), successors_taken(last),
                                   block.successors.size()),
                       id};
    }
    if (std::ranges::any_of(block.successors, [&](BlockId to) { return to >= function.blocks.end_id(); }))
      return Violation{"a successor must be a block of the function", id};
  }
  return std::nullopt;
}

Verdict verify_fall_through(const Function& function) {
  for (const BlockId id : function.blocks.ids()) {
    const EdgeList& successors = function.blocks[id].successors;
    if (successors.size() == 2 && successors[1] != next_block(id))
      return Violation{"a branch's second successor must be the next block", id};
  }
  return std::nullopt;
}

Verdict verify_predecessors(const Function& function) {
  BlockMap<std::vector<BlockId>> incoming(function.blocks.size());
  for (const BlockId id : function.blocks.ids()) {
    for (const BlockId successor : function.blocks[id].successors) incoming[successor].push_back(id);
  }
  std::vector<BlockId> listed;
  for (const BlockId id : function.blocks.ids()) {
    listed.assign(function.blocks[id].predecessors.begin(), function.blocks[id].predecessors.end());
    std::ranges::sort(listed);
    if (listed != incoming[id]) return Violation{"a block's predecessors must be the blocks that lead to it", id};
  }
  return std::nullopt;
}

Verdict verify_canonical(const Function& function) {
  struct OpenLoop {
    BlockId header;
    BlockId latch;
  };
  std::vector<OpenLoop> around;  // outermost first
  for (const BlockId id : function.blocks.ids()) {
    const Block& block = function.blocks[id];
    while (!around.empty() && around.back().latch < id) around.pop_back();
    if (id == kEntryBlock && !block.predecessors.empty()) return Violation{"no edge may lead to the entry", id};
    if (id != kEntryBlock && (block.predecessors.empty() || std::ranges::min(block.predecessors) >= id))
      return Violation{"every block must be reached from an earlier one", id};
    if (!around.empty() && std::ranges::min(block.predecessors) < around.back().header)
      return Violation{"a loop must be entered at its header", id};
    if (const BlockId latch = latch_of(function, id); latch != kNoBlock) {
      if (Verdict verdict = verify_header(function, id, latch)) return verdict;
      if (!around.empty() && latch > around.back().latch) return Violation{"loops must nest", id};
      around.push_back({id, latch});
    }
    const auto is_join = [&](BlockId to) { return function.blocks[to].predecessors.size() != 1; };
    if (block.successors.size() == 2 && std::ranges::any_of(block.successors, is_join))
      return Violation{"the successors of a branch must have no other predecessor", id};
    if (block.instructions.back().opcode == Opcode::Return && next_block(id) != function.blocks.end_id())
      return Violation{"only the last block may return", id};
  }
  return std::nullopt;
}

Verdict verify_ssa(const Function& function) {
  ValueMap<Definition> definitions(function);
  for (const BlockId id : function.blocks.ids()) {
    if (Verdict verdict = verify_phis(function, id)) return verdict;
    for (const Instruction& writer : function.blocks[id].instructions) {
      bool is_repeated = false;
      for_each_written(writer, [&](ValueId value) {
        is_repeated |= std::exchange(definitions[value], {&writer, id}).instruction != nullptr;
      });
      if (is_repeated) return Violation{"a value must have only one definition", id, &writer};
    }
  }
  const DominatorTree tree(function);
  for (const BlockId id : function.blocks.ids()) {
    for (const Instruction& reader : function.blocks[id].instructions) {
      Verdict verdict;
      for_each_input_in(function, id, reader, [&](const Operand& operand, BlockId where) {
        for_each_value(operand, [&](ValueId value) {
          const auto& [writer, block] = definitions[value];
          // A phi reads at the end of its predecessor, after everything in that block.
          const bool is_too_late = block == where && reader.opcode != Opcode::Phi && writer >= &reader;
          if (writer == nullptr) {
            verdict = {fmt::format("value {} is read, so it must have a definition", index_of(value)), id, &reader};
          } else if (is_too_late || !tree.dominates(block, where)) {
            verdict = {fmt::format("the definition of value {}, in L{}, must dominate its uses", index_of(value),
                                   index_of(block)),
                       id, &reader};
          }
        });
      });
      if (verdict) return verdict;
    }
  }
  return std::nullopt;
}

}  // namespace gpusim::isa
