#include "isa/opt/control_flow.hpp"

#include <algorithm>
#include <iterator>

#include "isa/analysis/graph.hpp"
#include "isa/analysis/loops.hpp"
#include "isa/ir/prefetch.hpp"
#include "isa/ir/values.hpp"

namespace gpusim::isa {
namespace {

using Blocks = std::vector<BlockId>;

bool only_leads_to(const Block& block, BlockId target) {
  return block.successors.size() == 1 && block.successors[0] == target;
}

Blocks reachable_blocks(const Function& function) {
  BlockMap<bool> seen(function.blocks.size());
  Blocks found{kEntryBlock};
  seen[kEntryBlock] = true;
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const BlockId successor : function.blocks[found[next]].successors) {
      if (!seen[successor]) found.push_back(successor);
      seen[successor] = true;
    }
  }
  found.clear();
  for (const BlockId block : seen.ids()) {
    if (seen[block]) found.push_back(block);
  }
  return found;
}

// The cycles and single blocks of a region, in topological order, leaving out the edges to its first block. The
// other blocks must be sorted.
std::vector<Blocks> components_of(const Function& function, const Blocks& region) {
  Adjacency edges(region.size());
  for (std::uint32_t i = 0; i < region.size(); ++i) {
    for (const BlockId successor : function.blocks[region[i]].successors) {
      const auto found = std::lower_bound(region.begin() + 1, region.end(), successor);
      if (found != region.end() && *found == successor) edges[i].push_back(found - region.begin());
    }
    // Keeps the order that the blocks had.
    std::ranges::sort(edges[i], std::greater{});
  }
  std::vector<Blocks> components;
  for (const std::vector<std::uint32_t>& nodes : strong_components(edges)) {
    Blocks& component = components.emplace_back();
    for (const std::uint32_t member : nodes) component.push_back(region[member]);
    std::ranges::sort(component);
  }
  return components;
}

Blocks entries_of(const Function& function, const Blocks& cycle) {
  Blocks entries;
  const auto outside = [&](BlockId block) { return !std::ranges::binary_search(cycle, block); };
  std::ranges::copy_if(cycle, std::back_inserter(entries), [&](BlockId block) {
    return std::ranges::any_of(function.blocks[block].predecessors, outside);
  });
  return entries;
}

void put_first(Blocks& blocks, BlockId first) {
  const auto place = std::ranges::find(blocks, first);
  std::rotate(blocks.begin(), place, place + 1);
}

void redirect(Function& function, BlockId from, BlockId old_target, BlockId new_target) {
  std::ranges::replace(function.blocks[from].successors, old_target, new_target);
  std::erase(function.blocks[old_target].predecessors, from);
  function.blocks[new_target].predecessors.push_back(from);
}

// Makes an irreducible cycle a loop: all edges to its entries go to a new header, which dispatches each lane to the
// entry that it was bound for.
BlockId add_dispatcher(Function& function, Blocks& cycle, const Blocks& entries) {
  const Blocks members = cycle;
  std::vector<Blocks> arrivals;
  for (const BlockId entry : entries) arrivals.push_back(function.blocks[entry].predecessors);
  const Operand choice = function.new_value(Width::Word, "entry");
  BlockId dispatcher = entries.back();
  for (std::size_t i = entries.size() - 1; i-- > 0;) {
    const BlockId test = function.new_block();
    const Operand chosen = function.new_value(Width::Predicate);
    function.blocks[test].instructions = {
        make_instruction({Opcode::Compare, Type::U32, Type::None, Mode::Eq}, {chosen}, {choice, Operand::immediate(i)}),
        make_instruction({Opcode::Branch}, {}, {chosen})};
    function.blocks[test].successors = {entries[i], dispatcher};
    for (const BlockId successor : function.blocks[test].successors)
      function.blocks[successor].predecessors.push_back(test);
    cycle.push_back(dispatcher = test);
  }
  for (std::size_t i = 0; i < entries.size(); ++i) {
    for (const BlockId from : arrivals[i]) {
      const BlockId chooser = new_jump_block(function, dispatcher);
      insert_before_terminator(function.blocks[chooser], make_copy(choice, Operand::immediate(i)));
      redirect(function, from, entries[i], chooser);
      if (std::ranges::binary_search(members, from)) cycle.push_back(chooser);
    }
  }
  return dispatcher;
}

