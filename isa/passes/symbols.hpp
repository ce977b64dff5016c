// Functions and variables by name: joining files, and giving what a kernel reaches its addresses.
#pragma once

#include <string>

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Calls visit(operand) for each operand that names a function or a variable.
template <class SomeFunction, class Visit>
void for_each_symbol(SomeFunction& function, const Visit& visit) {
  for (auto& block : function.blocks) {
    for (auto& instruction : block.instructions) {
      for (auto& source : instruction.sources) {
        if (source.kind == OperandKind::Function || source.kind == OperandKind::Variable) visit(source);
      }
    }
  }
}

// The kernel, first, and the functions and variables that it reaches. Global and constant variables all stay, since a
// launch may fill or dump them. Throws InputError if it reaches what is undefined or unsupported.
Program extract_kernel(const Program& program, const std::string& kernel);

// Replaces each variable and function address by a number, and sets the bytes of shared memory and of local arrays.
void lay_out_variables(Program& program);

}  // namespace gpusim::isa
