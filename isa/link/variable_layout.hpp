// Addresses for variables, and the replacement of symbols by addresses.
#pragma once

#include <cstdint>

#include "isa/ir/address_space.hpp"
#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Gives global, constant and shared variables their addresses, and sets the kernel's bytes of shared memory.
void lay_out_variables(Program& program);

// Gives a whole module's global variables their addresses by `bases`, and its constant ones theirs. Relocations are
// written into initial contents, and stay, so that a kernel still reaches their targets.
void lay_out_module_variables(Program& program, const SymbolBases& bases);

// Places the local variables that the function names in its frame, and replaces their symbols.
void lay_out_frame(const Program& program, Function& function);

// Replaces the symbols of other variables, and of functions but where they are called, by their addresses.
void resolve_symbols(const Program& program, Function& function);

}  // namespace gpusim::isa
