#include "isa/front/sass/ampere_mbarriers.hpp"

#include "isa/front/sass/memory.hpp"
#include "isa/ir/mbarrier.hpp"

namespace gpusim::isa::sass {
namespace {

// The low word is 2^30 less the expected arrivals. The high one is the parity, and 31 bits of minus those pending.
constexpr std::uint32_t kExpectedBias = 1U << 30, kParityBit = 1U << 31;
constexpr std::uint32_t kPendingShift = kMbarrierPending.first - 32;

struct Halves {
  Operand low, high;
};

Operand masked(Translation& in, const Operand& value, std::uint32_t mask) {
  return in.u32(Opcode::And, {value, word(mask)});
}

Halves as_on_hopper(Translation& in, const Halves& state) {
  const auto field = [&](const Operand& negated, std::uint32_t shift) {
    return in.u32(Opcode::ShiftLeft, {masked(in, negated, kMostMbarrierCount), word(shift)});
  };
  return {field(state.low, kMbarrierExpected.first),
          in.u32(Opcode::Or, {field(state.high, kPendingShift), masked(in, state.high, kParityBit)})};
}

Halves as_on_ampere(Translation& in, const Halves& state) {
  const auto count = [&](const Operand& half, std::uint32_t shift) {
    return masked(in, in.u32(Opcode::Sub, {word(0), in.u32(Opcode::ShiftRight, {half, word(shift)})}),
                  kMostMbarrierCount);
  };
  const Operand pending = masked(in, in.u32(Opcode::Sub, {word(0), count(state.high, kPendingShift)}), ~kParityBit);
  return {in.u32(Opcode::Sub, {word(kExpectedBias), count(state.low, kMbarrierExpected.first)}),
          in.u32(Opcode::Or, {pending, masked(in, state.high, kParityBit)})};
}

void rewrite(Translation& in, const Address& barrier, Halves (*convert)(Translation&, const Halves&)) {
  const std::vector<Operand> old = in.temporary_words(2);
  in.emit({.opcode = Opcode::Load, .type = Type::B32, .space = Space::Shared}, old, {barrier.base}).offset =
      barrier.offset;
  const Halves state = convert(in, {old[0], old[1]});
  in.emit({.opcode = Opcode::Store, .type = Type::B32, .space = Space::Shared}, {},
          {barrier.base, state.low, state.high})
      .offset = barrier.offset;
}

// The word has Hopper's layout for just this step. No other wave runs between the steps of one instruction.
void arrive_once(Translation& in, Opcode opcode, ResultList results) {
  const Address barrier = address_in(in, in.next(), false);
  rewrite(in, barrier, as_on_hopper);
  in.emit({opcode}, std::move(results), {barrier.base, word(1)}).offset = barrier.offset;
  rewrite(in, barrier, as_on_ampere);
}

}  // namespace

void arrive_on_ampere(Translation& in) {
  if (!in.take("64")) in.refuse();
  Term& result = in.next();
  const Operand before = in.temporary(Width::Pair);
  arrive_once(in, Opcode::MbarrierArrive, {before});
  const Halves state = as_on_ampere(in, {low(before), high(before)});
  in.write_words(result, {state.low, state.high});
}

void arrive_after_copies_on_ampere(Translation& in) { arrive_once(in, Opcode::CopyArrive, {}); }

// It reads the high word. While the last phase still waits for copies to land, that has the parity from before.
void poll_on_ampere(Translation& in) {
  in.ignore({"U", "32"});
  Term& result = in.next();
  const Address address = address_in(in, in.next(), false);
  const Operand half = in.temporary(Width::Word), has_landed = in.temporary(Width::Predicate);
  in.emit({.opcode = Opcode::Load, .type = Type::B32, .space = Space::Shared}, {half}, {address.base}).offset =
      address.offset;
  const Operand before = in.u32(Opcode::Xor, {half, word(kParityBit)});
  const Operand last_parity = in.u32(Opcode::ShiftRight, {before, word(31)});
  in.emit({Opcode::MbarrierTest}, {has_landed}, {address.base, last_parity}).offset = address.offset - 4;
  in.write(result, in.select(has_landed, half, before));
}

}  // namespace gpusim::isa::sass
