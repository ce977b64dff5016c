#include "isa/analysis/occurrences.hpp"

namespace gpusim::isa {

Occurrences::Occurrences(const Function& function, const ValueFilter& tracked) {
  std::vector<std::uint8_t> is_tracked(function.values.size());
  for (const ValueId value : value_ids(function)) is_tracked[index_of(value)] = tracked(value) ? 1 : 0;
  constexpr std::size_t kUsualOperands = 4;
  std::size_t instructions = 0;
  for (const Block& block : function.blocks) instructions += block.instructions.size();
  occurrences_.reserve(kUsualOperands * instructions);
  outlines_.reserve(instructions);

  Point point = 0;
  const auto note = [&](ValueId value) __attribute__((always_inline)) {
    if (is_tracked[index_of(value)] != 0) occurrences_.add({point, value});
  };
  // Gives whether all the operands are lone ones.
  const auto note_all = [&](const std::vector<Operand>& operands) __attribute__((always_inline)) {
    bool are_lone = true;
    for (const Operand& operand : operands) {
      are_lone &= !operand.joined && operand.high == kNoValue;
      for_each_value(operand, note);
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
            if (is_tracked[index_of(value)] != 0) phi_sources_.emplace_back(block.predecessors[side], value);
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

}  // namespace gpusim::isa
