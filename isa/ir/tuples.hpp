// Runs of operands that need adjacent registers.
#pragma once

#include <span>

#include "isa/ir/values.hpp"
#include "isa/support/small_vector.hpp"

namespace gpusim::isa {

// Calls visit(span) for each run of joined operands; an operand on its own is a run of one.
template <class Operands, class Visit>
void for_each_tuple(Operands& operands, const Visit& visit) {
  for (std::size_t first = 0, end = 1; first < operands.size(); first = end++) {
    while (end < operands.size() && operands[end].joined) ++end;
    visit(std::span(operands).subspan(first, end - first));
  }
}

using ValueList = SmallVector<ValueId, 4>;

inline ValueList values_of(std::span<const Operand> tuple) {
  ValueList values;
  for (const Operand& operand : tuple) for_each_value(operand, [&](ValueId value) { values.push_back(value); });
  return values;
}

inline void join_all(std::span<Operand> operands) {
  for (std::size_t i = 0; i < operands.size(); ++i) operands[i].joined = i != 0;
}

}  // namespace gpusim::isa
