// Integers of 32 and 64 bits, as address arithmetic uses them.
#pragma once

#include "sim/exec/x86/compare_forms.hpp"

namespace gpusim::sim {
namespace {

Words add_words(Words a, Words b) { return a + b; }
Words add_three_words(Words a, Words b, Words c) { return a + b + c; }
Words sub_words(Words a, Words b) { return a - b; }
Words mad_words(Words a, Words b, Words c) { return a * b + c; }
template <class Vector>
Vector min_words(Vector a, Vector b) {
  return a < b ? a : b;
}
template <class Vector>
Vector max_words(Vector a, Vector b) {
  return a > b ? a : b;
}
Carried add_with_carry(Words a, Words b, Truths carry) {
  const Words sum = a + b - as<Words>(carry.mask);
  return {sum, {as<Ints>((a & b) | ((a | b) & ~sum)) >> 31}};
}

template <bool Signed>
Longs mad_wide_words(Words a, Words b, Longs c) {
  const Longs left = joined<std::uint64_t>({a, a}), right = joined<std::uint64_t>({b, b});
  return {c.first + as<Longs::Vector>(multiply_even<Signed>(as<Words>(left.first), as<Words>(right.first))),
          c.second + as<Longs::Vector>(multiply_even<Signed>(as<Words>(left.second), as<Words>(right.second)))};
}

template <bool Signed>
Words mul_high_words(Words a, Words b) {
  const Longs products = mad_wide_words<Signed>(a, b, joined<std::uint64_t>({Words{}, Words{}}));
  return split(products.first, products.second).high;
}

template <bool Signed>
Handler word_form(const isa::Operation& operation) {
  using enum isa::Opcode;
  using Vector = std::conditional_t<Signed, Ints, Words>;
  switch (operation.opcode) {
    case Add: return kForm<add_words>;
    case Add3: return kForm<add_three_words>;
    case Sub: return kForm<sub_words>;
    case Mad: return kForm<mad_words>;
    case AddCarry: return kForm<add_with_carry>;
    case Min: return kForm<min_words<Vector>>;
    case Max: return kForm<max_words<Vector>>;
    case MulHigh: return kForm<mul_high_words<Signed>>;
    case MadWide: return kForm<mad_wide_words<Signed>>;
    case Compare: return compare_form<Vector>(operation.mode);
    default: return nullptr;
  }
}

Longs add_longs(Longs a, Longs b) { return {a.first + b.first, a.second + b.second}; }
Longs sub_longs(Longs a, Longs b) { return {a.first - b.first, a.second - b.second}; }

template <class T>
Handler long_form(const isa::Operation& operation) {
  using enum isa::Opcode;
  switch (operation.opcode) {
    case Add: return kForm<add_longs>;
    case Sub: return kForm<sub_longs>;
    case Compare: return compare_form<Wide<T>>(operation.mode);
    default: return nullptr;
  }
}

Handler integer_form(const isa::Operation& operation) {
  using enum isa::Type;
  if (operation.flags.has(isa::Flag::Saturate) || operation.flags.has(isa::Flag::Relu)) return nullptr;
  switch (operation.type) {
    case B32:
    case U32: return word_form<false>(operation);
    case I32: return word_form<true>(operation);
    case B64:
    case U64: return long_form<std::uint64_t>(operation);
    case I64: return long_form<std::int64_t>(operation);
    default: return nullptr;
  }
}

}  // namespace
}  // namespace gpusim::sim
