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

// The block's place among sorted blocks, or their number if it is none of them. They mostly have consecutive ids, so
// the place is first guessed from that of a neighbour.
std::size_t place_of(BlockId block, std::span<const BlockId> sorted, std::size_t near) {
  if (sorted.empty()) return 0;
  const std::size_t guess = near + index_of(block) - index_of(sorted[near]);
  if (guess < sorted.size() && sorted[guess] == block) return guess;
  const auto found = std::ranges::lower_bound(sorted, block);
  return found != sorted.end() && *found == block ? static_cast<std::size_t>(found - sorted.begin()) : sorted.size();
}

// Whether each node leads to the next and none leads back, as in most inner loops. No other order is then topological.
// Each node's edges must be sorted, from the last target.
bool is_chain(const NodeLists& edges) {
  for (std::uint32_t node = 0; node + 1 < edges.size(); ++node) {
    if (edges[node].empty() || edges[node].back() != node + 1) return false;
  }
  return edges[edges.size() - 1].empty();
}

// Calls on_block(block) or on_cycle(sorted blocks) for the components of a region, in topological order, leaving out
// the edges to its first block. The other blocks must be sorted. Either may change the graph.
template <class OnBlock, class OnCycle>
void for_each_component(const Function& function, const Blocks& region, const OnBlock& on_block,
                        const OnCycle& on_cycle) {
  const std::span<const BlockId> rest = std::span(region).subspan(1);
  NodeLists edges;
  edges.reserve(2 * region.size());
  for (std::uint32_t i = 0; i < region.size(); ++i) {
    for (const BlockId successor : function.blocks[region[i]].successors) {
      const std::size_t place = place_of(successor, rest, i == 0 ? 0 : i - 1);
      if (place != rest.size()) edges.add(static_cast<std::uint32_t>(place + 1));
    }
    // Keeps the order that the blocks had.
    const std::span<std::uint32_t> own = edges.close_list();
    if (own.size() > 1) std::ranges::sort(own, std::greater{});
  }
  if (is_chain(edges)) return void(std::ranges::for_each(region, on_block));
  const NodeLists components = strong_components(edges);
  for (std::uint32_t i = 0; i < components.size(); ++i) {
    const std::span<const std::uint32_t> nodes = components[i];
    if (nodes.size() == 1) {
      on_block(region[nodes[0]]);
      continue;
    }
    // No edge leads to the first block, so it is in no cycle, and the members are sorted as their nodes are.
    Blocks cycle(nodes.size());
    std::ranges::transform(nodes, cycle.begin(), [&](std::uint32_t node) { return region[node]; });
    on_cycle(cycle);
  }
}

Blocks entries_of(const Function& function, const Blocks& cycle) {
  Blocks entries;
  for (std::size_t i = 0; i < cycle.size(); ++i) {
    const auto outside = [&](BlockId from) { return place_of(from, cycle, i) == cycle.size(); };
    if (std::ranges::any_of(function.blocks[cycle[i]].predecessors, outside)) entries.push_back(cycle[i]);
  }
  return entries;
}

void put_first(Blocks& blocks, BlockId first) {
  const auto place = std::ranges::find(blocks, first);
  std::rotate(blocks.begin(), place, place + 1);
}

void redirect(Function& function, BlockId from, BlockId old_target, BlockId new_target) {
  std::ranges::replace(function.blocks[from].successors, old_target, new_target);
  erase_if(function.blocks[old_target].predecessors, [&](BlockId other) { return other == from; });
  function.blocks[new_target].predecessors.push_back(from);
}

// Makes an irreducible cycle a loop: all edges to its entries go to a new header, which dispatches each lane to the
// entry that it was bound for.
BlockId add_dispatcher(Function& function, Blocks& cycle, const Blocks& entries) {
  const Blocks members = cycle;
  std::vector<EdgeList> arrivals;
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
  const auto shape = [&](Blocks& cycle) {
    const Blocks entries = entries_of(function, cycle);
    const BlockId header = entries.size() == 1 ? entries[0] : add_dispatcher(function, cycle, entries);
    const EdgeList arrivals = function.blocks[header].predecessors;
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
  };
  for_each_component(
      function, region, [](BlockId) {}, shape);
}

void append_in_order(const Function& function, const Blocks& region, Blocks& order) {
  const auto append_loop = [&](Blocks& cycle) {
    put_first(cycle, entries_of(function, cycle)[0]);
    append_in_order(function, cycle, order);
  };
  for_each_component(
      function, region, [&](BlockId block) { order.push_back(block); }, append_loop);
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
  for (const BlockId id : function.blocks.ids()) {
    ending.push_back(id);
    while (!ending.empty()) {
      Block& block = function.blocks[ending.back()];
      ending.pop_back();
      if (!only_ends(block)) continue;
      erase_if(block.predecessors, [&](BlockId from) {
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

void drop_unreachable(Function& function) {
  const Blocks reachable = reachable_blocks(function);
  if (reachable.size() != function.blocks.size()) reorder_blocks(function, reachable);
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
  for (const BlockId id : function.blocks.ids()) {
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
  for (const BlockId id : function.blocks.ids()) {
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
  for (const BlockId id : function.blocks.ids()) {
    if (!only_leads_to(function.blocks[id], id)) continue;
    const BlockId back = new_jump_block(function, id, function.blocks[id].instructions.back().location);
    function.blocks[id].successors = {back};
  }
}

void branch_around_guards(Function& function) {
  const auto is_guarded = [](const Instruction& instruction) { return !instruction.guard.is_none(); };
  for (const BlockId id : function.blocks.ids()) {
    if (std::ranges::none_of(function.blocks[id].instructions, is_guarded)) continue;
    std::vector<Instruction> instructions = std::exchange(function.blocks[id].instructions, {});
    const EdgeList successors = function.blocks[id].successors;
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
  drop_unreachable(function);
  compute_predecessors(function);
  split_critical_edges(function);
  shape_loops(function, all_blocks(function));
  split_critical_edges(function);
  tidy_control_flow(function);
}

void tidy_control_flow(Function& function) {
  drop_unreachable(function);
  duplicate_ends(function);
  join_straight_blocks(function);
  drop_unreachable(function);
  Blocks order;
  append_in_order(function, all_blocks(function), order);
  std::stable_partition(order.begin(), order.end(), [&](BlockId id) {
    const Block& block = function.blocks[id];
    return !block.successors.empty() || block.instructions.back().opcode != Opcode::Return;
  });
  if (!std::ranges::is_sorted(order)) reorder_blocks(function, order);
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
