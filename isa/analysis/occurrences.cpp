#include "isa/analysis/occurrences.hpp"

namespace gpusim::isa {

Occurrences::Occurrences(const Function& function, const ValueFilter& tracked) {
  ValueMap<bool> is_tracked(function);
  for (const ValueId value : value_ids(function)) is_tracked[value] = tracked(value);
  constexpr std::size_t kUsualOperands = 4;
  std::size_t instructions = 0;
  for (const Block& block : function.blocks) instructions += block.instructions.size();
  occurrences_.reserve(kUsualOperands * instructions);
  outlines_.reserve(instructions);

  Point point = 0;
  const auto note = [&](ValueId value) __attribute__((always_inline)) {
    if (is_tracked[value]) occurrences_.add({point, value});
  };
  // Gives whether all the operands are lone ones.
  const auto note_all = [&](std::span<const Operand> operands) __attribute__((always_inline)) {
    bool are_lone = true;
    for (const Operand& operand : operands) {
      if (operand.is_value()) note(operand.value());
      if (!operand.joined && !operand.is_split_pair()) continue;
      are_lone = false;
      if (operand.is_split_pair()) note(operand.high());
    }
    return are_lone;
  };
  for (const BlockId id : Prefetched(function.blocks)) {
    const Block& block = function.blocks[id];
    for (const Instruction& instruction : block.instructions) {
      bool are_lone = instruction.kept.empty() && !has_fixed_sources(instruction) && !has_fixed_results(instruction);
      if (instruction.opcode == Opcode::Phi) {
        for (std::size_t side = 0; side < instruction.sources.size(); ++side) {
          for_each_value(instruction.sources[side], [&](ValueId value) {
            if (is_tracked[value]) phi_sources_.emplace_back(block.predecessors[side], value);
          });
        }
      } else {
        are_lone &= note_all(instruction.sources);
        note_all(instruction.kept);
        for_each_value(instruction.guard, note);
      }
      ++point;
      are_lone &= note_all(instruction.results);
      ++point;
      const Opcode opcode = instruction.opcode;
      outlines_.add({opcode, is_plain_move(instruction), are_lone,
                     opcode == Opcode::Call || opcode == Opcode::Role || has_fact(opcode, Fact::Sequence)});
    }
    occurrences_.close_list();
    outlines_.close_list();
  }
}

Occurrences Occurrences::renumbered(std::span<const ValueId> numbers, std::span<const Point> dropped) const {
  Occurrences result;
  result.occurrences_.reserve(all().size());
  result.outlines_.reserve(outlines().size() - dropped.size());
  auto next_dropped = dropped.begin();
  Point point = 0;
  for (const BlockId block : blocks()) {
    const std::span<const Occurrence> own = in(block);
    auto next = own.begin();
    for (const Outline& outline : outlines(block)) {
      const bool stays = next_dropped == dropped.end() || *next_dropped != point;
      const auto shift = 2 * static_cast<Point>(next_dropped - dropped.begin());
      point += 2;
      for (; next != own.end() && next->point < point; ++next) {
        if (stays) result.occurrences_.add({next->point - shift, numbers[index_of(next->value)]});
      }
      if (stays) result.outlines_.add(outline);
      if (!stays) ++next_dropped;
    }
    result.occurrences_.close_list();
    result.outlines_.close_list();
  }
  return result;
}

}  // namespace gpusim::isa
