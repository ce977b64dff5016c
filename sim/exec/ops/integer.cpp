#include "sim/exec/ops/integer.hpp"

#include <algorithm>
#include <limits>

#include "isa/support/numbers.hpp"
#include "sim/exec/ops/lanewise.hpp"

namespace gpusim::sim {
namespace {

using isa::Flag;
using isa::Opcode;
using isa::Type;
__extension__ using WideUnsigned = unsigned __int128;

template <class T>
constexpr Word kBits = sizeof(T) * 8;
// In which overflow wraps, whatever C++ promotes T to.
template <class T>
using Wrapping = std::conditional_t<sizeof(T) == 8, Pair, Word>;
template <class T>
using Doubled = std::conditional_t<
    std::is_signed_v<T>,
    std::conditional_t<sizeof(T) == 8, WideInt, std::conditional_t<sizeof(T) == 4, std::int64_t, std::int32_t>>,
    std::conditional_t<sizeof(T) == 8, WideUnsigned, std::conditional_t<sizeof(T) == 4, Pair, Word>>>;

template <class T>
struct Integer {
  using U = Wrapping<T>;
  using Unsigned = std::make_unsigned_t<T>;

  static T add(T a, T b) { return U(a) + U(b); }
  static T add3(T a, T b, T c) { return U(a) + U(b) + U(c); }
  static T sub(T a, T b) { return U(a) - U(b); }
  static T mul(T a, T b) { return U(a) * U(b); }
  static T mad(T a, T b, T c) { return U(a) * U(b) + U(c); }
  static T neg(T a) { return -U(a); }
  static T abs(T a) { return is_negative(a) ? neg(a) : a; }
  static T min(const Modifiers& modifiers, T a, T b) { return rectify(modifiers, a < b ? a : b); }
  static T max(const Modifiers& modifiers, T a, T b) { return rectify(modifiers, a > b ? a : b); }
  static T mul_high(T a, T b) { return static_cast<T>(Doubled<T>(a) * b >> kBits<T>); }
  static Doubled<T> mad_wide(T a, T b, Doubled<T> c) {
    return Wrapping<Doubled<T>>(Doubled<T>(a) * b) + Wrapping<Doubled<T>>(c);
  }
  static T add_saturated(T a, T b) { return saturate(WideInt{a} + b); }
  static T sub_saturated(T a, T b) { return saturate(WideInt{a} - b); }

  // Division by zero gives all ones, as on the GPU.
  static T div(T a, T b) {
    const bool negates = std::is_signed_v<T> && b == T(-1);
    const T divisor = b == 0 || negates ? 1 : b;
    // A double holds the quotient of two words exactly enough, and divides many lanes at once.
    const T quotient = sizeof(T) == 8 ? a / divisor : static_cast<T>(static_cast<double>(a) / divisor);
    return b == 0 ? T(-1) : negates ? neg(a) : quotient;
  }
  static T rem(T a, T b) { return b == 0 ? T(-1) : sub(a, mul(div(a, b), b)); }

  static std::pair<T, Truth> add_carry(T a, T b, Truth carry) {
    const Unsigned partial = add(a, b);
    const Unsigned sum = partial + carry.bit;
    return {T(sum), {truth(partial < Unsigned(a)).bit | truth(sum < partial).bit}};
  }
  static std::pair<T, Truth> sub_borrow(T a, T b, Truth borrow) {
    const Unsigned partial = sub(a, b);
    return {T(partial - borrow.bit), {truth(Unsigned(a) < Unsigned(b)).bit | truth(partial < borrow.bit).bit}};
  }

  static T bit_and(T a, T b) { return a & b; }
  static T bit_or(T a, T b) { return a | b; }
  static T bit_xor(T a, T b) { return a ^ b; }
  static T bit_not(T a) { return ~a; }
  static T shift_left(T a, Word amount) { return amount < kBits<T> ? U(a) << (amount % kBits<T>) : 0; }
  static T shift_right(T a, Word amount) {
    const T shifted = a >> std::min(amount, kBits<T> - 1);
    return std::is_signed_v<T> || amount < kBits<T> ? shifted : 0;
  }
  static T bit_extract(T a, Word position, Word length) {
    position &= 0xFF, length &= 0xFF;
    const T shifted = shift_right(a, position);
    const T field = shifted & low_bits(length);
    const bool extends = std::is_signed_v<T> && length != 0 && (shift_right(shifted, length - 1) & 1) != 0;
    return extends ? field | ~low_bits(length) : field;
  }
  static T bit_insert(T field, T base, Word position, Word length) {
    const T mask = shift_left(low_bits(length & 0xFF), position & 0xFF);
    return (base & ~mask) | (shift_left(field, position & 0xFF) & mask);
  }
  static T bit_reverse(T a) {
    U bits = Unsigned(a);
    // Halves change places, then the halves of each, and so on.
    U low_halves = ~U{0};
#pragma GCC unroll 6
    for (Word width = kBits<U> / 2; width > 0; width /= 2) {
      low_halves ^= low_halves << width;
      bits = (bits >> width & low_halves) | (bits & low_halves) << width;
    }
    return static_cast<T>(bits >> (kBits<U> - kBits<T>));
  }
  static Word popcount(T a) { return std::popcount(Unsigned(a)); }
  static Word leading_zeros(T a) { return std::countl_zero(Unsigned(a)); }

