#include "isa/front/amdgcn/access.hpp"

#include <algorithm>

namespace gpusim::isa::amdgcn {
namespace {

constexpr std::uint32_t kWordBytes = 4;

void set_timing(Translation& in, const Place& place, bool gives_result) {
  const bool is_shared = place.space == Space::Shared;
  in.cost = is_shared ? CostClass::Shared : CostClass::Global;
  // RDNA counts its stores apart.
  in.counters.raised = is_shared                          ? WaitCounter::Shared
                       : gives_result || !in.mode.is_rdna ? WaitCounter::Memory
                                                          : WaitCounter::None;
}

Operand has_room(Translation& in, const Place& place, std::uint32_t bytes) {
  return place.room ? in.compare(Mode::Ge, Type::U32, *place.room, word(bytes)) : Operand();
}

// Where only some words of an access fit, each of those is moved alone. The whole access comes last, to be timed.
void emit_transfer(Translation& in, Opcode opcode, const Place& place, Type type, const Operands& data) {
  Operation operation{.opcode = opcode, .type = type, .space = place.space, .flags = place.flags};
  operation.flags.set(Flag::Unaligned);
  const auto emit = [&](Operands moved, std::uint32_t from_byte, Operand guard) {
    Operands sources{place.address};
    if (opcode == Opcode::Store) std::ranges::copy(std::exchange(moved, {}), std::back_inserter(sources));
    Instruction& step = in.emit(operation, moved, sources);
    step.offset = place.offset + static_cast<std::int32_t>(from_byte);
    step.guard = guard;
  };
  const Operand fits = has_room(in, place, data.size() * bytes_of(type));
  for (std::uint32_t index = 0; place.room && index + 1 < data.size(); ++index) {
    const Operand guard = in.compute({.opcode = Opcode::Compare, .type = Type::U32, .mode = Mode::Ge},
                                     {*place.room, word((index + 1) * kWordBytes), inverted(fits)});
    emit({data[index]}, index * kWordBytes, guard);
  }
  emit(data, 0, fits);
  set_timing(in, place, opcode == Opcode::Load);
}

Operand zero_unless_written(Translation& in, const Place& place, Type type) {
  return place.room ? in.compute({Opcode::Mov, type}, {constant_of(type, 0)}) : in.temporary(width_of(type));
}

}  // namespace

Transfer take_transfer(Translation& in) {
  using enum Type;
  Transfer transfer = in.take_one<Transfer>({{"byte", {U8}},
                                             {"ubyte", {U8}},
                                             {"sbyte", {I8}},
                                             {"short", {U16}},
                                             {"ushort", {U16}},
                                             {"sshort", {I16}},
                                             {"dword", {}},
                                             {"dwordx2", {B32, 2}},
                                             {"dwordx3", {B32, 3}},
                                             {"dwordx4", {B32, 4}},
                                             {"dwordx8", {B32, 8}},
                                             {"dwordx16", {B32, 16}},
                                             {"b96", {B32, 3}},
                                             {"b128", {B32, 4}},
                                             {"b256", {B32, 8}},
                                             {"b512", {B32, 16}}})
                          .value_or(in.type == B64 ? Transfer{B32, 2} : Transfer{in.type});
  if (!is_integer(transfer.type) || bits_of(transfer.type) > 32) in.refuse();
  if (in.take_suffix("d16")) transfer.high_half = in.take_suffix("hi");
  return transfer;
}

Operand lane_word_at_m0(Translation& in) {
  return in.u32(Opcode::Mad, {in.special(Special::WaveLane), word(kWordBytes),
                              in.u32(Opcode::And, {in.read_register(Bank::Scalar, kM0), word(0xFFFF)})});
}

Operands emit_load(Translation& in, const Place& place, const Transfer& transfer) {
  Operands values;
  while (values.size() < transfer.count) values.push_back(zero_unless_written(in, place, Type::B32));
  emit_transfer(in, Opcode::Load, place, transfer.type, values);
  return values;
}

void load_into(Translation& in, const Term& to, const Place& place, const Transfer& transfer) {
  const Operands values = emit_load(in, place, transfer);
  if (!transfer.high_half) return in.write_words(to, values);
  in.write(to, in.u32(Opcode::BitInsert, {values[0], in.kept(to), word(*transfer.high_half ? 16 : 0), word(16)}));
}

void store_from(Translation& in, const Term& from, const Place& place, const Transfer& transfer) {
  Term whole = from;
  const bool is_high = std::exchange(whole.is_high, false) || transfer.high_half.value_or(false);
  Operands values = in.read_words(whole, transfer.count);
  if (is_high) values[0] = in.u32(Opcode::ShiftRight, {values[0], word(16)});
  emit_transfer(in, Opcode::Store, place, transfer.type, values);
}

Update take_update(Translation& in, std::string_view name) {
  using enum Mode;
  static const std::map<std::string_view, Mode> kModes{{"add", Add},
                                                       {"sub", Add},
                                                       {"min", Min},
                                                       {"smin", Min},
                                                       {"umin", Min},
                                                       {"max", Max},
                                                       {"smax", Max},
                                                       {"umax", Max},
                                                       {"and", And},
                                                       {"or", Or},
                                                       {"xor", Xor},
                                                       {"inc", Inc},
                                                       {"dec", Dec},
                                                       {"swap", Exchange},
                                                       {"wrxchg", Exchange},
                                                       {"storexchg", Exchange},
                                                       {"cmpswap", CompareSwap},
                                                       {"cmpst", CompareSwap},
                                                       {"cmpstore", CompareSwap}};
  if (name == "pk" && in.take_suffix("add")) return {Add, in.type == Type::BF16 ? Type::BF16x2 : Type::F16x2};
  const auto found = kModes.find(name);
  if (found == kModes.end() || (found->second == CompareSwap && is_float(in.type))) in.refuse();
  const Type unnamed = with_sign(in.take_suffix("x2") ? Type::U64 : Type::U32, name == "smin" || name == "smax");
  return {found->second, in.type == Type::None ? unnamed : in.type, name == "sub"};
}

void emit_update(Translation& in, const std::optional<Term>& to, const Place& place, const Update& update,
                 Operands values) {
  if (update.negates) values[0] = in.compute({Opcode::Neg, update.type}, {values[0]});
  values.insert(values.begin(), place.address);
  const Operands old =
      to ? Operands{zero_unless_written(in, place, width_of(update.type) == Width::Pair ? Type::B64 : Type::B32)}
         : Operands();
  const Operand fits = has_room(in, place, bytes_of(update.type));
  Instruction& step =
      in.emit({.opcode = Opcode::Atomic, .type = update.type, .mode = update.mode, .space = place.space}, old, values);
  step.offset = place.offset;
  step.guard = fits;
  if (to) in.write(*to, old[0]);
  set_timing(in, place, to.has_value());
}

}  // namespace gpusim::isa::amdgcn
