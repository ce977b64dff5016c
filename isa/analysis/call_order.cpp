#include "isa/analysis/call_order.hpp"

#include <algorithm>

#include "isa/analysis/graph.hpp"
#include "isa/ir/resources.hpp"
#include "isa/ir/values.hpp"

namespace gpusim::isa {

std::vector<bool> find_recursive(const Program& program) {
  const CallGraph calls = call_graph(program);
  const NodeLists cycles = strong_components(calls);
  std::vector<bool> recursive(calls.size());
  for (std::uint32_t i = 0; i < cycles.size(); ++i) {
    const std::span<const std::uint32_t> cycle = cycles[i];
    for (const std::uint32_t index : cycle)
      recursive[index] = cycle.size() > 1 || std::ranges::count(calls[index], index) != 0;
  }
  return recursive;
}

std::vector<bool> find_internal_functions(const Program& program) {
  std::vector<bool> internal = find_recursive(program);
  internal.flip();
  const auto expose = [&](const Operand& symbol) {
    if (symbol.kind == OperandKind::Function) internal[symbol.index] = false;
  };
  for (const Variable& variable : program.variables) {
    for (const Relocation& relocation : variable.relocations) expose(relocation.target);
  }
  for (std::size_t index = 0; index < internal.size(); ++index) {
    const Function& function = program.functions[index];
    if (function.is_kernel || function.linkage.is_separate) internal[index] = false;
    for_each_instruction(function, [&](const Instruction& user) {
      std::for_each(user.sources.begin() + (is_direct_call(user) && !function.linkage.is_separate ? 1 : 0),
                    user.sources.end(), expose);
    });
  }
  return internal;
}

std::vector<std::uint32_t> bottom_up_order(const Program& program) {
  const NodeLists cycles = strong_components(call_graph(program));
  return {cycles.all().rbegin(), cycles.all().rend()};
}

}  // namespace gpusim::isa
