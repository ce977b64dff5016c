// Conversions from and to f32, with no modifier but the sources' signs.
#pragma once

#include "sim/exec/x86/float_forms.hpp"

namespace gpusim::sim {
namespace {

Words to_half(Floats a) { return is_nan(a) ? Words{} + Half::kNan : nearest_halves(a); }
Words to_halves(Floats high, Floats low) { return to_half(high) << 16 | to_half(low); }
Words to_bfloat(Floats a) { return nearest_bfloats(a) >> 16; }
Words to_bfloats(Floats high, Floats low) { return nearest_bfloats(high) | to_bfloat(low); }
Floats from_bfloat(Words code) { return as<Floats>(code << 16); }
Floats from_int(Ints a) { return __builtin_convertvector(a, Floats); }
// Both parts are exact, so the sum is rounded once.
Floats from_unsigned(Words a) { return from_int(as<Ints>(a >> 16)) * 0x1p16F + from_int(as<Ints>(a & 0xFFFF)); }

Ints truncated_to_int(Floats a) {
  const Ints inside = __builtin_convertvector(magnitude(a) < 0x1p31F ? a : Floats{}, Ints);
  return inside | ((a <= -0x1p31F) & INT32_MIN) | ((a >= 0x1p31F) & INT32_MAX);
}

Handler convert_form(const isa::Operation& operation) {
  using enum isa::Type;
  const isa::Type to = operation.type, from = operation.source_type;
  // .ftz and .sat change nothing here.
  if (from == F32 && to == I32 && operation.rounding == isa::Rounding::Zero)
    return kForm<truncated_to_int, Care::Signs>;
  if (operation.flags.any() || is_directed(operation.rounding)) return nullptr;
  if (to == F32) {
    switch (from) {
      case F16: return kForm<from_halves>;
      case BF16: return kForm<from_bfloat>;
      case I32: return kForm<from_int>;
      case U32: return kForm<from_unsigned>;
      default: return nullptr;
    }
  }
  switch (from == F32 ? to : None) {
    case F16: return kForm<to_half, Care::Signs>;
    case F16x2: return kForm<to_halves, Care::Signs>;
    case BF16: return kForm<to_bfloat, Care::Signs>;
    case BF16x2: return kForm<to_bfloats, Care::Signs>;
    default: return nullptr;
  }
}

}  // namespace
}  // namespace gpusim::sim
