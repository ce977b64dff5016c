// The operations that atomics and reductions share.
#pragma once

#include <cmath>
#include <cstdint>

#include "isa/ir/instruction.hpp"

namespace gpusim::sim {

// Values are zero-extended from the operation's type; the bits above it in the result mean nothing.
inline std::uint64_t combine_integers(const isa::Operation& operation, std::uint64_t a, std::uint64_t b) {
  const std::uint64_t sign = is_signed(operation.type) ? std::uint64_t{1} << (bits_of(operation.type) - 1) : 0;
  switch (operation.mode) {
    case isa::Mode::Add: return a + b;
    case isa::Mode::Min: return (a ^ sign) < (b ^ sign) ? a : b;
    case isa::Mode::Max: return (a ^ sign) > (b ^ sign) ? a : b;
    case isa::Mode::And: return a & b;
    case isa::Mode::Or: return a | b;
    case isa::Mode::Xor: return a ^ b;
    case isa::Mode::Inc: return a >= b ? 0 : a + 1;
    case isa::Mode::Dec: return a == 0 || a > b ? b : a - 1;
    default: return b;
  }
}

template <class Real>
Real combine_reals(isa::Mode mode, Real a, Real b) {
  if (mode == isa::Mode::Add) return a + b;
  // Not fmin and fmax, whose choices among zeros and for a signalling NaN differ from host to host.
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? b : a;
  const bool a_is_less = a == b ? std::signbit(a) : a < b;
  return a_is_less == (mode == isa::Mode::Min) ? a : b;
}

}  // namespace gpusim::sim
