#include "isa/analysis/occurrences.hpp"

namespace gpusim::isa {

namespace {

// Writes to a buffer with room to spare, so that it needs no branch on whether a value is tracked.
struct OccurrenceWriter {
  const FixedValueMap<bool>& is_tracked;
  Occurrence* next;

  [[gnu::always_inline]] void note(ValueId value, Point point) {
    *next = {point, value};
    next += is_tracked[value] ? 1 : 0;
  }

  // Gives whether all the operands are lone ones.
  [[gnu::always_inline]] bool note_all(std::span<const Operand> operands, Point point) {
    bool are_lone = true;
    for (const Operand& operand : operands) {
      if (operand.joined) are_lone = false;
      if (!operand.is_value()) continue;
      note(operand.value(), point);
      if (!operand.is_split_pair()) continue;
      note(operand.high(), point);
      are_lone = false;
    }
    return are_lone;
  }
};

std::size_t most_occurrences(const Instruction& instruction) {
  return 2 * (instruction.results.size() + instruction.sources.size() + instruction.kept.size() + 1);
}

Outline outline_of(const Instruction& instruction, bool has_lone_operands) {
  const Opcode opcode = instruction.opcode;
  if (opcode == Opcode::Mov) return {opcode, is_plain_move(instruction), has_lone_operands, false};
  return {opcode, false, has_lone_operands && !has_fixed_sources(instruction) && !has_fixed_results(instruction),
          opcode == Opcode::Call || opcode == Opcode::Role || has_fact(opcode, Fact::Sequence)};
}

}  // namespace

void Occurrences::find(const Function& function, const FixedValueMap<bool>& is_tracked) {
  constexpr std::size_t kUsualOperands = 4;
  std::size_t instructions = 0;
  for (const Block& block : function.blocks) instructions += block.instructions.size();
  occurrences_.reserve(kUsualOperands * instructions);
  outlines_.reserve(instructions);

  Point point = 0;
  for (const BlockId id : Prefetched(function.blocks)) {
    const Block& block = function.blocks[id];
    Outline* outline = outlines_.room_for(block.instructions.size());
    for (const Instruction& instruction : block.instructions) {
      OccurrenceWriter writer{is_tracked, occurrences_.room_for(most_occurrences(instruction))};
      bool are_lone = instruction.kept.empty();
      if (instruction.opcode == Opcode::Phi) {
        for (std::size_t side = 0; side < instruction.sources.size(); ++side) {
          for_each_value(instruction.sources[side], [&](ValueId value) {
            if (is_tracked[value]) phi_sources_.emplace_back(block.predecessors[side], value);
          });
        }
      } else {
        are_lone &= writer.note_all(instruction.sources, point);
        if (!instruction.kept.empty()) writer.note_all(instruction.kept, point);
        writer.note_all({&instruction.guard, 1}, point);
      }
      are_lone &= writer.note_all(instruction.results, point + 1);
      point += 2;
      occurrences_.add_up_to(writer.next);
      *outline++ = outline_of(instruction, are_lone);
    }
    outlines_.add_up_to(outline);
    occurrences_.close_list();
    outlines_.close_list();
  }
}

Occurrences Occurrences::renumbered(std::span<const ValueId> numbers, std::span<const Point> dropped) const {
  Occurrences result;
  result.occurrences_.reserve(all().size());
  result.outlines_.reserve(outlines().size());
  Point shift = 0;
  for (const BlockId block : blocks()) {
    const std::span<const Occurrence> own = in(block);
    auto next = own.begin();
    Point copied = start_of(block);
    const auto copy_up_to = [&](Point end) {
      Occurrence* out = result.occurrences_.room_for(static_cast<std::size_t>(own.end() - next));
      for (; next != own.end() && next->point < end; ++next)
        *out++ = {next->point - shift, numbers[index_of(next->value)]};
      result.occurrences_.add_up_to(out);
      for (; copied < end; copied += 2) result.outlines_.add(outlines()[copied / 2]);
    };
    for (; !dropped.empty() && dropped.front() < end_of(block); dropped = dropped.subspan(1)) {
      if (copied != dropped.front()) copy_up_to(dropped.front());
      copied += 2;
      shift += 2;
      while (next != own.end() && next->point < copied) ++next;
    }
    copy_up_to(end_of(block));
    result.occurrences_.close_list();
    result.outlines_.close_list();
  }
  return result;
}

}  // namespace gpusim::isa
