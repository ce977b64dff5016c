// Addresses for the symbols of a whole module, so that all its kernels agree on them.
#pragma once

#include <string_view>

#include "isa/ir/address_space.hpp"
#include "isa/ir/program.hpp"

namespace gpusim::isa {

// A variable that place_symbols adds, pointing to every function whose address the module takes. A kernel with an
// indirect call reaches it, since another kernel may have stored any of those pointers.
inline constexpr std::string_view kCallTable = "$call_table";

// Gives the functions and the global and constant variables of a linked, virtual program their addresses, and writes
// those into initial contents. Kernels that are compiled from it keep them. Throws InputError.
void place_symbols(Program& program, const SymbolBases& bases);

// Where the next module may start, given that no earlier one reaches past `bases`.
SymbolBases bases_after(const Program& program, SymbolBases bases);

}  // namespace gpusim::isa
