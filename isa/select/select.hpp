// Instruction selection: from what a front end wrote to what the machine would issue. All of it needs SSA form.
#pragma once

#include "isa/ir/program.hpp"
#include "isa/target/traits.hpp"

namespace gpusim::isa {

// Folds constants, copies and branches whose way is known.
void simplify(Function& function);

// Folds offsets into accesses, finds the space of generic ones, and makes parameters operands where they are free.
void select_addresses(Function& function, const Traits& traits);

// Multiply-add, wide multiply-add, rotates, and sign changes as operand modifiers.
void fuse_arithmetic(Function& function);

// Three-input logic and addition, shift-and-add, and comparisons that take a predicate.
void fuse_words(Function& function, const Traits& traits);

// 32-bit division and remainder, as the reciprocal and its corrections, so that one divisor's share is done once.
void expand_division(Function& function);

// Rewrites 64-bit logic, selects, shifts and extensions as work on words.
void narrow_pairs(Function& function);

// Makes each pair two values of a word, after which a pair is only a demand for adjacent registers.
void split_pairs(Function& function);

}  // namespace gpusim::isa
