// How the modes of `cmp` relate to one another.
#pragma once

#include <array>

#include "isa/ir/modifiers.hpp"
#include "isa/ir/types.hpp"

namespace gpusim::isa {

// Holds exactly where `mode` does not, so for floats it changes sides on NaN.
constexpr Mode opposite(Mode mode, Type type) {
  constexpr std::array kOrdered{Mode::Ne, Mode::Eq, Mode::Ge, Mode::Gt, Mode::Le, Mode::Lt};
  constexpr int kUnorderedStep = static_cast<int>(Mode::Equ) - static_cast<int>(Mode::Eq);
  if (mode >= Mode::Ordered) return mode == Mode::Ordered ? Mode::Unordered : Mode::Ordered;
  const int index = static_cast<int>(mode) - static_cast<int>(Mode::Eq);
  const Mode ordered = kOrdered[index % kUnorderedStep];
  return is_float(type) && index < kUnorderedStep ? static_cast<Mode>(static_cast<int>(ordered) + kUnorderedStep)
                                                  : ordered;
}

// The same test with its operands swapped. Only for the six plain modes.
constexpr Mode mirrored(Mode mode) {
  constexpr std::array kMirrors{Mode::Eq, Mode::Ne, Mode::Gt, Mode::Ge, Mode::Lt, Mode::Le};
  return kMirrors[static_cast<int>(mode) - static_cast<int>(Mode::Eq)];
}

}  // namespace gpusim::isa
