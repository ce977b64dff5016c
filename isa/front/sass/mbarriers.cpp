#include "isa/front/sass/mbarriers.hpp"

#include "isa/front/sass/ampere_mbarriers.hpp"
#include "isa/front/sass/memory.hpp"

namespace gpusim::isa::sass {
namespace {

// What an arrival adds to a count. `Register` is its last operand.
enum class Amount : std::uint8_t { Zero, One, Register, MinusRegister };

struct Arrival {
  Amount count, bytes;
};

Operand value_of(Translation& in, Amount amount, const Operand& given) {
  if (amount == Amount::MinusRegister) return in.u32(Opcode::Sub, {word(0), given});
  return amount == Amount::Register ? given : word(amount == Amount::One ? 1 : 0);
}

// The GPU gives all lanes the state before the first of them. With .TMASK its low word is the lanes that arrived, from
// which the code works out each one's own state. Here each lane has that already, so it gets only its own bit.
void arrive(Translation& in) {
  using enum Amount;
  const Arrival arrival = in.take_one<Arrival>({{"A1T0", {One, Zero}},
                                                {"ART0", {Register, Zero}},
                                                {"A0T1", {Zero, One}},
                                                {"A0TR", {Zero, Register}},
                                                {"A0TX", {Zero, MinusRegister}}})
                              .value_or(Arrival{One, Register});
  in.ignore({"RED"});
  const bool gives_lanes = in.take("TMASK");
  Term& result = in.next();
  const Address barrier = address_in(in, in.next(), false);
  const Operand given = in.source();
  const std::vector<Operand> sources{barrier.base, value_of(in, arrival.count, given),
                                     value_of(in, arrival.bytes, given)};
  const std::vector<Operand> states =
      result.is_zero() ? std::vector<Operand>() : std::vector{in.temporary(Width::Pair)};
  in.emit({.opcode = Opcode::MbarrierArrive, .flags = in.take("OPTOUT") ? Flag::Drop : Flags()}, states, sources)
      .offset = barrier.offset;
  if (states.empty()) return in.write(result, word(0));
  if (!gives_lanes) return in.write(result, states[0]);
  in.write_words(result, {in.u32(Opcode::ShiftLeft, {word(1), in.special(Special::Lane)}), high(states[0])});
}

// The parity is the top bit of the operand, as it is of a state.
void check_phase(Translation& in) {
  Term& result = in.next();
  const Address barrier = address_in(in, in.next(), false);
  const Operand parity = in.u32(Opcode::ShiftRight, {in.source(), word(31)});
  const Operand has_completed = in.temporary(Width::Predicate);
  in.emit({in.take("TRYWAIT") ? Opcode::MbarrierWait : Opcode::MbarrierTest}, {has_completed}, {barrier.base, parity})
      .offset = barrier.offset;
  in.write(result, has_completed);
}

// mbarrier.init: the code has built the word itself.
void initialise(Translation& in) {
  if (!in.take("64") || !in.next().is_zero()) in.refuse();
  const Address barrier = address_in(in, in.next(), false);
  const std::vector<Operand> state = in.read_words(in.next(), 2);
  in.emit({.opcode = Opcode::Store, .type = Type::B32, .space = Space::Shared}, {}, {barrier.base, state[0], state[1]})
      .offset = barrier.offset;
}

// mbarrier.inval: the GPU keeps barriers in a cache of their own, which gpusim does not.
void invalidate(Translation& in) {
  in.ignore({"IV", "IVALL", "WB", "WBALL"});
  if (in.left() > 0) address_in(in, in.next(), false);
  in.cost = CostClass::Wait;
}

void access_barrier(Translation& in) {
  if (in.take("EXCH")) return initialise(in);
  if (in.take("CCTL")) return invalidate(in);
  if (!in.take("TRANS64")) in.refuse();
  in.require_one<bool>({{"ARRIVE", true}, {"PHASECHK", false}}) ? arrive(in) : check_phase(in);
}

// cp.async.mbarrier.arrive. Without .noinc the code has made the barrier expect a byte, which this completes.
void arrive_after_copies(Translation& in) {
  if (!in.take("LDGSTSBAR") || !in.take("64")) in.refuse();
  if (in.constants.sm() < 90) return arrive_after_copies_on_ampere(in);
  const bool completes_byte = in.require_one<bool>({{"TRANSCNT", true}, {"ARVCNT", false}});
  const Address barrier = address_in(in, in.next(), false);
  in.emit({Opcode::CopyArrive}, {}, {barrier.base, word(completes_byte ? 0 : 1), word(completes_byte ? -1 : 0)})
      .offset = barrier.offset;
}

// [R2.64] has the address in R2 and the barrier in R3.
void send(Translation& in, const Operation& operation, int words) {
  const Term& place = in.peek();
  if (place.uniform || place.bits != 0) in.refuse();
  const Operand both = address_in(in, in.next(), true).base;
  std::vector<Operand> sources =
      width_of(operation.type) == Width::Pair ? std::vector{in.source(Width::Pair)} : in.read_words(in.next(), words);
  sources.insert(sources.begin(), {low(both), high(both)});
  in.emit(operation, {}, sources);
}

void store_onto_barrier(Translation& in) {
  send(in, {Opcode::StoreAsync, Type::B32}, in.take_one<int>({{"64", 2}, {"128", 4}}).value_or(1));
}

void reduce_onto_barrier(Translation& in) {
  const Type type = in.take("64") ? Type::U64 : in.take_type().value_or(Type::U32);
  send(in, {.opcode = Opcode::StoreAsync, .type = type, .mode = require_update(in)}, 1);
}

}  // namespace

Rules mbarrier_rules() {
  using enum CostClass;
  return {{"SYNCS", {access_barrier, Shared}},
          {"ARRIVES", {arrive_after_copies, Shared}},
          {"STAS", {store_onto_barrier, Shared}},
          {"REDAS", {reduce_onto_barrier, Shared}}};
}

}  // namespace gpusim::isa::sass
