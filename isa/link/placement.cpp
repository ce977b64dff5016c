#include "isa/link/placement.hpp"

#include <algorithm>
#include <set>

#include "isa/ir/values.hpp"
#include "isa/link/variable_layout.hpp"

namespace gpusim::isa {
namespace {

std::set<std::uint32_t> functions_whose_address_is_taken(const Program& program) {
  std::set<std::uint32_t> taken;
  const auto note = [&](const Operand& operand) {
    if (operand.kind == OperandKind::Function && !program.functions[operand.index].is_kernel)
      taken.insert(operand.index);
  };
  for (const Variable& variable : program.variables) {
    for (const Relocation& relocation : variable.relocations) note(relocation.target);
  }
  for (const Function& function : program.functions) {
    for_each_instruction(function, [&](const Instruction& user) {
      std::for_each(user.sources.begin() + (is_direct_call(user) ? 1 : 0), user.sources.end(), note);
    });
  }
  return taken;
}

void add_call_table(Program& program) {
  Variable table{.name = std::string(kCallTable), .alignment = sizeof(std::uint64_t), .is_local = true};
  for (const std::uint32_t function : functions_whose_address_is_taken(program)) {
    table.relocations.push_back({table.bytes, Operand::function(function)});
    table.bytes += sizeof(std::uint64_t);
  }
  if (table.bytes != 0) program.variables.push_back(std::move(table));
}

}  // namespace

void place_symbols(Program& program, const SymbolBases& bases) {
  if (!program.is_placed) add_call_table(program);
  for (std::uint32_t index = 0; index < program.functions.size(); ++index)
    program.functions[index].address = bases.functions + index * kFunctionStride;
  lay_out_module_variables(program, bases);
  program.is_placed = true;
}

SymbolBases bases_after(const Program& program, SymbolBases bases) {
  for (std::uint32_t index = 0; index < program.functions.size(); ++index)
    bases.functions = std::max(bases.functions, address_of_function(program, index) + kFunctionStride);
  for (const Variable& variable : program.variables) {
    if (variable.space == Space::Global) bases.variables = std::max(bases.variables, variable.address + variable.bytes);
  }
  return bases;
}

}  // namespace gpusim::isa
