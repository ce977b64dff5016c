// f32, f64 and bf16, rounded to the nearest, with no modifier but the sources' signs and f32's .ftz.
#pragma once

#include "sim/exec/x86/compare_forms.hpp"

namespace gpusim::sim {
namespace {

Floats add_floats(Floats a, Floats b) { return a + b; }
Floats sub_floats(Floats a, Floats b) { return a - b; }
Floats mul_floats(Floats a, Floats b) { return a * b; }
Floats mad_floats(Floats a, Floats b, Floats c) { return fused(a, b, c); }
Floats invert_floats(Floats a) { return 1 / a; }
Floats rsqrt_floats(Floats a) { return 1 / square_root(a); }

// -0 counts as less than +0, and a NaN loses.
Floats min_floats(Floats a, Floats b) {
  const Floats lesser = a == b ? as<Floats>(as<Words>(a) | as<Words>(b)) : b < a ? b : a;
  return a != a ? b : lesser;
}
Floats max_floats(Floats a, Floats b) {
  const Floats greater = a == b ? as<Floats>(as<Words>(a) & as<Words>(b)) : b > a ? b : a;
  return a != a ? b : greater;
}

template <Care Needs>
Handler single_form(const isa::Operation& operation) {
  using enum isa::Opcode;
  // The rarer operations have no version for sources without signs.
  constexpr Care kAtLeastSigns = std::max(Needs, Care::Signs);
  switch (operation.opcode) {
    case Add: return kForm<add_floats, Needs>;
    case Sub: return kForm<sub_floats, Needs>;
    case Mul: return kForm<mul_floats, Needs>;
    case Mad: return kForm<mad_floats, Needs>;
    case Min: return kForm<min_floats, kAtLeastSigns>;
    case Max: return kForm<max_floats, kAtLeastSigns>;
    case Reciprocal: return kForm<invert_floats, kAtLeastSigns>;
    case Sqrt: return kForm<square_root, kAtLeastSigns>;
    case Rsqrt: return kForm<rsqrt_floats, kAtLeastSigns>;
    case Compare: return compare_form<Floats, kAtLeastSigns>(operation.mode);
    default: return nullptr;
  }
}

Doubles add_doubles(Doubles a, Doubles b) { return {a.first + b.first, a.second + b.second}; }
Doubles sub_doubles(Doubles a, Doubles b) { return {a.first - b.first, a.second - b.second}; }
Doubles mul_doubles(Doubles a, Doubles b) { return {a.first * b.first, a.second * b.second}; }
Doubles div_doubles(Doubles a, Doubles b) { return {a.first / b.first, a.second / b.second}; }
Doubles invert_doubles(Doubles a) { return {1 / a.first, 1 / a.second}; }
Doubles mad_doubles(Doubles a, Doubles b, Doubles c) {
  return {fused(a.first, b.first, c.first), fused(a.second, b.second, c.second)};
}

template <Care Needs>
Handler double_form(const isa::Operation& operation) {
  using enum isa::Opcode;
  switch (operation.opcode) {
    case Add: return kForm<add_doubles, Needs>;
    case Sub: return kForm<sub_doubles, Needs>;
    case Mul: return kForm<mul_doubles, Needs>;
    case Mad: return kForm<mad_doubles, Needs>;
    case Div: return kForm<div_doubles, Care::Signs>;
    case Reciprocal: return kForm<invert_doubles, Care::Signs>;
    case Compare: return compare_form<Doubles, Care::Signs>(operation.mode);
    default: return nullptr;
  }
}

// The nearest bf16, in the upper half. A float has over twice its precision, so rounding a sum or a product to a float
// first does no harm.
Words nearest_bfloats(Floats value) {
  const Words bits = as<Words>(value);
  return (value != value ? Words{} + kSingleNan : bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF'0000;
}

[[gnu::noinline]] Floats mad_bfloats_in_doubles(Floats a, Floats b, Floats c) {
  Words codes;
  for (int lane = 0; lane < kVectorLanes; ++lane)
    codes[lane] = BrainFloat::encode(SmallKind<BrainFloat>::fused(a[lane], b[lane], c[lane]));
  return as<Floats>(codes << 16);
}

// Rounds to odd, as odd_sum() does. That needs an exact product, which a float holds unless it is huge or tiny.
Floats mad_bfloats(Floats a, Floats b, Floats c) {
  const Floats product = a * b, sum = product + c;
  const Floats size = as<Floats>(as<Words>(product) & ~kSignBit);
  if (!is_zero(as<Words>((size > 0x1p125F) | ((size < 0x1p-125F) & (a != 0) & (b != 0))))) [[unlikely]]
    return mad_bfloats_in_doubles(a, b, c);
  const Floats from_c = sum - product, error = (product - (sum - from_c)) + (c - from_c);
  const Words bits = as<Words>(sum), overshoots = (bits ^ as<Words>(error)) >> 31;
  return (error < 0) | (error > 0) ? as<Floats>((bits - overshoots) | 1) : sum;
}

template <auto Function, bool Packed, class... Codes>
Words on_bfloats(Codes... codes) {
  const Words low = nearest_bfloats(Function(as<Floats>(codes << 16)...)) >> 16;
  if constexpr (Packed) return low | nearest_bfloats(Function(as<Floats>(codes & 0xFFFF'0000)...));
  return low;
}
template <auto Function, bool Packed>
Words on_two_bfloats(Words a, Words b) {
  return on_bfloats<Function, Packed>(a, b);
}
template <bool Packed>
Words mad_three_bfloats(Words a, Words b, Words c) {
  return on_bfloats<mad_bfloats, Packed>(a, b, c);
}

template <bool Packed>
Handler bfloat_form(isa::Opcode opcode) {
  using enum isa::Opcode;
  switch (opcode) {
    case Add: return kForm<on_two_bfloats<add_floats, Packed>>;
    case Sub: return kForm<on_two_bfloats<sub_floats, Packed>>;
    case Mul: return kForm<on_two_bfloats<mul_floats, Packed>>;
    case Mad: return kForm<mad_three_bfloats<Packed>>;
    default: return nullptr;
  }
}

Handler float_form(const isa::Instruction& instruction) {
  using enum isa::Flag;
  const isa::Flags flags = instruction.flags;
  if (is_directed(instruction.rounding) || flags.has(Saturate) || flags.has(Relu) || flags.has(PropagateNan)) return nullptr;
  if (flags.has(FlushToZero)) return instruction.type == isa::Type::F32 ? single_form<Care::Flush>(instruction) : nullptr;
  bool has_signs = false;
  for (const isa::Operand& source : instruction.sources) has_signs |= source.negate || source.absolute;
  switch (instruction.type) {
    case isa::Type::F32: return has_signs ? single_form<Care::Signs>(instruction) : single_form<Care::None>(instruction);
    case isa::Type::F64: return has_signs ? double_form<Care::Signs>(instruction) : double_form<Care::None>(instruction);
    case isa::Type::BF16: return bfloat_form<false>(instruction.opcode);
    case isa::Type::BF16x2: return bfloat_form<true>(instruction.opcode);
    default: return nullptr;
  }
}

}  // namespace
}  // namespace gpusim::sim
