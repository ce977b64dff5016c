// Sequencing a parallel copy: moves that happen at once, as instructions that happen one after another.
#pragma once

#include <vector>

#include "isa/ir/instruction.hpp"

namespace gpusim::isa {

struct Move {
  int to = 0;
  int from = 0;
};

// No two moves may share a source or a destination. Cycles become swaps, so no spare register is needed.
std::vector<Instruction> sequence_moves(Bank bank, std::vector<Move> moves, SourceLocation location);

}  // namespace gpusim::isa
