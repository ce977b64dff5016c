// Operands of virtual and of allocated code.
#pragma once

#include <vector>

#include "isa/front/text/function_builder.hpp"

namespace gpusim::isa::text {

Type parse_type(Cursor& cursor);

// The bits of a number as a value of `type`.
std::uint64_t encode(const Number& number, Type type, const Token& at);

// Each appends one operand to the instruction, or several for a tuple. `types` gives those that the opcode leaves open.
void parse_result(Cursor& cursor, FunctionBuilder& builder, Instruction& instruction, const std::vector<Type>& types);
void parse_source(Cursor& cursor, FunctionBuilder& builder, Instruction& instruction, const std::vector<Type>& types);

// A single source; a tuple is refused.
Operand parse_operand(Cursor& cursor, FunctionBuilder& builder, Type type);

// `[base + index * scale + offset]`; the virtual form may emit instructions to add the terms up.
void parse_address(Cursor& cursor, FunctionBuilder& builder, Instruction& instruction);

}  // namespace gpusim::isa::text
