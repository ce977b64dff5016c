// Suffixes that an instruction may carry without doing what they stand for.
#pragma once

#include <optional>
#include <string_view>

#include "isa/ir/instruction.hpp"

namespace gpusim::isa {

// The first that execution would ignore, if any.
std::optional<std::string_view> find_idle_suffix(const Operation& operation);

}  // namespace gpusim::isa
