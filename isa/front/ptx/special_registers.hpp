// %tid and its relatives.
#pragma once

#include <string_view>

#include "isa/front/ptx/lowering.hpp"

namespace gpusim::isa::ptx {

// None if the name is not that of a special register.
Operand special_register(Lowering& in, std::string_view name);

}  // namespace gpusim::isa::ptx
