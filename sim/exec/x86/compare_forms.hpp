// Comparisons, each relation as its own host instruction.
#pragma once

#include "sim/exec/x86/vector_loop.hpp"

namespace gpusim::sim {
namespace {

template <isa::Mode Relation, class Vector>
auto related(Vector a, Vector b) {
  using enum isa::Mode;
  if constexpr (Relation == Eq) return a == b;
  if constexpr (Relation == Neu) return a != b;
  if constexpr (Relation == Lt) return a < b;
  if constexpr (Relation == Le) return a <= b;
  if constexpr (Relation == Gt) return a > b;
  if constexpr (Relation == Ge) return a >= b;
  if constexpr (Relation == Ltu) return ~(a >= b);
  if constexpr (Relation == Leu) return ~(a > b);
  if constexpr (Relation == Gtu) return ~(a <= b);
  if constexpr (Relation == Geu) return ~(a < b);
}

template <class T, isa::Mode Relation>
Truths compare_vectors(T a, T b, Truths also) {
  if constexpr (sizeof(T) == sizeof(Words)) {
    return {related<Relation>(a, b) & also.mask};
  } else {
    return {as<Ints>(split(related<Relation>(a.first, b.first), related<Relation>(a.second, b.second)).low) &
            also.mask};
  }
}

template <class T, Care Needs = Care::None>
Handler compare_form(isa::Mode relation) {
  using enum isa::Mode;
  constexpr bool kIsFloat = std::is_same_v<T, Floats> || std::is_same_v<T, Doubles>;
  switch (relation) {
    case Eq: return kForm<compare_vectors<T, Eq>, Needs>;
    case Lt: return kForm<compare_vectors<T, Lt>, Needs>;
    case Le: return kForm<compare_vectors<T, Le>, Needs>;
    case Gt: return kForm<compare_vectors<T, Gt>, Needs>;
    case Ge: return kForm<compare_vectors<T, Ge>, Needs>;
    default: break;
  }
  if (relation == (kIsFloat ? Neu : Ne)) return kForm<compare_vectors<T, Neu>, Needs>;
  if constexpr (kIsFloat) {
    if (relation == Ltu) return kForm<compare_vectors<T, Ltu>, Needs>;
    if (relation == Leu) return kForm<compare_vectors<T, Leu>, Needs>;
    if (relation == Gtu) return kForm<compare_vectors<T, Gtu>, Needs>;
    if (relation == Geu) return kForm<compare_vectors<T, Geu>, Needs>;
  }
  return nullptr;
}

}  // namespace
}  // namespace gpusim::sim
