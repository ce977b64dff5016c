#include "isa/alloc/leave_ssa.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <span>
#include <utility>

#include "isa/analysis/loops.hpp"
#include "isa/ir/edit_code.hpp"
#include "isa/ir/prefetch.hpp"
#include "isa/ir/values.hpp"
#include "isa/ir/wgmma.hpp"

namespace gpusim::isa {
namespace {

// Constants that are set ahead of a branch are set in vain whenever it takes the other side.
constexpr std::size_t kMostHoisted = 8;

using Instructions = std::vector<Instruction>;

// For the result of each phi of the block at hand, that phi's position.
using PhiPositions = ValueMap<std::optional<std::uint32_t>>;

// Copy i feeds phi i. A phi's old value is read before its new one is written wherever possible, so that the two can
// share a register.
std::vector<std::size_t> order_of_copies(const Block& block, std::size_t phis, std::size_t side,
                                         const PhiPositions& positions) {
  std::vector<std::size_t> reads(phis, phis);
  std::vector<int> readers(phis + 1);
  for (std::size_t i = 0; i < phis; ++i) {
    const Operand& source = block.instructions[i].sources[side];
    if (source.is_value()) reads[i] = positions[source.value()].value_or(phis);
    ++readers[reads[i]];
  }
  std::vector<std::size_t> order;
  order.reserve(phis);
  std::vector<bool> done(phis);
  for (const bool break_cycles : {false, true}) {
    for (std::size_t start = 0; start < phis; ++start) {
      for (std::size_t i = start; i < phis && !done[i] && (break_cycles || readers[i] == 0); i = reads[i]) {
        done[i] = true;
        order.push_back(i);
        --readers[reads[i]];
      }
    }
  }
  return order;
}

// A side of a branch that would only set constants is better left empty, with the constants set ahead of the branch.
bool is_empty_side(const Function& function, const Loops& loops, BlockId side, BlockId join) {
  const Block& block = function.blocks[side];
  if (block.instructions.size() != 1 || block.predecessors.size() != 1 || join <= side) return false;
  const BlockId fork = block.predecessors[0];
  const EdgeList& sides = function.blocks[fork].successors;
  const BlockId other = sides[0] == side ? sides.back() : sides[0];
  return loops.exits(fork, side) == 0 && loops.headed_by(join) == nullptr &&
         function.blocks[other].instructions.size() > 1;
}

// What each phi's copies write: its result, unless another phi has yet to read that.
std::vector<Operand> choose_destinations(Function& function, const Block& block, std::size_t phis,
                                         const PhiPositions& positions) {
  std::vector<bool> is_read(phis + 1);
  for (std::size_t i = 0; i < phis; ++i)
    for_each_read(block.instructions[i], [&](ValueId value) { is_read[positions[value].value_or(phis)] = true; });
  std::vector<Operand> destinations;
  destinations.reserve(phis);
  for (std::size_t i = 0; i < phis; ++i) {
    const ValueId result = block.instructions[i].results[0].value();
    destinations.push_back(operand_of(function, is_read[i] ? clone_value(function, result) : result));
  }
  return destinations;
}

void replace_phis(Function& function) {
  const Loops loops(function);
  PhiPositions positions(function);
  BlockMap<Instructions> at_exit(function.blocks.size());
  BlockMap<Instructions> ahead_of_branch(function.blocks.size());
  for (const BlockId id : Prefetched(function.blocks)) {
    Block& block = function.blocks[id];
    const std::size_t phis = count_phis(block);
    if (phis == 0) continue;
    for (std::uint32_t i = 0; i < phis; ++i) positions[block.instructions[i].results[0].value()] = i;
    const std::vector<Operand> destinations = choose_destinations(function, block, phis, positions);
    bool hoisted = false;
    for (std::size_t side = 0; side < block.predecessors.size(); ++side) {
      const BlockId from = block.predecessors[side];
      // Only one side may do this, or an inner branch would overwrite what an outer one set.
      const bool hoists = !hoisted && phis <= kMostHoisted && is_empty_side(function, loops, from, id);
      hoisted |= hoists;
      at_exit[from].reserve(phis + function.blocks[from].instructions.size());
      for (const std::size_t i : order_of_copies(block, phis, side, positions)) {
        const Operand source = block.instructions[i].sources[side];
        Instructions& place =
            hoists && !source.is_value() ? ahead_of_branch[function.blocks[from].predecessors[0]] : at_exit[from];
        place.push_back(make_copy(destinations[i], source, function.blocks[from].instructions.back().location));
      }
    }
    for (std::size_t i = 0; i < phis; ++i) {
      Instruction& phi = block.instructions[i];
      positions[phi.results[0].value()].reset();
      if (destinations[i] != phi.results[0]) phi = make_copy(phi.results[0], destinations[i], phi.location);
    }
  }
  for (const BlockId id : function.blocks.ids()) {
    Instructions& instructions = function.blocks[id].instructions;
    std::erase_if(instructions, [](const Instruction& phi) { return phi.opcode == Opcode::Phi; });
    Instructions copies = std::move(at_exit[id]);
    std::ranges::move(ahead_of_branch[id], std::back_inserter(copies));
    if (copies.empty()) continue;
    copies.insert(copies.begin(), std::move_iterator(instructions.begin()), std::move_iterator(instructions.end() - 1));
    copies.push_back(std::move(instructions.back()));
    instructions = std::move(copies);
  }
}

// The result starts as a copy of what it keeps, and the instruction then updates it in place.
void tie_kept_results(Instruction& instruction, Instructions& out) {
  for (std::size_t i = 0; i < instruction.kept.size(); ++i) {
    const Operand result = instruction.results[i];
    const Operand old = std::exchange(instruction.kept[i], result);
    for (int word = 0; word < result.words(); ++word)
      out.push_back(make_copy(word_of(result, word), word_of(old, word), instruction.location));
    if (instruction.results.size() > 1 || effect_of(instruction) != Effect::Pure || !old.is_value()) continue;
    for (Operand& source : instruction.sources) {
      if (!source.is_value() || source.index != old.index || source.high() != old.high()) continue;
      source.index = result.index;
      source.set_high(result.high());
    }
  }
}

// A wgmma that adds to its sums does so in place, as if it kept them.
void tie_accumulators(Instruction& product) {
  if (product.sources[wgmma_accumulates_source(product.opcode)] == Operand::boolean(false)) return;
  const std::span<Operand> sums = std::span(product.sources).last(product.results.size());
  product.kept.assign(sums.begin(), sums.end());
  std::ranges::copy(product.results, sums.begin());
}

}  // namespace

void leave_ssa(Function& function) {
  // Explanations say where a value is defined, which is one place only until now.
  bool keeps = false;
  for_each_instruction(function, [&](Instruction& writer) {
    for_each_written(writer, [&](ValueId value) { value_of(function, value).location = writer.location; });
    if (is_wgmma(writer.opcode)) tie_accumulators(writer);
    keeps |= !writer.kept.empty();
  });
  replace_phis(function);
  if (!keeps) return;
  for (const BlockId block : Prefetched(function.blocks)) {
    edit_code(function.blocks[block].instructions, [](Instruction& instruction, Instructions& ahead) {
      tie_kept_results(instruction, ahead);
      return true;
    });
  }
}

}  // namespace gpusim::isa
