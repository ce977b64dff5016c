// The calling convention, which docs/guide/linking.md describes.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// Arguments and results are passed in the first vector registers, up to this many, and the rest through the stack.
inline constexpr int kArgumentRegisters = 12;
// A callee may destroy this many vector registers, and saves any other that it uses.
inline constexpr int kCallerSavedRegisters = 16;

// Rewrites calls, arguments and returns as plain words; calls one address at a time where lanes may disagree on it;
// and makes a callee that ends its thread tell its caller to. For virtual code without guards, whose calls match.
void lower_calls(Program& program);

}  // namespace gpusim::isa
