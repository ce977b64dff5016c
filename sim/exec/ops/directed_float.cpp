#include "sim/exec/ops/directed_float.hpp"

#include "sim/exec/ops/directed_rounding.hpp"
#include "sim/exec/ops/float_kinds.hpp"

namespace gpusim::sim {
namespace {

using isa::Opcode;
using isa::Type;

template <bool Modified>
struct DirectedDouble : HostKind<double, Modified>, DirectedDoubles {};

struct DirectedSingle : HostKind<float, false>, DirectedSingles {};

struct ModifiedDirectedSingle : HostKind<float, true>, DirectedSingles {
  using Unflushed = DirectedSingles;

  static float mul(const Modifiers& modifiers, float a, float b) {
    return flushed_if_tiny(modifiers, Unflushed::mul(modifiers, a, b), Unflushed::mul(modifiers, 2 * a, b));
  }
  static float mad(const Modifiers& modifiers, float a, float b, float c) {
    return flushed_if_tiny(modifiers, Unflushed::mad(modifiers, a, b, c), Unflushed::mad(modifiers, 2 * a, b, 2 * c));
  }
  static float div(const Modifiers& modifiers, float a, float b) {
    return flushed_if_tiny(modifiers, Unflushed::div(modifiers, a, b), Unflushed::div(modifiers, 2 * a, b));
  }
  static float reciprocal(const Modifiers& modifiers, float a) { return div(modifiers, 1, a); }
};

template <class Format>
struct DirectedSmall : WidenedArithmetic {
  using Stored = Word;
  using Nearest = SmallKind<Format>;
  static double in(const Modifiers& modifiers, Word code) { return Nearest::in(modifiers, code); }
  static Word out(const Modifiers& modifiers, double value) {
    const double kept = limited(modifiers, Nearest::flushed_result(modifiers, value));
    return Nearest::rounded(modifiers,
                            directed_to_format<Format::kFractionBits, Format::kLeastExponent>(modifiers, kept));
  }
};

// CUDA's math library has f32 and f64 in its hot code. Only AMD's MODE register and .isa files direct smaller types.
template <class Kind, bool Packed, auto Function>
Handler directed(HostSimd simd) {
  if constexpr (std::is_floating_point_v<typename Kind::Stored>) {
    return vectorised<OnRegisters<Kind, Packed, Function>::apply>(simd);
  } else {
    return portable<OnRegisters<Kind, Packed, Function>::apply>();
  }
}

template <class Kind, bool Packed = false>
Handler handler_of(Opcode opcode, HostSimd simd) {
  switch (opcode) {
    case Opcode::Add: return directed<Kind, Packed, Kind::add>(simd);
    case Opcode::Sub: return directed<Kind, Packed, Kind::sub>(simd);
    case Opcode::Mul: return directed<Kind, Packed, Kind::mul>(simd);
    case Opcode::Mad: return directed<Kind, Packed, Kind::mad>(simd);
    case Opcode::Div: return directed<Kind, Packed, Kind::div>(simd);
    case Opcode::Reciprocal: return directed<Kind, Packed, Kind::reciprocal>(simd);
    case Opcode::Sqrt: return directed<Kind, Packed, Kind::sqrt>(simd);
    default: return nullptr;
  }
}

}  // namespace

Handler directed_float_handler(const isa::Instruction& instruction, HostSimd simd) {
  if (!is_directed(instruction.rounding)) return nullptr;
  switch (instruction.type) {
    case Type::F32:
      return is_modified(instruction) ? handler_of<ModifiedDirectedSingle>(instruction.opcode, simd)
                                      : handler_of<DirectedSingle>(instruction.opcode, simd);
    case Type::F64:
      return is_modified(instruction) ? handler_of<DirectedDouble<true>>(instruction.opcode, simd)
                                      : handler_of<DirectedDouble<false>>(instruction.opcode, simd);
    case Type::F16: return handler_of<DirectedSmall<Half>>(instruction.opcode, simd);
    case Type::F16x2: return handler_of<DirectedSmall<Half>, true>(instruction.opcode, simd);
    case Type::BF16: return handler_of<DirectedSmall<BrainFloat>>(instruction.opcode, simd);
    case Type::BF16x2: return handler_of<DirectedSmall<BrainFloat>, true>(instruction.opcode, simd);
    default: return nullptr;
  }
}

}  // namespace gpusim::sim
