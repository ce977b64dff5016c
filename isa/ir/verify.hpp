// Whether instructions are well formed. Each check gives what is wrong, in words for the user, or nothing.
#pragma once

#include <optional>
#include <string>

#include "isa/ir/instruction.hpp"

namespace gpusim::isa {

std::optional<std::string> check_operation(const Operation& operation);
std::optional<std::string> check_instruction(const Instruction& instruction, bool allocated);

}  // namespace gpusim::isa
