// Suffixes that have no effect on the instruction that carries them, which the parser points out.
#pragma once

#include <optional>
#include <string_view>

#include "isa/ir/instruction.hpp"

namespace gpusim::isa {

// The first suffix that execution would ignore, if any.
std::optional<std::string_view> find_idle_suffix(const Operation& operation);

}  // namespace gpusim::isa
