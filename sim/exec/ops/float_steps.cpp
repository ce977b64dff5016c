#include "sim/exec/ops/float_steps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "isa/support/numbers.hpp"
#include "sim/exec/ops/approximations.hpp"
#include "sim/exec/ops/float_kinds.hpp"
#include "sim/exec/ops/lanewise.hpp"
#include "sim/exec/ops/two_over_pi.hpp"

namespace gpusim::sim {
namespace {

using isa::Opcode;

float sin_turns(float a) { return approximate_sin_turns(a); }
float cos_turns(float a) { return approximate_cos_turns(a); }

// The short sequence is exact while no operand, reciprocal or remainder leaves the normal range.
Truth is_hard_quotient(float a, float b) {
  const auto exponent = [](float value) { return static_cast<int>(std::bit_cast<Word>(value) >> 23 & 0xFF) - 127; };
  const int above = exponent(a), below = exponent(b);
  return truth(above <= -103 || above >= 128 || below <= -126 || below >= 125 || above - below <= -125 ||
               above - below >= 127);
}

// The bit of a float's class, for a format with that many bits in each field.
template <int ExponentBits, int FractionBits>
Truth is_in_classes(Pair bits, Word classes) {
  constexpr Pair kTop = (1U << ExponentBits) - 1;
  const Pair exponent = bits >> FractionBits & kTop, fraction = bits & ((Pair{1} << FractionBits) - 1);
  const int size = exponent == kTop ? 3 : exponent != 0 ? 2 : fraction != 0 ? 1 : 0;
  const int of_number = (bits >> (ExponentBits + FractionBits) & 1) != 0 ? 5 - size : 6 + size;
  return {classes >> (exponent == kTop && fraction != 0 ? fraction >> (FractionBits - 1) : of_number) & 1};
}

Truth half_is_in_classes(Word a, Word classes) { return is_in_classes<5, 10>(a, classes); }

// The rules of division are those of AMD's ISA manuals for V_DIV_SCALE, V_DIV_FMAS and V_DIV_FIXUP.
template <class Real>
struct RealSteps {
  using Limits = std::numeric_limits<Real>;
  using Bits = std::conditional_t<sizeof(Real) == 4, Word, Pair>;
  static constexpr int kFractionBits = Limits::digits - 1;
  static constexpr int kExponentBits = 8 * sizeof(Real) - Limits::digits;
  static constexpr Real kScale = sizeof(Real) == 4 ? 0x1p64 : 0x1p128;

  static int exponent(Real a) { return std::bit_cast<Bits>(a) >> kFractionBits & ((1 << kExponentBits) - 1); }

  static std::pair<Real, Truth> scale_quotient(Real a, Real below, Real above) {
    constexpr int kNearOverflow = sizeof(Real) == 4 ? 96 : 768;
    const bool tiny_reciprocal = std::abs(below) > 1 / Limits::min();
    const bool tiny_quotient = std::abs(above / below) < Limits::min();
    if (above == 0 || below == 0) return {Limits::quiet_NaN(), truth(false)};
    if (exponent(above) - exponent(below) >= kNearOverflow) return {a == below ? a * kScale : a, truth(true)};
    if (exponent(below) == 0) return {a * kScale, truth(false)};
    if (tiny_reciprocal) return {a == below || !tiny_quotient ? a / kScale : a, truth(tiny_quotient)};
    if (tiny_quotient) return {a == above ? a * kScale : a, truth(true)};
    return {exponent(above) <= Limits::digits ? a * kScale : a, truth(false)};
  }

  // A subnormal result is rounded once, so what the sum itself lost decides a tie.
  static Real unscale_quotient(Real a, Real b, Real c, Truth is_scaled) {
    const Real sum = portable_fma(a, b, c);
    if (is_scaled.bit == 0) return sum;
    if (std::abs(c) >= 1) return sum * kScale;
    const Real result = sum / kScale, dropped = sum - result * kScale, lost = portable_fma(a, b, c - sum);
    const bool is_tie = 2 * std::abs(dropped) == Limits::denorm_min() * kScale;
    return is_tie && lost != 0 && (lost < 0) == (dropped < 0) ? result + 2 * dropped / kScale : result;
  }

  static Real fix_quotient(const Modifiers& modifiers, Real quotient, Real below, Real above) {
    below = flushed(modifiers, below), above = flushed(modifiers, above);
    const bool is_special = below == 0 || above == 0 || !std::isfinite(below) || !std::isfinite(above);
    const bool underflows = exponent(above) - exponent(below) < Limits::min_exponent - Limits::digits - 1;
    const Real size = underflows ? 0 : std::isfinite(quotient) ? std::abs(quotient) : Limits::infinity();
    return flushed(modifiers, is_special ? above / below : std::signbit(above) != std::signbit(below) ? -size : size);
  }

  static Real scale_exponent(const Modifiers& modifiers, Real a, std::int32_t power) {
    return flushed(modifiers, std::ldexp(flushed(modifiers, a), power));
  }

  static std::pair<Real, std::int32_t> split_exponent(const Modifiers& modifiers, Real a) {
    int power = 0;
    const Real fraction = std::isfinite(a) ? std::frexp(flushed(modifiers, a), &power) : a;
    return {fraction, power};
  }

  static Truth in_classes(Real a, Word classes) {
    return is_in_classes<kExponentBits, kFractionBits>(std::bit_cast<Bits>(a), classes);
  }

  static Handler handler(Opcode opcode, HostSimd simd) {
    switch (opcode) {
      case Opcode::ScaleQuotient: return vectorised<scale_quotient>(simd);
      case Opcode::UnscaleQuotient: return vectorised<unscale_quotient>(simd);
      case Opcode::FixQuotient: return vectorised<fix_quotient>(simd);
      case Opcode::ScaleExponent: return portable<scale_exponent>();
      case Opcode::SplitExponent: return portable<split_exponent>();
      case Opcode::InClasses: return portable<in_classes>();
      default: return nullptr;
    }
  }
};

// As V_TRIG_PREOP_F64. Bits that would only add whole turns to a large angle are skipped, and the parts for the
// largest are scaled so that they do not underflow.
double two_over_pi(double angle, Word part) {
  constexpr int kPartBits = 53, kLargeExponent = 1077, kLargestExponent = 1968, kScale = 128;
  const int exponent = RealSteps<double>::exponent(angle);
  const int skipped = static_cast<int>(part % 32) * kPartBits + std::max(exponent - kLargeExponent, 0);
  return std::ldexp(static_cast<double>(two_over_pi_bits(skipped) >> (64 - kPartBits)),
                    (exponent >= kLargestExponent ? kScale : 0) - kPartBits - skipped);
}

}  // namespace

Handler float_step_handler(const isa::Instruction& instruction, HostSimd simd) {
  const Opcode opcode = instruction.opcode;
  if (instruction.type == isa::Type::F16) return opcode == Opcode::InClasses ? portable<half_is_in_classes>() : nullptr;
  if (instruction.type == isa::Type::F64)
    return opcode == Opcode::TwoOverPi ? portable<two_over_pi>() : RealSteps<double>::handler(opcode, simd);
  if (instruction.type != isa::Type::F32) return nullptr;
  switch (opcode) {
    case Opcode::SinTurns: return vectorised<sin_turns>(simd);
    case Opcode::CosTurns: return vectorised<cos_turns>(simd);
    case Opcode::HardQuotient: return vectorised<is_hard_quotient>(simd);
    default: return RealSteps<float>::handler(opcode, simd);
  }
}

}  // namespace gpusim::sim
