// Parses operands, and the declarations of registers, parameters and variables.
#pragma once

#include "isa/front/ptx/syntax.hpp"

namespace gpusim::isa::ptx {

Term parse_term(Lexer& lexer);

bool at_declaration(const Lexer& lexer);

// What the names of one declaration share, such as ".shared .align 4 .b8".
Declaration parse_storage(Lexer& lexer);

// One name, with its dimensions and initial contents.
Declaration parse_declarator(Lexer& lexer, Declaration storage);

// Passes over a bracketed group, if one comes next.
void skip_group(Lexer& lexer, std::string_view open, std::string_view close);

}  // namespace gpusim::isa::ptx
