// Writes programs in the .isa text format, which parser.hpp reads back.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "isa/front/launch_spec.hpp"
#include "isa/ir/program.hpp"

namespace gpusim::isa {

inline constexpr std::uint32_t kIsaFormat = 1;

std::string print_isa(const Program& program, const std::optional<LaunchSpec>& launch = std::nullopt);

std::string print_function(const Program& program, const Function& function);

// One instruction as a line of a listing; branch targets are left out.
std::string print_instruction(const Program& program, const Function& function, const Instruction& instruction);

}  // namespace gpusim::isa
