// Waiting for wgmmas early, where allocated code would otherwise touch their registers in flight.
#pragma once

#include <vector>

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// The instruction for which a wait was added.
struct Serialisation {
  SourceLocation location;
  Opcode opcode = Opcode::Mov;
};

// Adds a wait for all groups, after a commit if one may be open. Only a `touch` is left to fault. Needs the lane's
// graph, with vector registers assigned.
std::vector<Serialisation> serialise_wgmmas(Function& function);

}  // namespace gpusim::isa
