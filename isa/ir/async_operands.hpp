// What the opcode table cannot state of Hopper's instructions, since their operands decide it.
#pragma once

#include <optional>
#include <string>

#include "isa/ir/instruction.hpp"

namespace gpusim::isa {

// What is wrong with an instruction whose number of operands fits its signature.
std::optional<std::string> check_async_operands(const Instruction& instruction);

// Warpgroups, CopyEngine or Clusters, if it needs one of them.
std::optional<Fact> unit_needed_by(const Instruction& instruction);

}  // namespace gpusim::isa
