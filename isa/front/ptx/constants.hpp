// Literals and constant expressions.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "isa/front/ptx/lexer.hpp"
#include "isa/ir/types.hpp"

namespace gpusim::isa::ptx {

struct Constant {
  enum class Kind : std::uint8_t { Signed, Unsigned, Single, Double };
  Kind kind = Kind::Signed;
  std::uint64_t bits = 0;

  bool is_real() const { return kind == Kind::Single || kind == Kind::Double; }
  double real() const;
  // Its bits as an operand of that type.
  std::uint64_t as(Type type) const;
};

Constant parse_constant(Lexer& lexer);

// As parse_constant, but a float is refused.
std::uint64_t parse_integer_constant(Lexer& lexer);

// The next token, which must be a number.
Constant parse_literal(Lexer& lexer);

// Signed or unsigned, as opposed to the .bN types, which take a float's bits too.
inline bool is_arithmetic_integer(Type type) { return is_integer(type) && info(type).kind != TypeKind::Bits; }

// To end a message about a float where an integer belongs: "; write 1000000" for 1e6, and nothing for 1.5.
std::string integer_hint(Constant value);

// An integer literal from 0 to `most`, where PTX takes no expression. `what` names it in the error.
std::uint64_t parse_count(Lexer& lexer, std::uint64_t most, std::string_view what);

}  // namespace gpusim::isa::ptx
