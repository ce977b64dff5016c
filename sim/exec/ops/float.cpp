#include "sim/exec/ops/float.hpp"

#include "sim/exec/ops/approximations.hpp"
#include "sim/exec/ops/double_functions.hpp"
#include "sim/exec/ops/float_kinds.hpp"
#include "sim/exec/ops/packed_halves.hpp"

namespace gpusim::sim {
namespace {

using isa::Mode;
using isa::Opcode;
using isa::Type;

template <class Kind>
struct Float {
  using Real = typename Kind::Real;

  static Real add(const Modifiers&, Real a, Real b) { return a + b; }
  static Real sub(const Modifiers&, Real a, Real b) { return a - b; }
  static Real mul(const Modifiers& modifiers, Real a, Real b) { return Kind::unless_tiny(modifiers, a * b, 2 * a * b); }
  static Real mad(const Modifiers& modifiers, Real a, Real b, Real c) {
    return Kind::unless_tiny(modifiers, Kind::fused(a, b, c), Kind::fused(2 * a, b, 2 * c));
  }
  static Real portable_mad(const Modifiers& modifiers, Real a, Real b, Real c) {
    return Kind::unless_tiny(modifiers, portable_fma(a, b, c), portable_fma(2 * a, b, 2 * c));
  }
  static Real div(const Modifiers& modifiers, Real a, Real b) { return Kind::unless_tiny(modifiers, a / b, 2 * a / b); }
  static Real neg(const Modifiers&, Real a) { return -a; }
  static Real abs(const Modifiers&, Real a) { return std::abs(a); }
  static Real reciprocal(const Modifiers&, Real a) { return 1 / a; }
  static Real sqrt(const Modifiers&, Real a) { return std::sqrt(a); }
  static Real rsqrt(const Modifiers&, Real a) { return 1 / std::sqrt(a); }
  static Real exp2(const Modifiers&, Real a) { return approximate_exp2(a); }
  static Real log2(const Modifiers&, Real a) { return approximate_log2(a); }
  static Real sin(const Modifiers&, Real a) { return approximate_sin(a); }
  static Real cos(const Modifiers&, Real a) { return approximate_cos(a); }
  static Real tanh(const Modifiers&, Real a) { return approximate_tanh(a); }
  static Real round(const Modifiers& modifiers, Real a) { return rounded_to_whole(modifiers, a); }

  // -0 counts as less than +0, and a NaN loses unless .nan is asked for.
  static Real min(const Modifiers& modifiers, Real a, Real b) {
    using Bits = std::conditional_t<sizeof(Real) == 4, Word, std::uint64_t>;
    const Real if_equal = std::bit_cast<Real>(std::bit_cast<Bits>(a) | std::bit_cast<Bits>(b));
    const Real if_unordered = modifiers.propagate_nan != 0 ? a + b : std::isnan(a) ? b : a;
    return a < b ? a : b < a ? b : a == b ? if_equal : if_unordered;
  }
  static Real max(const Modifiers& modifiers, Real a, Real b) { return -min(modifiers, -a, -b); }
};

template <class Kind, bool Packed, auto Function>
Handler common(HostSimd simd) {
  return vectorised<OnRegisters<Kind, Packed, Function>::apply>(simd);
}

// Only f32 has these in hardware, so only its speed matters.
template <class Kind, bool Packed, auto Function>
Handler special(HostSimd simd) {
  if constexpr (std::is_same_v<typename Kind::Stored, float>) {
    return common<Kind, Packed, Function>(simd);
  } else {
    return portable<OnRegisters<Kind, Packed, Function>::apply>();
  }
}

template <class Kind>
Truth compare_floats(const Modifiers& modifiers, typename Kind::Stored a, typename Kind::Stored b, Truth also) {
  return compare(modifiers, Kind::in(modifiers, a), Kind::in(modifiers, b), also);
}

// The operations that are worth a version without .ftz and .sat.
template <class Kind, bool Packed = false>
Handler basic_handler(Opcode opcode, HostSimd simd) {
  using F = Float<Kind>;
  switch (opcode) {
    case Opcode::Add: return common<Kind, Packed, F::add>(simd);
    case Opcode::Sub: return common<Kind, Packed, F::sub>(simd);
    case Opcode::Mul: return common<Kind, Packed, F::mul>(simd);
    case Opcode::Mad:
      if constexpr (std::is_floating_point_v<typename Kind::Stored>) {
        if (!has_fma(simd)) return portable<OnRegisters<Kind, Packed, F::portable_mad>::apply>();
      }
      return common<Kind, Packed, F::mad>(simd);
    case Opcode::Min: return common<Kind, Packed, F::min>(simd);
    case Opcode::Max: return common<Kind, Packed, F::max>(simd);
    case Opcode::Compare: return Packed ? nullptr : vectorised<compare_floats<Kind>>(simd);
    default: return nullptr;
  }
}

template <class Kind, bool Packed = false>
Handler any_handler(Opcode opcode, HostSimd simd) {
  using F = Float<Kind>;
  switch (opcode) {
    case Opcode::Neg: return special<Kind, Packed, F::neg>(simd);
    case Opcode::Abs: return special<Kind, Packed, F::abs>(simd);
    case Opcode::Div: return special<Kind, Packed, F::div>(simd);
    case Opcode::Reciprocal: return special<Kind, Packed, F::reciprocal>(simd);
    case Opcode::Sqrt: return special<Kind, Packed, F::sqrt>(simd);
    case Opcode::Rsqrt: return special<Kind, Packed, F::rsqrt>(simd);
    case Opcode::Exp2: return special<Kind, Packed, F::exp2>(simd);
    case Opcode::Log2: return special<Kind, Packed, F::log2>(simd);
    case Opcode::Sin: return special<Kind, Packed, F::sin>(simd);
    case Opcode::Cos: return special<Kind, Packed, F::cos>(simd);
    case Opcode::Tanh: return special<Kind, Packed, F::tanh>(simd);
    case Opcode::Round: return special<Kind, Packed, F::round>(simd);
    default: return basic_handler<Kind, Packed>(opcode, simd);
  }
}

// Halves without modifiers, a row at a time.
template <auto Function>
struct PlainHalves;

template <class... Reals, float (*Function)(const Modifiers&, Reals...)>
struct PlainHalves<Function> {
  template <HostSimd Simd>
  struct On {
    static Step run(const Op& op, Wave& wave, LaneMask lanes) {
      const Word kept = op.operation.type == Type::F16x2 ? ~0U : 0xFFFF;
      for_each_half(lanes, [&](int half, Word mask) {
        alignas(64) std::array<WideHalves, sizeof...(Reals)> sources;
        for (std::size_t i = 0; i < sources.size(); ++i)
          PackedHalves<Simd>::widen(wave.row(op.sources[i], half), sources[i]);
        alignas(64) WideHalves wide;
        compute(wide, sources, std::index_sequence_for<Reals...>());
        Row results;
        PackedHalves<Simd>::narrow(wide, &results);
        for (Word& result : results.lanes) result &= kept;
        write_row(wave.row(op.results[0], half), results, mask);
      });
      return Step::Plain;
    }
  };

