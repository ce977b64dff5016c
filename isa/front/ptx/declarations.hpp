// Parses operands, and the declarations of registers, parameters and variables.
#pragma once

#include <optional>
#include <string_view>

#include "isa/front/ptx/syntax.hpp"

namespace gpusim::isa::ptx {

// Our type for one of PTX's, named without its dot.
std::optional<Type> find_ptx_type(std::string_view name);

// The index of a vector's component, for a suffix from .x to .w or from .r to .a.
std::optional<std::size_t> find_component(std::string_view suffix);

Term parse_term(Lexer& lexer);

bool at_declaration(const Lexer& lexer);

// What the names of one declaration share, such as ".shared .align 4 .b8". Only a kernel's parameter has
// attributes after its type.
Declaration parse_storage(Lexer& lexer, bool is_kernel_parameter = false);

// One name, with its dimensions and initial contents.
Declaration parse_declarator(Lexer& lexer, Declaration storage);

// Passes over one token that has no effect on a simulation, but checks its spelling.
void skip_token(Lexer& lexer);

// The same for a bracketed group, if one comes next.
void skip_group(Lexer& lexer, std::string_view open, std::string_view close);

}  // namespace gpusim::isa::ptx
