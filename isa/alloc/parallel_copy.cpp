#include "isa/alloc/parallel_copy.hpp"

#include <algorithm>

#include "isa/ir/values.hpp"

namespace gpusim::isa {

std::vector<Instruction> sequence_moves(Bank bank, std::vector<Move> moves, SourceLocation location) {
  std::vector<Instruction> out;
  while (true) {
    std::erase_if(moves, [](const Move& move) { return move.to == move.from; });
    if (moves.empty()) return out;
    const auto reader_of = [&](int index) { return std::ranges::find(moves, index, &Move::from); };
    auto next = std::ranges::find_if(moves, [&](const Move& move) { return reader_of(move.to) == moves.end(); });
    const bool only_cycles = next == moves.end();
    if (only_cycles) next = moves.begin();
    const Operand to = Operand::physical(bank, next->to);
    const Operand from = Operand::physical(bank, next->from);
    if (only_cycles) {
      out.push_back(make_instruction({Opcode::Swap, bits_type(to.width)}, {to, from}, {from, to}, location));
      reader_of(next->to)->from = next->from;
    } else {
      out.push_back(make_copy(to, from, location));
    }
    moves.erase(next);
  }
}

}  // namespace gpusim::isa