  template <std::size_t... Index>
  static void compute(WideHalves& results, const std::array<WideHalves, sizeof...(Reals)>& sources,
                      std::index_sequence<Index...>) {
    for (int i = 0; i < kRowHalves; ++i)
      results[i] = std::bit_cast<float>(canonical_bits(Function({}, sources[Index][i]...)));
  }
};

template <bool Packed>
Handler half_handler(const isa::Operation& operation, HostSimd simd) {
  using F = Float<SmallKind<Half>>;
  if (!is_modified(operation)) {
    switch (operation.opcode) {
      case Opcode::Add: return specialised_for<PlainHalves<F::add>::On>(simd);
      case Opcode::Sub: return specialised_for<PlainHalves<F::sub>::On>(simd);
      case Opcode::Mul: return specialised_for<PlainHalves<F::mul>::On>(simd);
      case Opcode::Mad: return specialised_for<PlainHalves<F::mad>::On>(simd);
      case Opcode::Neg: return specialised_for<PlainHalves<F::neg>::On>(simd);
      case Opcode::Abs: return specialised_for<PlainHalves<F::abs>::On>(simd);
      default: break;
    }
  }
  return any_handler<SmallKind<Half>, Packed>(operation.opcode, simd);
}

// PTX counts zero as normal.
template <class Real, Mode Class>
Truth classify(Real a) {
  const bool subnormal = a != 0 && std::abs(a) < std::numeric_limits<Real>::min();
  switch (Class) {
    case Mode::Finite: return truth(std::isfinite(a));
    case Mode::Infinite: return truth(std::isinf(a));
    case Mode::Number: return truth(!std::isnan(a));
    case Mode::NotNumber: return truth(std::isnan(a));
    case Mode::Normal: return truth(std::isfinite(a) && !subnormal);
    default: return truth(subnormal);
  }
}

template <class Real>
Handler host_type_handler(const isa::Operation& operation, HostSimd simd) {
  if (operation.opcode == Opcode::Classify) {
    switch (operation.mode) {
      case Mode::Finite: return portable<classify<Real, Mode::Finite>>();
      case Mode::Infinite: return portable<classify<Real, Mode::Infinite>>();
      case Mode::Number: return portable<classify<Real, Mode::Number>>();
      case Mode::NotNumber: return portable<classify<Real, Mode::NotNumber>>();
      case Mode::Normal: return portable<classify<Real, Mode::Normal>>();
      default: return portable<classify<Real, Mode::Subnormal>>();
    }
  }
  const Handler plain = is_modified(operation) ? nullptr : basic_handler<HostKind<Real, false>>(operation.opcode, simd);
  return plain != nullptr ? plain : any_handler<HostKind<Real, true>>(operation.opcode, simd);
}

}  // namespace

Handler float_handler(const isa::Instruction& instruction, HostSimd simd) {
  switch (instruction.type) {
    case Type::F32: return host_type_handler<float>(instruction, simd);
    case Type::F64: return host_type_handler<double>(instruction, simd);
    case Type::F16: return half_handler<false>(instruction, simd);
    case Type::F16x2: return half_handler<true>(instruction, simd);
    case Type::BF16: return any_handler<SmallKind<BrainFloat>>(instruction.opcode, simd);
    case Type::BF16x2: return any_handler<SmallKind<BrainFloat>, true>(instruction.opcode, simd);
    default: return nullptr;
  }
}

}  // namespace gpusim::sim
