// Literals and constant expressions.
#pragma once

#include <cstdint>
#include <string_view>

#include "isa/front/ptx/lexer.hpp"
#include "isa/ir/types.hpp"

namespace gpusim::isa::ptx {

struct Constant {
  enum class Kind : std::uint8_t { Signed, Unsigned, Single, Double };
  Kind kind = Kind::Signed;
  std::uint64_t bits = 0;
  bool may_be_whole = false;  // written as 1e6, which may stand where an integer must

  bool is_real() const { return kind == Kind::Single || kind == Kind::Double; }
  double real() const;
  // Its bits as an operand of that type.
  std::uint64_t as(Type type) const;
};

Constant parse_constant(Lexer& lexer);

// A whole number from 0 to `most`, with no operators after it. `what` names it in the error.
std::uint64_t parse_count(Lexer& lexer, std::uint64_t most, std::string_view what);

}  // namespace gpusim::isa::ptx
