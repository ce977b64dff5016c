// Functions and variables by name: what a kernel reaches, and the addresses that it gets.
#pragma once

#include <string>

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

// The kernel, first, and the functions and variables that it reaches. Global and constant variables all stay, since a
// launch may fill or dump them. Throws InputError if it reaches what is undefined or unsupported.
Program extract_kernel(const Program& program, const std::string& kernel);

// Gives global, constant and shared variables their addresses, and sets the kernel's bytes of shared memory.
void lay_out_variables(Program& program);

// Places the local variables that the function names in its frame, and replaces their names.
void lay_out_frame(const Program& program, Function& function);

// Replaces the names of other variables, and of functions but where they are called, by their addresses.
void resolve_symbols(const Program& program, Function& function);

}  // namespace gpusim::isa
