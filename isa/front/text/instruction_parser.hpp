// One instruction: `@guard results = opcode.suffixes sources`.
#pragma once

#include "isa/front/text/function_builder.hpp"

namespace gpusim::isa::text {

void parse_instruction(Cursor& cursor, FunctionBuilder& builder);

// A predicate, or an instruction that gives one and has its result left out: `cmp.lt.u32 i, n`.
Operand parse_condition(Cursor& cursor, FunctionBuilder& builder);

}  // namespace gpusim::isa::text
