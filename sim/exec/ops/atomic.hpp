// Atomics. Lanes take their turns from the lowest up.
#pragma once

#include <cstring>

#include "sim/exec/op.hpp"
#include "sim/exec/ops/combine.hpp"
#include "sim/exec/ops/float_kinds.hpp"

namespace gpusim::sim {

// Null if the instruction is not of this family.
Handler atomic_handler(const isa::Instruction& instruction, HostSimd simd);

// What an atomic leaves in memory that held `old`. Values are zero-extended from the operation's type.
std::uint64_t updated(const isa::Operation& operation, bool flushes, std::uint64_t old, std::uint64_t b,
                      std::uint64_t c);

inline Word combine_singles(isa::Mode mode, bool flushes, Pair a, Pair b) {
  const Modifiers modifiers{.flush = flushes ? ~0U : 0};
  const auto real = [&](Pair bits) { return flushed(modifiers, std::bit_cast<float>(static_cast<Word>(bits))); };
  return canonical_bits(flushed(modifiers, combine_reals(mode, real(a), real(b))));
}

// Calls `action(update)` with a function like updated(), which is inline for the commonest operations.
template <class T, class Action>
void with_update(const isa::Operation& operation, bool flushes, const Action& action) {
  const bool adds = operation.mode == isa::Mode::Add;
  if (adds && !isa::is_float(operation.type)) return action([](T old, T b, T) { return static_cast<T>(old + b); });
  if (sizeof(T) == sizeof(Word) && adds && operation.type == isa::Type::F32)
    return action([=](T old, T b, T) { return static_cast<T>(combine_singles(isa::Mode::Add, flushes, old, b)); });
  action([&](T old, T b, T c) { return static_cast<T>(updated(operation, flushes, old, b, c)); });
}

// Gives what was there before.
template <class T, class Update>
T update_in_place(std::uint8_t* host, std::uint64_t b, std::uint64_t c, const Update& update) {
  T old;
  std::memcpy(&old, host, sizeof old);
  const T fresh = update(old, static_cast<T>(b), static_cast<T>(c));
  std::memcpy(host, &fresh, sizeof fresh);
  return old;
}

}  // namespace gpusim::sim