// Gives each cycle in the region a header, a preheader and a latch. Critical edges must be split already.
void shape_loops(Function& function, const Blocks& region) {
  for (Blocks& cycle : components_of(function, region)) {
    if (cycle.size() == 1) continue;
    const Blocks entries = entries_of(function, cycle);
    const BlockId header = entries.size() == 1 ? entries[0] : add_dispatcher(function, cycle, entries);
    const Blocks arrivals = function.blocks[header].predecessors;
    const BlockId preheader = new_jump_block(function, header);
    const auto is_inside = [&](BlockId block) { return std::ranges::binary_search(cycle, block); };
    const auto back = std::ranges::find_if(arrivals, is_inside);
    const BlockId latch =
        new_jump_block(function, header,
                       back == arrivals.end() ? SourceLocation{} : function.blocks[*back].instructions.back().location);
    for (const BlockId from : arrivals) redirect(function, from, header, is_inside(from) ? latch : preheader);
    cycle.push_back(latch);
    put_first(cycle, header);
    shape_loops(function, cycle);
  }
}

void append_in_order(const Function& function, const Blocks& region, Blocks& order) {
  for (Blocks& component : components_of(function, region)) {
    const BlockId first = component[0];
    if (component.size() == 1) {
      order.push_back(first);
      continue;
    }
    put_first(component, entries_of(function, component)[0]);
    append_in_order(function, component, order);
  }
}

Blocks all_blocks(const Function& function) {
  Blocks blocks;
  blocks.reserve(function.blocks.size());
  for (const BlockId block : function.blocks.ids()) blocks.push_back(block);
  return blocks;
}

// Each path to a block that only ends gets its own `end`, so that lanes never wait for one another just to stop.
void duplicate_ends(Function& function) {
  Blocks ending;
  for (const BlockId id : Prefetched(function.blocks, Prefetched::Parts::Edges)) {
    ending.push_back(id);
    while (!ending.empty()) {
      Block& block = function.blocks[ending.back()];
      ending.pop_back();
      if (!only_ends(block)) continue;
      std::erase_if(block.predecessors, [&](BlockId from) {
        Block& predecessor = function.blocks[from];
        if (predecessor.successors.size() != 1) return false;
        predecessor.instructions.back() = block.instructions.front();
        predecessor.successors.clear();
        ending.push_back(from);
        return true;
      });
    }
  }
}

// A phi with one source is a copy, which the next simplification removes.
void join_straight_blocks(Function& function) {
  for (Block& block : function.blocks) {
    if (block.predecessors.size() != 1) continue;
    for (std::size_t i = 0, phis = count_phis(block); i < phis; ++i) {
      Instruction& phi = block.instructions[i];
      phi = make_copy(phi.results[0], phi.sources[0], phi.location);
    }
  }
  for (const BlockId id : Prefetched(function.blocks, Prefetched::Parts::Edges)) {
    Block& block = function.blocks[id];
    while (block.successors.size() == 1 && block.successors[0] != id) {
      const BlockId next_id = block.successors[0];
      Block& next = function.blocks[next_id];
      // A loop keeps a latch apart from its header.
      if (next.predecessors.size() != 1 || only_leads_to(next, id)) break;
      block.instructions.pop_back();
      block.instructions.insert(block.instructions.end(), std::move_iterator(next.instructions.begin()),
                                std::move_iterator(next.instructions.end()));
      block.successors = std::exchange(next.successors, {});
      next.predecessors.clear();
      next.instructions = {make_instruction({Opcode::End}, {}, {})};
      for (const BlockId successor : block.successors)
        std::ranges::replace(function.blocks[successor].predecessors, next_id, id);
    }
  }
}

void split_critical_edges(Function& function) {
  for (const BlockId id : Prefetched(function.blocks, Prefetched::Parts::Edges)) {
    if (function.blocks[id].successors.size() != 2) continue;
    for (const int side : {0, 1}) {
      const BlockId target = function.blocks[id].successors[side];
      if (function.blocks[target].predecessors.size() == 1) continue;
      const BlockId middle = new_jump_block(function, target, function.blocks[id].instructions.back().location);
      function.blocks[id].successors[side] = middle;
    }
  }
  compute_predecessors(function);
}

