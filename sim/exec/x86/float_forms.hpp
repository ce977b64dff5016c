// f32, f64 and bf16, with no modifier but the sources' signs, .ftz and the rounding.
#pragma once

#include "sim/exec/x86/compare_forms.hpp"

namespace gpusim::sim {
namespace {

Floats add_floats(Floats a, Floats b) { return a + b; }
Floats sub_floats(Floats a, Floats b) { return a - b; }

Floats magnitude(Floats a) { return as<Floats>(as<Words>(a) & ~kSignBit); }
// As flushed_if_tiny(). Under a directed rounding, doubling may saturate, so huge operands can make `doubled` tiny.
template <Care Needs>
Floats unless_tiny(Floats value, Floats doubled) {
  if (Needs != Care::Flush) return value;
  const Ints is_tiny = (magnitude(value) == 0x1p-126F) & (magnitude(doubled) < 0x1p-125F);
  return as<Floats>(as<Words>(value) & ~(as<Words>(is_tiny) >> 1));
}
template <Care Needs>
Floats mul_floats(Floats a, Floats b) {
  return unless_tiny<Needs>(a * b, (a + a) * b);
}
template <Care Needs>
Floats mad_floats(Floats a, Floats b, Floats c) {
  return unless_tiny<Needs>(fused(a, b, c), fused(a + a, b, c + c));
}

Floats invert_floats(Floats a) { return 1 / a; }
Floats sqrt_floats(Floats a) { return square_root(a); }
Floats rsqrt_floats(Floats a) { return 1 / square_root(a); }

// -0 counts as less than +0, and a NaN loses.
Floats min_floats(Floats a, Floats b) {
  const Floats lesser = a == b ? as<Floats>(as<Words>(a) | as<Words>(b)) : b < a ? b : a;
  return is_nan(a) ? b : lesser;
}
Floats max_floats(Floats a, Floats b) {
  const Floats greater = a == b ? as<Floats>(as<Words>(a) & as<Words>(b)) : b > a ? b : a;
  return is_nan(a) ? b : greater;
}

template <Care Needs>
Handler single_form(const isa::Operation& operation) {
  using enum isa::Opcode;
  // The rarer operations have no version for sources without signs.
  constexpr Care kAtLeastSigns = std::max(Needs, Care::Signs);
  switch (operation.opcode) {
    case Add: return kForm<add_floats, Needs>;
    case Sub: return kForm<sub_floats, Needs>;
    case Mul: return kForm<mul_floats<Needs>, Needs>;
    case Mad: return kForm<mad_floats<Needs>, Needs>;
    case Min: return kForm<min_floats, kAtLeastSigns>;
    case Max: return kForm<max_floats, kAtLeastSigns>;
    case Reciprocal: return kForm<invert_floats, kAtLeastSigns>;
    case Sqrt: return kForm<sqrt_floats, kAtLeastSigns>;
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
Doubles rsqrt_doubles(Doubles a) { return {1 / square_root(a.first), 1 / square_root(a.second)}; }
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

// The first guesses of a division and of a square root.
Handler flushed_double_form(isa::Opcode opcode) {
  if (opcode == isa::Opcode::Reciprocal) return kForm<invert_doubles, Care::Flush>;
  return opcode == isa::Opcode::Rsqrt ? kForm<rsqrt_doubles, Care::Flush> : nullptr;
}

// The host rounds in the instruction's direction while the form runs. run_masked() is never inlined, so the compiler
// cannot move its arithmetic past the changes of mode.
template <auto Function, Care Needs>
Step with_host_rounding(const Op& op, Wave& wave, LaneMask lanes) {
  const Modifiers& modifiers = op.modifiers;
  const unsigned usual = _mm_getcsr();
  _mm_setcsr(usual | (modifiers.toward_zero & _MM_ROUND_TOWARD_ZERO) | (modifiers.down & _MM_ROUND_DOWN) |
             (modifiers.up & _MM_ROUND_UP));
  VectorLoop<Function, Needs>::run_masked(op, wave, lanes);
  _mm_setcsr(usual);
  return Step::Plain;
}

template <auto Add, auto Mul, auto Mad, Care Needs>
Handler directed_form(isa::Opcode opcode) {
  switch (opcode) {
    case isa::Opcode::Add: return with_host_rounding<Add, Needs>;
    case isa::Opcode::Mul: return with_host_rounding<Mul, Needs>;
    case isa::Opcode::Mad: return with_host_rounding<Mad, Needs>;
    default: return nullptr;
  }
}

Handler directed_form(const isa::Operation& operation) {
  const bool flushes = operation.flags.has(isa::Flag::FlushToZero);
  if (operation.type == isa::Type::F64 && !flushes)
    return directed_form<add_doubles, mul_doubles, mad_doubles, Care::Signs>(operation.opcode);
  if (operation.type != isa::Type::F32) return nullptr;
  return flushes ? directed_form<add_floats, mul_floats<Care::Flush>, mad_floats<Care::Flush>, Care::Flush>(
                       operation.opcode)
                 : directed_form<add_floats, mul_floats<Care::Signs>, mad_floats<Care::Signs>, Care::Signs>(
                       operation.opcode);
}

// The nearest bf16, in the upper half. A float has over twice its precision, so rounding a sum or a product to a float
// first does no harm.
Words nearest_bfloats(Floats value) {
  const Words bits = as<Words>(value);
  return (is_nan(value) ? Words{} + kSingleNan : bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF'0000;
}

[[gnu::noinline]] Floats mad_bfloats_in_doubles(Floats a, Floats b, Floats c) {
  Words codes;
  for (int lane = 0; lane < kVectorLanes; ++lane)
    codes[lane] = BrainFloat::encode(SmallKind<BrainFloat>::fused(a[lane], b[lane], c[lane]));
  return as<Floats>(codes << 16);
}

// Rounding to a float first can mislead only where that gives a tie between two bf16.
Floats mad_bfloats(Floats a, Floats b, Floats c) {
  const Floats nearest = fused(a, b, c);
  return is_zero(as<Words>((as<Words>(nearest) & 0xFFFF) == 0x8000)) ? nearest : mad_bfloats_in_doubles(a, b, c);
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
    case Mul: return kForm<on_two_bfloats<mul_floats<Care::None>, Packed>>;
    case Mad: return kForm<mad_three_bfloats<Packed>>;
    default: return nullptr;
  }
}

Handler float_form(const isa::Instruction& instruction) {
  using enum isa::Flag;
  const isa::Flags flags = instruction.flags;
  if (flags.has(Saturate) || flags.has(Relu) || flags.has(PropagateNan)) return nullptr;
  if (is_directed(instruction.rounding)) return directed_form(instruction);
  if (flags.has(FlushToZero)) {
    if (instruction.type == isa::Type::F64) return flushed_double_form(instruction.opcode);
    return instruction.type == isa::Type::F32 ? single_form<Care::Flush>(instruction) : nullptr;
  }
  bool has_signs = false;
  for (const isa::Operand& source : instruction.sources) has_signs |= source.negate || source.absolute;
  switch (instruction.type) {
    case isa::Type::F32:
      return has_signs ? single_form<Care::Signs>(instruction) : single_form<Care::None>(instruction);
    case isa::Type::F64:
      return has_signs ? double_form<Care::Signs>(instruction) : double_form<Care::None>(instruction);
    case isa::Type::BF16: return bfloat_form<false>(instruction.opcode);
    case isa::Type::BF16x2: return bfloat_form<true>(instruction.opcode);
    default: return nullptr;
  }
}

}  // namespace
}  // namespace gpusim::sim