 private:
  static bool is_negative(T a) { return std::is_signed_v<T> && std::make_signed_t<T>(a) < 0; }
  static T rectify(const Modifiers& modifiers, T a) { return modifiers.relu != 0 && is_negative(a) ? 0 : a; }
  static T low_bits(Word count) { return ~shift_left(T(-1), count); }
  static T saturate(WideInt value) {
    return static_cast<T>(std::clamp<WideInt>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
  }
};

Word logic3(Word a, Word b, Word c, Word table) {
  const auto entry = [&](int index) { return -(table >> index & 1); };
  const auto by_c = [&](int index) { return blend(c, entry(index + 1), entry(index)); };
  return blend(a, blend(b, by_c(6), by_c(4)), blend(b, by_c(2), by_c(0)));
}

template <bool Clamps>
Word funnel_left(Word low, Word high, Word amount) {
  return Clamps && amount >= 32 ? low : high << (amount % 32) | low >> 1 >> (31 - amount % 32);
}
template <bool Clamps>
Word funnel_right(Word low, Word high, Word amount) {
  return Clamps && amount >= 32 ? high : low >> (amount % 32) | high << 1 << (31 - amount % 32);
}

// A nibble's top bit asks for the sign of the byte.
Word permute(Word low, Word high, Word selectors) {
  const auto pick = [&](int index) {
    const Word nibble = selectors >> (4 * index);
    const Word byte = ((nibble & 4) != 0 ? high : low) >> (nibble & 3) * 8 & 0xFF;
    return ((nibble & 8) != 0 ? (byte >> 7) * 0xFF : byte) << (8 * index);
  };
  return pick(0) | pick(1) | pick(2) | pick(3);
}

Word select_bytes(Word low, Word high, Word selectors) {
  const auto pick = [&](int index) {
    const Word selector = selectors >> (8 * index) & 0xFF;
    const Word byte = ((selector & 4) != 0 ? high : low) >> (selector & 3) * 8 & 0xFF;
    const Word sign = ((selector & 2) != 0 ? high : low) >> (15 + (selector & 1) * 16) & 1;
    return (selector < 8 ? byte : selector < 12 ? sign * 0xFF : selector == 12 ? 0 : 0xFF) << (8 * index);
  };
  return pick(0) | pick(1) | pick(2) | pick(3);
}

template <class A, class B>
Word dot4(Word a, Word b, Word c) {
  const auto product = [&](int shift) { return Word(static_cast<A>(a >> shift) * static_cast<B>(b >> shift)); };
  return c + product(0) + product(8) + product(16) + product(24);
}

template <class T, T (*Function)(const Modifiers&, T, T)>
Word in_both_halves(const Modifiers& modifiers, Word a, Word b) {
  return Word(Function(modifiers, T(a >> 16), T(b >> 16))) << 16 | std::uint16_t(Function(modifiers, T(a), T(b)));
}
Word add_halves(Word a, Word b) { return ((a + b) & 0xFFFF) | ((a >> 16) + (b >> 16)) << 16; }

template <class T>
Handler packed_handler(Opcode opcode) {
  switch (opcode) {
    case Opcode::Add: return portable<add_halves>();
    case Opcode::Min: return portable<in_both_halves<T, Integer<T>::min>>();
    case Opcode::Max: return portable<in_both_halves<T, Integer<T>::max>>();
    default: return nullptr;
  }
}

template <class T, auto Function>
Handler handler_for(HostSimd simd) {
  if constexpr (sizeof(T) >= 4) {
    return vectorised<Function>(simd);
  } else {
    return portable<Function>();
  }
}

template <class T>
Handler typed_handler(const isa::Operation& operation, HostSimd simd) {
  using Exact = Integer<T>;
  // Where a result fills its registers, the sign makes no difference to most operations.
  using Either = Integer<std::conditional_t<sizeof(T) >= 4, std::make_unsigned_t<T>, T>>;
  const bool saturates = operation.flags.has(Flag::Saturate);
  switch (operation.opcode) {
    case Opcode::Add: return saturates ? portable<Exact::add_saturated>() : handler_for<T, Either::add>(simd);
    case Opcode::Sub: return saturates ? portable<Exact::sub_saturated>() : handler_for<T, Either::sub>(simd);
    case Opcode::Add3: return handler_for<T, Either::add3>(simd);
    case Opcode::Mul: return handler_for<T, Either::mul>(simd);
    case Opcode::Mad: return handler_for<T, Either::mad>(simd);
    case Opcode::Neg: return handler_for<T, Either::neg>(simd);
    case Opcode::And: return handler_for<T, Either::bit_and>(simd);
    case Opcode::Or: return handler_for<T, Either::bit_or>(simd);
    case Opcode::Xor: return handler_for<T, Either::bit_xor>(simd);
    case Opcode::Not: return handler_for<T, Either::bit_not>(simd);
    case Opcode::ShiftLeft: return handler_for<T, Either::shift_left>(simd);
    case Opcode::AddCarry: return handler_for<T, Either::add_carry>(simd);
    case Opcode::SubBorrow: return handler_for<T, Either::sub_borrow>(simd);
    case Opcode::BitInsert: return handler_for<T, Either::bit_insert>(simd);
    case Opcode::BitReverse: return handler_for<T, Either::bit_reverse>(simd);
    case Opcode::PopCount: return handler_for<T, Either::popcount>(simd);
    case Opcode::LeadingZeros: return handler_for<T, Either::leading_zeros>(simd);
    case Opcode::Abs: return handler_for<T, Exact::abs>(simd);
    case Opcode::Min: return handler_for<T, Exact::min>(simd);
    case Opcode::Max: return handler_for<T, Exact::max>(simd);
    case Opcode::Div: return handler_for<T, Exact::div>(simd);
    case Opcode::Rem: return handler_for<T, Exact::rem>(simd);
    case Opcode::MulHigh: return handler_for<T, Exact::mul_high>(simd);
    case Opcode::ShiftRight: return handler_for<T, Exact::shift_right>(simd);
    case Opcode::BitExtract: return handler_for<T, Exact::bit_extract>(simd);
    case Opcode::Compare: return handler_for<T, compare<T>>(simd);
    case Opcode::MadWide:
      if constexpr (sizeof(T) < 8) return handler_for<T, Exact::mad_wide>(simd);
      return nullptr;
    default: return nullptr;
  }
}

template <class A>
Handler dot4_handler(Type second, HostSimd simd) {
  return is_signed(second) ? vectorised<dot4<A, std::int8_t>>(simd) : vectorised<dot4<A, std::uint8_t>>(simd);
}

}  // namespace

Handler integer_handler(const isa::Instruction& instruction, HostSimd simd) {
  const bool clamps = instruction.flags.has(Flag::Clamp);
  switch (instruction.opcode) {
    case Opcode::Logic3: return vectorised<logic3>(simd);
    case Opcode::Permute: return vectorised<permute>(simd);
    case Opcode::SelectBytes: return vectorised<select_bytes>(simd);
    case Opcode::FunnelLeft: return clamps ? vectorised<funnel_left<true>>(simd) : vectorised<funnel_left<false>>(simd);
    case Opcode::FunnelRight:
      return clamps ? vectorised<funnel_right<true>>(simd) : vectorised<funnel_right<false>>(simd);
    case Opcode::Dot4:
      return is_signed(instruction.type) ? dot4_handler<std::int8_t>(instruction.source_type, simd)
                                         : dot4_handler<std::uint8_t>(instruction.source_type, simd);
    default: break;
  }
  switch (instruction.type) {
    case Type::B8:
    case Type::U8: return typed_handler<std::uint8_t>(instruction, simd);
    case Type::B16:
    case Type::U16: return typed_handler<std::uint16_t>(instruction, simd);
    case Type::B32:
    case Type::U32: return typed_handler<std::uint32_t>(instruction, simd);
    case Type::B64:
    case Type::U64: return typed_handler<std::uint64_t>(instruction, simd);
    case Type::I8: return typed_handler<std::int8_t>(instruction, simd);
    case Type::I16: return typed_handler<std::int16_t>(instruction, simd);
    case Type::I32: return typed_handler<std::int32_t>(instruction, simd);
    case Type::I64: return typed_handler<std::int64_t>(instruction, simd);
    case Type::U16x2: return packed_handler<std::uint16_t>(instruction.opcode);
    case Type::I16x2: return packed_handler<std::int16_t>(instruction.opcode);
    default: return nullptr;
  }
}

}  // namespace gpusim::sim
