#include "isa/front/amdgcn/moves.hpp"

#include <algorithm>

#include "isa/front/amdgcn/vector_alu.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"

namespace gpusim::isa::amdgcn {
namespace {

constexpr std::uint32_t kIndexesSource = 1, kIndexesResult = 8;

// No array in registers has more than 32, and a constant part of the index may be in the register's number.
struct IndexedRegisters {
  IndexedRegisters(Translation& in, Bank bank, std::uint32_t base, std::uint32_t index_mask) {
    constexpr std::uint32_t kReach = 31;
    const std::uint32_t first = base - std::min(base, kReach);
    const std::uint32_t end = std::min(base + kReach + 1, bank == Bank::Scalar ? kVcc : kVectorRegisters);
    if (base >= end) in.refuse();
    for (std::uint32_t number = first; number < end; ++number) registers.push_back(Operand::physical(bank, number));
    const Operand sum = in.u32(Opcode::Add, {in.read_register(Bank::Scalar, kM0), word(base - first)});
    index = in.scalar_temporary(Width::Word);
    in.emit({Opcode::ReadFirstLane, Type::B32}, {index}, {in.u32(Opcode::And, {sum, word(index_mask)})});
  }

  Operands registers;
  Operand index;
};

void move_indexed(Translation& in, bool indexes_source, bool indexes_result) {
  // Beside an index for the vector registers, M0 holds its mode.
  const std::uint32_t index_mask = in.mode.indexed != 0 ? 0xFF : ~0U;
  const Term &to = in.next(), &from = in.next();
  if (to.kind != TermKind::Register || (indexes_source && from.kind != TermKind::Register)) in.refuse();
  const Operand whole = indexes_source ? Operand() : in.read(from, in.type);
  Operands values;
  for (std::uint32_t part = 0; part < to.count; ++part) {
    if (!indexes_source) {
      values.push_back(part == 0 ? low(whole) : high(whole));
      continue;
    }
    IndexedRegisters array(in, from.bank, from.index + part, index_mask);
    array.registers.insert(array.registers.begin(), array.index);
    values.push_back(in.u32(Opcode::ReadIndexed, array.registers));
  }
  if (!indexes_result) return in.write_words(to, values);
  for (std::uint32_t part = 0; part < to.count; ++part) {
    const IndexedRegisters array(in, to.bank, to.index + part, index_mask);
    in.emit({Opcode::WriteIndexed}, array.registers, {array.index, values[part]});
  }
  in.written_in_place(to);
}

template <bool IndexesSource, bool IndexesResult>
void move_relative(Translation& in) {
  move_indexed(in, IndexesSource, IndexesResult);
}

void set_index(Translation& in) {
  const Operand m0 = Operand::physical(Bank::Scalar, kM0);
  in.write_register(m0, in.u32(Opcode::BitInsert, {in.read_next(Type::U32), m0, word(0), word(8)}));
}

void set_index_mode(Translation& in) {
  const std::optional<std::string> names = in.take_text("gpr_idx");
  in.mode.indexed = names ? 0 : in.number();
  for (const std::string& name : split(names.value_or(""), ',')) {
    if (name == "SRC0" || name == "DST")
      in.mode.indexed |= name == "DST" ? kIndexesResult : kIndexesSource;
    else if (!name.empty())
      in.refuse();
  }
  if ((in.mode.indexed & ~(kIndexesSource | kIndexesResult)) != 0) in.refuse();
}

// Signs may be applied to what is moved, as if it were a float.
Type real_of_width(Type type) { return bits_of(type) == 16 ? Type::F16 : bits_of(type) == 32 ? Type::F32 : type; }

Operand moved(VectorAlu& alu) {
  alu.in.cost = CostClass::Move;
  return alu.source_bits(real_of_width(alu.in.type));
}

void vector_move(Translation& in) {
  if (in.mode.indexed == 0) return translate_lanes(in, moved);
  move_indexed(in, (in.mode.indexed & kIndexesSource) != 0, (in.mode.indexed & kIndexesResult) != 0);
}

void accumulator_move(Translation& in) {
  in.type = Type::B32;
  translate_lanes(in, moved);
}

// op_sel chooses a word of each source.
void move_two_words(Translation& in) {
  VectorAlu alu(in);
  alu.read_element(VectorAlu::Element::Low);
  in.write_words(alu.result(), alu.sources(2));
}

Operand move_by_mask(VectorAlu& alu) {
  Translation& in = alu.in;
  const Operand if_clear = moved(alu), if_set = moved(alu);
  return in.select(in.in_mask(in.read(alu.other_operand(), in.mask_type())), if_set, if_clear);
}

void swap_registers(Translation& in) {
  Term first = in.next(), second = in.next();
  const std::uint32_t first_at = std::exchange(first.is_high, false) ? 16 : 0,
                      second_at = std::exchange(second.is_high, false) ? 16 : 0;
  const Operand a = in.read(first, Type::B32), b = in.read(second, Type::B32);
  const auto replaced = [&](Operand into, std::uint32_t into_at, Operand from, std::uint32_t from_at) {
    if (in.type == Type::B32) return from;
    return in.u32(Opcode::BitInsert,
                  {in.u32(Opcode::ShiftRight, {from, word(from_at)}), into, word(into_at), word(16)});
  };
  const Operand new_a = replaced(a, first_at, b, second_at),
                new_b = replaced(a == b ? new_a : b, second_at, a, first_at);
  if (a != b) in.write(first, new_a);
  in.write(second, new_b);
}

template <Opcode Kind>
void read_one_lane(Translation& in) {
  const Term& to = in.next();
  Operands sources{in.read_next(Type::B32)};
  if (Kind == Opcode::ReadLane) sources.push_back(in.read_next(Type::U32));
  const Operand value = in.scalar_temporary(Width::Word);
  in.emit({Kind, Type::B32}, {value}, sources);
  in.write(to, value);
  in.cost = CostClass::Lane;
}

void write_one_lane(Translation& in) {
  const Term& to = in.next();
  if (to.count != 1 || to.bank == Bank::Scalar) in.refuse();
  in.emit({Opcode::WriteLane, Type::B32}, in.written_in_place(to), {in.read_next(Type::B32), in.read_next(Type::U32)});
  in.cost = CostClass::Lane;
}

// Two scalars hold a nibble for each lane of a row. op_sel says that inactive lanes are read, or else give zero.
template <bool CrossesRows>
void permute_in_rows(Translation& in) {
  const Term& to = in.next();
  const Operand value = in.read_next(Type::B32), low_nibbles = in.read_next(Type::B32);
  Operand from = lane_by_table(in, in.pack(low_nibbles, in.read_next(Type::B32)), 4);
  if (CrossesRows) from = in.u32(Opcode::Xor, {from, word(16)});
  const bool reads_inactive = in.take_bit("op_sel", 0), always_writes = in.take_bit("op_sel", 1) || reads_inactive;
  const auto [other, is_active] =
      in.compute_two({.opcode = Opcode::WavePermute, .mode = reads_inactive ? Mode::Any : Mode::Index}, {value, from});
  in.write(to, always_writes ? other : in.select(is_active, other, in.kept(to)));
}

// With 32 lanes there is no other half, and nothing moves.
void swap_wave_halves(Translation& in) {
  const Term& to = in.next();
  const Operand value = in.read_next(Type::B32);
  if (in.mode.lanes == kWarpLanes) return;
  in.write(to, in.compute({.opcode = Opcode::WavePermute, .mode = Mode::Any},
                          {value, in.u32(Opcode::Xor, {in.special(Special::WaveLane), word(kWarpLanes)})}));
}

void through_crossbar(Translation& in, const Term& to, Mode mode, Operand value, Operand lane) {
  in.write(to, in.compute({.opcode = Opcode::WavePermute, .mode = mode}, {value, lane}));
  in.cost = CostClass::Shuffle;
  in.counters.raised = WaitCounter::Shared;
}

// The lane's number is given in bytes.
template <Mode Kind>
void permute_by_address(Translation& in) {
  const Term& to = in.next();
  const Operand address = in.u32(Opcode::Add, {in.read_next(Type::U32), word(in.take_number("offset").value_or(0))});
  through_crossbar(in, to, Kind, in.read_next(Type::B32), in.u32(Opcode::ShiftRight, {address, word(2)}));
}

constexpr std::uint32_t kQuadSwizzle = 0x8000, kRotatingSwizzle = 0xC000, kFourierSwizzle = 0xE000;

// The offset that the assembler makes of swizzle(KIND,...).
std::uint32_t swizzle_pattern(Translation& in) {
  const std::string text = in.take_text("offset").value_or("0");
  if (!text.starts_with("swizzle(")) return in.take_number("offset").value_or(0);
  const std::vector<std::string> parts = split(text.substr(0, text.size() - 1).substr(text.find('(') + 1), ',');
  const auto number = [&](std::size_t index) {
    const std::optional<WideInt> value = index < parts.size() ? parse_integer(parts[index]) : std::nullopt;
    if (!value || *value < 0 || *value > kWarpLanes) in.refuse();
    return static_cast<std::uint32_t>(*value);
  };
  const auto of_masks = [](std::uint32_t kept, std::uint32_t set, std::uint32_t flipped) {
    return kept | set << 5 | flipped << 10;
  };
  if (parts[0] == "QUAD_PERM") return kQuadSwizzle | number(1) | number(2) << 2 | number(3) << 4 | number(4) << 6;
  if (parts[0] == "SWAP") return of_masks(31, 0, number(1));
  if (parts[0] == "REVERSE") return of_masks(31, 0, number(1) - 1);
  if (parts[0] == "BROADCAST") return of_masks(32 - number(1), number(2), 0);
  if (parts[0] == "ROTATE") return kRotatingSwizzle | number(1) << 10 | number(2) << 5;
  if (parts[0] != "BITMASK_PERM" || parts.size() != 2 || parts[1].size() != 7) in.refuse();
  std::uint32_t pattern = 0;
  for (const char bit : parts[1].substr(1, 5))
    pattern = pattern << 1 | of_masks(bit == 'p' || bit == 'i', bit == '1', bit == 'i');
  return pattern;
}

void swizzle(Translation& in) {
  const Term& to = in.next();
  const Operand value = in.read_next(Type::B32), lane = in.special(Special::WaveLane);
  const std::uint32_t pattern = swizzle_pattern(in), first = pattern & 31, second = pattern >> 5 & 31;
  if (pattern >= kFourierSwizzle) in.refuse();
  Operand from;
  if (pattern >= kRotatingSwizzle) {
    const Operand rotated = in.u32((pattern >> 10 & 1) != 0 ? Opcode::Sub : Opcode::Add, {lane, word(second)});
    from = in.u32(Opcode::Or, {in.u32(Opcode::And, {rotated, word(31 & ~first)}),
                               in.u32(Opcode::And, {lane, word(kWarpLanes | first)})});
  } else if (pattern >= kQuadSwizzle) {
    from = lane_by_table(in, word(pattern), 2);
  } else {
    from = in.u32(Opcode::Xor,
                  {in.u32(Opcode::And, {lane, word(kWarpLanes | (first & ~second))}), word(second ^ pattern >> 10)});
  }
  through_crossbar(in, to, Mode::Index, value, from);
}

}  // namespace

Rules move_rules() {
  return {{"v_mov", vector_move},
          {"v_pk_mov", move_two_words},
          {"v_cndmask", lanewise<move_by_mask>},
          {"v_swap", swap_registers},
          {"v_accvgpr_read", accumulator_move},
          {"v_accvgpr_write", accumulator_move},
          {"v_accvgpr_mov", accumulator_move},
          {"v_movrels", move_relative<true, false>},
          {"v_movreld", move_relative<false, true>},
          {"v_movrelsd", move_relative<true, true>},
          {"s_movrels", move_relative<true, false>},
          {"s_movreld", move_relative<false, true>},
          {"s_set_gpr_idx_on", [](Translation& in) { set_index(in), set_index_mode(in); }},
          {"s_set_gpr_idx_idx", set_index},
          {"s_set_gpr_idx_mode", set_index_mode},
          {"s_set_gpr_idx_off", [](Translation& in) { in.mode.indexed = 0; }},
          {"v_readlane", read_one_lane<Opcode::ReadLane>},
          {"v_readfirstlane", read_one_lane<Opcode::ReadFirstLane>},
          {"v_writelane", write_one_lane},
          {"v_permlane16", permute_in_rows<false>},
          {"v_permlanex16", permute_in_rows<true>},
          {"v_permlane64", swap_wave_halves},
          {"ds_bpermute", permute_by_address<Mode::Index>},
          {"ds_permute", permute_by_address<Mode::Push>},
          {"ds_swizzle", swizzle}};
}

}  // namespace gpusim::isa::amdgcn
