// Walking the operands that name functions and variables.
#pragma once

#include "isa/ir/values.hpp"

namespace gpusim::isa {

// Calls visit(operand, location) for each operand that names a function or a variable, in object code too.
template <class SomeFunction, class Visit>
void for_each_symbol(SomeFunction& function, const Visit& visit) {
  const auto visit_sources = [&](auto& instruction) {
    for (auto& source : instruction.sources) {
      if (source.is_symbol()) visit(source, instruction.location);
    }
  };
  for_each_instruction(function, visit_sources);
  for (auto& code : function.linkage.code) for_each_instruction(code, visit_sources);
}

}  // namespace gpusim::isa
