// Patterns of several instructions that the machine issues as one. Both passes need SSA form.
#pragma once

#include "isa/ir/program.hpp"
#include "isa/target/traits.hpp"

namespace gpusim::isa {

// Multiply-add, wide multiply-add, rotates, and sign changes as operand modifiers.
void fuse_arithmetic(Function& function);

// Three-input logic and addition, shift-and-add, and comparisons that take a predicate.
void fuse_words(Function& function, const Traits& traits);

}  // namespace gpusim::isa