void unify_returns(Function& function) {
  const auto returns = [](const Block& block) { return block.instructions.back().opcode == Opcode::Return; };
  if (std::ranges::count_if(function.blocks, returns) < 2) return;
  Instruction shared = std::ranges::find_if(function.blocks, returns)->instructions.back();
  for (Operand& source : shared.sources) source = function.new_value(source.width, "result");
  const BlockId last = function.new_block();
  for (const BlockId id : IdRange(kEntryBlock, last)) {
    Block& block = function.blocks[id];
    if (!returns(block)) continue;
    const Instruction own = std::exchange(block.instructions.back(), make_jump());
    for (std::size_t i = 0; i < own.sources.size(); ++i) {
      insert_before_terminator(block, make_copy(shared.sources[i], own.sources[i], own.location));
    }
    block.successors = {last};
  }
  function.blocks[last].instructions = {shared};
}

// No edge may lead back to the entry, and no block to itself.
void separate_entry(Function& function) {
  const BlockId moved = function.new_block();
  std::swap(function.blocks[kEntryBlock], function.blocks[moved]);
  for (Block& block : function.blocks) std::ranges::replace(block.successors, kEntryBlock, moved);
  std::vector<Instruction>& body = function.blocks[moved].instructions;
  if (body.front().opcode == Opcode::Arguments) {
    function.blocks[kEntryBlock].instructions.push_back(body.front());
    body.erase(body.begin());
  }
  function.blocks[kEntryBlock].instructions.push_back(make_jump());
  function.blocks[kEntryBlock].successors = {moved};
  for (const BlockId id : Prefetched(function.blocks, Prefetched::Parts::Edges)) {
    if (!only_leads_to(function.blocks[id], id)) continue;
    const BlockId back = new_jump_block(function, id, function.blocks[id].instructions.back().location);
    function.blocks[id].successors = {back};
  }
}

void branch_around_guards(Function& function) {
  const auto is_guarded = [](const Instruction& instruction) { return !instruction.guard.is_none(); };
  for (const BlockId id : Prefetched(function.blocks, Prefetched::Parts::Edges)) {
    if (std::ranges::none_of(function.blocks[id].instructions, is_guarded)) continue;
    std::vector<Instruction> instructions = std::exchange(function.blocks[id].instructions, {});
    const Blocks successors = function.blocks[id].successors;
    BlockId current = id;
    for (Instruction& instruction : instructions) {
      if (!is_guarded(instruction)) {
        function.blocks[current].instructions.push_back(std::move(instruction));
        continue;
      }
      const BlockId guarded = function.new_block();
      const BlockId after = function.new_block();
      const Operand guard = std::exchange(instruction.guard, {});
      function.blocks[current].instructions.push_back(
          make_instruction({Opcode::Branch}, {}, {guard}, instruction.location));
      function.blocks[current].successors = {guarded, after};
      function.blocks[guarded].instructions = {std::move(instruction), make_jump()};
      function.blocks[guarded].successors = {after};
      current = after;
    }
    function.blocks[current].successors = successors;
  }
}

}  // namespace

void canonicalise(Function& function) {
  for (Block& block : function.blocks) {
    if (block.successors.size() != 2 || block.successors[0] != block.successors[1]) continue;
    block.instructions.back() = make_jump(block.instructions.back().location);
    block.successors.pop_back();
  }
  separate_entry(function);
  unify_returns(function);
  reorder_blocks(function, reachable_blocks(function));
  compute_predecessors(function);
  split_critical_edges(function);
  shape_loops(function, all_blocks(function));
  split_critical_edges(function);
  tidy_control_flow(function);
}

void tidy_control_flow(Function& function) {
  reorder_blocks(function, reachable_blocks(function));
  duplicate_ends(function);
  join_straight_blocks(function);
  reorder_blocks(function, reachable_blocks(function));
  Blocks order;
  append_in_order(function, all_blocks(function), order);
  std::stable_partition(order.begin(), order.end(),
                        [&](BlockId id) { return function.blocks[id].instructions.back().opcode != Opcode::Return; });
  reorder_blocks(function, order);
}

void compute_predecessors(Function& function) {
  for (Block& block : function.blocks) block.predecessors.clear();
  for (const BlockId id : function.blocks.ids()) {
    for (const BlockId successor : function.blocks[id].successors)
      function.blocks[successor].predecessors.push_back(id);
  }
}

BlockId new_jump_block(Function& function, BlockId target, SourceLocation location) {
  const BlockId id = function.new_block();
  function.blocks[id].instructions = {make_jump(location)};
  function.blocks[id].successors = {target};
  function.blocks[target].predecessors.push_back(id);
  return id;
}

void expand_guards(Program& program) {
  for (Function& function : program.functions) {
    branch_around_guards(function);
    compute_predecessors(function);
  }
}

}  // namespace gpusim::isa
