// Constant expressions, with C's operators and precedence. Named constants are already numbers by now.
#pragma once

#include <cstdint>
#include <string_view>

#include "isa/front/text/lexer.hpp"

namespace gpusim::isa::text {

bool starts_expression(const Cursor& cursor);
Number parse_expression(Cursor& cursor);

// Stops at anything that binds less tightly than multiplication.
Number parse_product(Cursor& cursor);

// `what` names the number in the message if it is not a whole one from `least` to `most`.
std::int64_t parse_whole(Cursor& cursor, std::string_view what, std::int64_t least, std::int64_t most);
std::uint32_t parse_count(Cursor& cursor, std::string_view what, std::uint32_t least = 0);

}  // namespace gpusim::isa::text
