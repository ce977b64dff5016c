// A function's body: labels, branches and structured control flow around its instructions.
#pragma once

#include "isa/front/text/function_builder.hpp"

namespace gpusim::isa::text {

// From the opening brace to the closing one.
void parse_body(Cursor& cursor, FunctionBuilder& builder);

}  // namespace gpusim::isa::text
