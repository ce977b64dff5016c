// Every read and write of some of a function's values, and an outline of each instruction, in order. Instructions are
// large and scattered, so analyses walk these lists in their place.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "isa/ir/values.hpp"
#include "isa/support/flat_lists.hpp"

namespace gpusim::isa {

template <class Filter>
concept ValueFilter = std::predicate<const Filter&, ValueId>;

// One axis for the whole function: instruction k reads at point 2k and writes at 2k + 1.
using Point = std::uint32_t;

struct Occurrence {
  Point point = 0;
  ValueId value{};

  bool is_write() const { return point % 2 == 1; }
};

// Enough of an instruction to tell whether a pass must look at the rest.
struct Outline {
  Opcode opcode = Opcode::Mov;
  bool is_plain_move = false;
  // It has no tuple, pair, kept result or register that a convention fixes, so its occurrences say all that it needs.
  bool has_lone_operands = false;
  // A call, a role or a sequence, which may take registers from values that are not its operands.
  bool may_take_registers = false;
};

template <class T>
using BlockLists = FlatLists<BlockId, T>;

class Occurrences {
 public:
  Occurrences(const Function& function, const ValueFilter auto& tracked) {
    FixedValueMap<bool> is_tracked(function);
    for (const ValueId value : value_ids(function)) is_tracked[value] = tracked(value);
    find(function, is_tracked);
  }

  // Those of the function after its values have got new `numbers`, and the instructions at some points, which are
  // sorted, have gone. Not for SSA form.
  Occurrences renumbered(std::span<const ValueId> numbers, std::span<const Point> dropped) const;

  // Without the sources of phis.
  std::span<const Occurrence> in(BlockId block) const { return occurrences_[block]; }
  std::span<const Occurrence> all() const { return occurrences_.all(); }
  // Parallel to the block's instructions.
  std::span<const Outline> outlines(BlockId block) const { return outlines_[block]; }
  std::span<const Outline> outlines() const { return outlines_.all(); }
  // The sources of phis, each with the predecessor at whose end it is read.
  const std::vector<std::pair<BlockId, ValueId>>& phi_sources() const { return phi_sources_; }

  IdRange<BlockId> blocks() const { return {kEntryBlock, static_cast<BlockId>(outlines_.size())}; }
  Point start_of(BlockId block) const { return 2 * outlines_.start_of(block); }
  Point end_of(BlockId block) const { return 2 * outlines_.end_of(block); }
  // Of its instruction, in that block.
  std::uint32_t position_of(Occurrence occurrence, BlockId block) const {
    return (occurrence.point - start_of(block)) / 2;
  }

 private:
  Occurrences() = default;

  void find(const Function& function, const FixedValueMap<bool>& is_tracked);

  BlockLists<Occurrence> occurrences_;
  BlockLists<Outline> outlines_;
  std::vector<std::pair<BlockId, ValueId>> phi_sources_;
};

// Takes the occurrences at `point` off the front of `rest`.
[[gnu::always_inline]] inline std::span<const Occurrence> take_at(std::span<const Occurrence>& rest, Point point) {
  std::size_t count = 0;
  while (count < rest.size() && rest[count].point == point) ++count;
  return std::exchange(rest, rest.subspan(count)).first(count);
}

// One instruction, as the lists show it.
struct Sighting {
  const Outline& outline;
  BlockId block;
  std::uint32_t position;  // in its block
  std::span<const Occurrence> read;
  std::span<const Occurrence> written;
};

template <class SomeFunction>
auto& instruction_of(SomeFunction& function, const Sighting& seen) {
  return function.blocks[seen.block].instructions[seen.position];
}

// Calls visit(sighting) for each instruction of the block that reads or writes a tracked value.
template <class Visit>
void for_each_sighting(const Occurrences& occurrences, BlockId block, const Visit& visit) {
  const std::span<const Outline> outlines = occurrences.outlines(block);
  const Point start = occurrences.start_of(block);
  for (std::span<const Occurrence> rest = occurrences.in(block); !rest.empty();) {
    const std::uint32_t position = (rest.front().point - start) / 2;
    const std::span<const Occurrence> read = take_at(rest, start + 2 * position);
    visit(Sighting{outlines[position], block, position, read, take_at(rest, start + 2 * position + 1)});
  }
}

// The same for every block, in order.
template <class Visit>
void for_each_sighting(const Occurrences& occurrences, const Visit& visit) {
  for (const BlockId block : occurrences.blocks()) for_each_sighting(occurrences, block, visit);
}

}  // namespace gpusim::isa
