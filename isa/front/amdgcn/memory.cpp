#include "isa/front/amdgcn/memory.hpp"

#include <bit>

#include "isa/front/amdgcn/access.hpp"

namespace gpusim::isa::amdgcn {
namespace {

enum class Segment : std::uint8_t { Global, Flat, Scratch, Buffer };

Operand widened_offset(Translation& in, Operand base, Operand offset) {
  if (offset == word(0)) return base;
  return in.compute({Opcode::MadWide, Type::U32}, {offset, word(1), base});
}

Operand sum_of(Translation& in, Operand a, Operand b) {
  if (a.is_immediate() && b.is_immediate()) return word(a.bits + b.bits);
  return a == word(0) ? b : b == word(0) ? a : in.u32(Opcode::Add, {a, b});
}

Operand offset_or_zero(Translation& in, const Term& term) {
  return term.kind == TermKind::Off ? word(0) : in.read(term, Type::U32);
}

Operand base_of(Translation& in, const Operands& descriptor) {
  return in.pack(descriptor[0], in.u32(Opcode::And, {descriptor[1], word(0xFFFF)}));
}

// A descriptor holds a base of 48 bits, a stride of 14, and the count of bytes or of strides. As LLVM documents it,
// the scalar offset is not held against that count. In scratch it is the whole wave's, so a lane's is smaller.
Place buffer_place(Translation& in, const Term& per_lane, std::int32_t offset) {
  const Term& resource = in.next();
  const Operands descriptor = in.read_words(resource, 4);
  const Operand of_wave = in.read_next(Type::U32);
  const bool has_index = in.take("idxen"), has_offset = in.take("offen");
  const Operands parts =
      has_index || has_offset ? in.read_words(per_lane, has_index && has_offset ? 2 : 1) : Operands();
  const Operand of_lane = has_offset ? parts.back() : word(0);
  if (resource.index == in.mode.scratch_descriptor && !has_index) {
    const int shift = std::countr_zero(static_cast<unsigned>(in.mode.lanes));
    return {Space::Local,
            sum_of(in, of_lane,
                   of_wave.is_immediate() ? word(of_wave.bits >> shift)
                                          : in.u32(Opcode::ShiftRight, {of_wave, word(shift)})),
            offset};
  }
  const Operand position = sum_of(in, of_lane, word(offset));
  Operand address = widened_offset(in, widened_offset(in, base_of(in, descriptor), of_wave), position);
  if (!has_index)
    return {.address = address,
            .room = in.compute({.opcode = Opcode::Sub, .type = Type::U32, .flags = Flag::Saturate},
                               {descriptor[2], position})};
  address = in.compute({Opcode::MadWide, Type::U32},
                       {parts[0], in.u32(Opcode::BitExtract, {descriptor[1], word(16), word(14)}), address});
  return {.address = address,
          .room = in.select(in.compare(Mode::Lt, Type::U32, parts[0], descriptor[2]), word(~0U), word(0))};
}

// Takes the operands that follow the data.
Place place_in(Translation& in, Segment segment, const Term& per_lane) {
  const auto offset = static_cast<std::int32_t>(in.take_number("offset").value_or(0));
  if (segment == Segment::Buffer) return buffer_place(in, per_lane, offset);
  if (segment == Segment::Flat) return {Space::Generic, in.read(per_lane, Type::U64), offset};
  const Term& of_wave = in.next();
  if (segment == Segment::Scratch)
    return {Space::Local, sum_of(in, offset_or_zero(in, per_lane), offset_or_zero(in, of_wave)), offset};
  if (of_wave.kind == TermKind::Off) return {Space::Global, in.read(per_lane, Type::U64), offset};
  return {Space::Global, widened_offset(in, in.read(of_wave, Type::U64), in.read(per_lane, Type::U32)), offset};
}

struct CachePolicy {
  bool returns = false;  // of an atomic
  Flags flags;
};

// glc without slc, and sc1, make an access coherent across the GPU.
CachePolicy take_policy(Translation& in) {
  const bool is_global = in.take("glc"), is_streamed = in.take("slc"), of_block = in.take("sc0"),
             of_device = in.take("sc1");
  for (const char* hint : {"dlc", "scc", "nt"}) in.take(hint);
  const bool is_coherent = of_device || (is_global && !is_streamed);
  return {is_global || of_block, is_coherent ? Flag::Volatile : is_global ? Flag::BypassL1 : Flags()};
}

Place place_with_policy(Translation& in, Segment segment, const Term& per_lane) {
  Place place = place_in(in, segment, per_lane);
  place.flags = take_policy(in).flags;
  return place;
}

// Each lane's word goes to M0, plus the offset, plus four times the lane.
void load_to_shared(Translation& in, Segment segment) {
  const Transfer transfer = take_transfer(in);
  const Place place = place_with_policy(in, segment, in.next());
  if (transfer.type != Type::B32 || transfer.count != 1 || place.space != Space::Global) in.refuse();
  const Operand to = lane_word_at_m0(in);
  const Operand from = in.compute({Opcode::Add, Type::U64}, {place.address, constant_of(Type::U64, place.offset)});
  const Operand bytes =
      place.room ? in.select(in.compare(Mode::Ge, Type::U32, *place.room, word(4)), word(4), word(0)) : word(4);
  in.emit({Opcode::CopyAsync}, {}, {to, from, word(4), bytes}).offset =
      static_cast<std::int32_t>(in.take_number("offset").value_or(0));
  in.cost = CostClass::Global;
  in.counters.raised = WaitCounter::Memory;
}

template <Segment Kind>
void vector_load(Translation& in) {
  if (in.take_suffix("lds") || in.take("lds")) return load_to_shared(in, Kind);
  const Transfer transfer = take_transfer(in);
  const Term& to = in.next();
  Place place = place_with_policy(in, Kind, in.next());
  // The kernel's arguments have addresses too.
  if (place.space == Space::Global && Kind == Segment::Global) place.space = Space::Generic;
  load_into(in, to, place, transfer);
}

// The data and the lane's address, which a buffer instruction gives in that order and the others in reverse.
std::pair<Term, Term> data_and_address(Translation& in, Segment segment) {
  const Term &first = in.next(), &second = in.next();
  return segment == Segment::Buffer ? std::pair(first, second) : std::pair(second, first);
}

template <Segment Kind>
void vector_store(Translation& in) {
  const Transfer transfer = take_transfer(in);
  const auto [data, per_lane] = data_and_address(in, Kind);
  store_from(in, data, place_with_policy(in, Kind, per_lane), transfer);
}

// The data of a compare-and-swap are the new value and then the expected one. A buffer's old value replaces its data.
template <Segment Kind>
void vector_atomic(Translation& in) {
  const Update update = take_update(in, in.next_suffix());
  std::optional<Term> to;
  if (take_policy(in).returns) to = Kind == Segment::Buffer ? in.peek() : in.next();
  auto [data, per_lane] = data_and_address(in, Kind);
  const std::uint32_t words = bits_of(update.type) / 32;
  if (data.count != (update.mode == Mode::CompareSwap ? 2 * words : words)) in.refuse();
  data.count = words;
  if (to && Kind == Segment::Buffer) to = data;
  Operands values{in.read(data, update.type)};
  data.index += words;
  if (update.mode == Mode::CompareSwap) values.insert(values.begin(), in.read(data, update.type));
  emit_update(in, to, place_in(in, Kind, per_lane), update, values);
}

void scalar_load_from(Translation& in, const Term& to, Operand base) {
  const Transfer transfer = take_transfer(in);
  Place place{Space::Generic, base, static_cast<std::int32_t>(in.take_number("offset").value_or(0)),
              take_policy(in).flags};
  if (in.peek().kind == TermKind::Integer) {
    place.offset += static_cast<std::int32_t>(in.number()) % (1 << 24);
  } else if (const Operand offset = in.read_next(Type::U32); !offset.is_immediate()) {
    place.address = widened_offset(in, base, offset);
  }
  load_into(in, to, place, transfer);
  in.cost = CostClass::ScalarLoad;
  in.counters.raised = WaitCounter::Shared;
}

void scalar_load(Translation& in) {
  const Term& to = in.next();
  scalar_load_from(in, to, in.read_next(Type::U64));
}

void scalar_buffer_load(Translation& in) {
  const Term& to = in.next();
  scalar_load_from(in, to, base_of(in, in.read_words(in.next(), 4)));
}

// The model's caches hold no stale data, so only the order is left of these.
template <bool AcrossBlocks>
void keep_coherent(Translation& in) {
  const bool of_device = in.take("sc1"), of_block = in.take("sc0") && !of_device;
  in.take_suffix("vol");
  in.emit({AcrossBlocks && !of_block ? Opcode::Fence : Opcode::Order}, {}, {});
  in.cost = CostClass::Wait;
}

}  // namespace

Rules memory_rules() {
  return {{"global_load", vector_load<Segment::Global>},
          {"global_store", vector_store<Segment::Global>},
          {"global_atomic", vector_atomic<Segment::Global>},
          {"flat_load", vector_load<Segment::Flat>},
          {"flat_store", vector_store<Segment::Flat>},
          {"flat_atomic", vector_atomic<Segment::Flat>},
          {"scratch_load", vector_load<Segment::Scratch>},
          {"scratch_store", vector_store<Segment::Scratch>},
          {"buffer_load", vector_load<Segment::Buffer>},
          {"buffer_store", vector_store<Segment::Buffer>},
          {"buffer_atomic", vector_atomic<Segment::Buffer>},
          {"s_load", scalar_load},
          {"s_buffer_load", scalar_buffer_load},
          {"buffer_inv", keep_coherent<true>},
          {"buffer_invl2", keep_coherent<true>},
          {"buffer_wbl2", keep_coherent<true>},
          {"buffer_wbinvl1", keep_coherent<true>},
          {"buffer_gl1_inv", keep_coherent<true>},
          {"buffer_gl0_inv", keep_coherent<false>},
          {"s_gl1_inv", keep_coherent<false>},
          {"s_dcache_inv", keep_coherent<false>},
          {"s_dcache_wb", keep_coherent<false>},
          {"s_icache_inv", keep_coherent<false>}};
}

}  // namespace gpusim::isa::amdgcn
