#include "isa/front/sass/bulk_copies.hpp"

#include <fmt/format.h>

#include "isa/front/sass/memory.hpp"
#include "isa/ir/tensor_map.hpp"

namespace gpusim::isa::sass {
namespace {

// One operand has a size or im2col's offsets in its low half, and the mask of a multicast in its high half.
constexpr std::uint32_t kHalfBits = 16;

Operand field_of(Translation& in, const Operand& packed, std::uint32_t first, std::uint32_t bits) {
  const Operand shifted = first == 0 ? packed : in.u32(Opcode::ShiftRight, {packed, word(first)});
  return in.u32(Opcode::And, {shifted, word((1U << bits) - 1)});
}

Operand bytes_in(Translation& in, const Operand& packed) {
  constexpr std::uint32_t kUnitShift = 4;
  return in.u32(Opcode::ShiftLeft, {field_of(in, packed, 0, kHalfBits), word(kUnitShift)});
}

Operand take_multicast(Translation& in, const Operand& packed) {
  return in.take("MULTICAST") ? in.u32(Opcode::ShiftRight, {packed, word(kHalfBits)}) : word(0);
}

// Here [UR4] stands for the uniform registers from UR4 on.
Term& next_registers(Translation& in) {
  Term* term = in.next_if(TermKind::Address);
  if (term == nullptr) in.refuse();
  return *term;
}

// A uniform instruction starts one copy, however many lanes are active. A last operand only sets cache policies.
void start(Translation& in, Operation operation, SourceList sources) {
  if (const Term* policy = in.next_if(TermKind::Descriptor)) in.read_uniform(*policy, 0, Width::Pair);
  operation.flags.set(Flag::Once);
  in.emit(operation, {}, std::move(sources));
}

// UBLKCP.S.G [to, barrier], [from], size. The modifiers name the two spaces in that order.
template <bool Reduces>
void copy_bulk(Translation& in) {
  const bool is_to_global = in.next_modifier() == "G";
  if (!in.take(is_to_global ? "G" : "S")) in.refuse();
  const bool is_from_global = !is_to_global && !Reduces && in.take("G");
  if (!is_from_global && !in.take("S")) in.refuse();
  Operation operation{is_to_global ? Opcode::BulkStore : is_from_global ? Opcode::BulkLoad : Opcode::BulkSend};
  if (Reduces) {
    operation.mode = require_update(in);
    operation.type = in.take_type().value_or(Type::U32);
    in.ignore({"RN"});
  }
  const Term &target = next_registers(in), &source = next_registers(in);
  const Operand to = in.read_uniform(target, 0, is_to_global ? Width::Pair : Width::Word);
  const Operand from = in.read_uniform(source, 0, is_from_global ? Width::Pair : Width::Word);
  const Operand packed = in.source();
  std::vector<Operand> sources{is_from_global ? to : from, is_from_global ? from : to, bytes_in(in, packed)};
  if (!is_to_global) sources.push_back(in.read_uniform(target, 1));
  if (is_from_global) sources.push_back(take_multicast(in, packed));
  start(in, operation, sources);
}

void prefetch_bulk(Translation& in) {
  in.ignore({"L2"});
  const Operand from = in.read_uniform(next_registers(in), 0, Width::Pair);
  start(in, {Opcode::BulkPrefetch}, {from, bytes_in(in, in.source())});
}

std::uint32_t take_rank(Translation& in) {
  for (std::uint32_t rank = 1; rank <= kMostTensorAxes; ++rank) {
    if (in.take(fmt::format("{}D", rank))) return rank;
  }
  in.refuse();
}

// UTMALDG.2D [to, barrier, coordinates], [map]. A store has no barrier, and a prefetch only the coordinates.
void copy_tensor(Translation& in, Operation operation) {
  constexpr std::uint32_t kAxesWithoutOffset = 2;
  const bool is_load = operation.opcode == Opcode::TensorLoad, is_store = operation.opcode == Opcode::TensorStore;
  const std::uint32_t rank = take_rank(in);
  const bool is_im2col = rank > kAxesWithoutOffset && in.take("IM2COL");
  if (is_im2col) operation.flags.set(Flag::Im2col);
  const Term& box = next_registers(in);
  std::vector<Operand> sources{in.read_uniform(next_registers(in), 0, Width::Pair)};
  Term* extra = in.next_if(TermKind::Uniform);
  const Operand packed = extra != nullptr ? in.read(*extra) : word(0);
  std::uint32_t next = 0;
  if (is_load || is_store) sources.insert(sources.begin(), in.read_uniform(box, next++));
  if (is_load) sources.insert(sources.end(), {in.read_uniform(box, next++), take_multicast(in, packed)});
  for (std::uint32_t axis = 0; axis < rank; ++axis) sources.push_back(in.read_uniform(box, next++));
  const std::uint32_t offsets = is_im2col && !is_store ? rank - kAxesWithoutOffset : 0;
  for (std::uint32_t index = 0; index < offsets; ++index)
    sources.push_back(field_of(in, packed, index * (kHalfBits / offsets), kHalfBits / offsets));
  start(in, operation, sources);
}

void load_tensor(Translation& in) { copy_tensor(in, {Opcode::TensorLoad}); }
void store_tensor(Translation& in) { copy_tensor(in, {Opcode::TensorStore}); }
void reduce_tensor(Translation& in) { copy_tensor(in, {.opcode = Opcode::TensorStore, .mode = require_update(in)}); }

void prefetch_tensor(Translation& in) {
  in.ignore({"L2"});
  copy_tensor(in, {Opcode::TensorPrefetch});
}

// gpusim reads a tensor map anew for each copy, so it has no cache of them to fill or to invalidate.
void control_map_cache(Translation& in) {
  in.ignore({"PF", "IV", "IVALL"});
  if (in.left() > 0) in.read_uniform(next_registers(in), 0, Width::Pair);
}

void close_group(Translation& in) { in.emit({Opcode::BulkCommit}, {}, {}); }

void fence_proxy(Translation& in) {
  if (!in.take("VIEW") || !in.take("ASYNC")) in.refuse();
  in.ignore({"S", "G"});
  in.emit({Opcode::ProxyFence}, {}, {});
}

}  // namespace

Rules bulk_copy_rules() {
  using enum CostClass;
  return {{"UBLKCP", {copy_bulk<false>, Wait}},  {"UBLKRED", {copy_bulk<true>, Wait}},
          {"UBLKPF", {prefetch_bulk, Wait}},     {"UTMALDG", {load_tensor, Wait}},
          {"UTMASTG", {store_tensor, Wait}},     {"UTMAREDG", {reduce_tensor, Wait}},
          {"UTMAPF", {prefetch_tensor, Wait}},   {"UTMACCTL", {control_map_cache, Wait}},
          {"UTMACMDFLUSH", {close_group, Wait}}, {"FENCE", {fence_proxy, Wait}}};
}

}  // namespace gpusim::isa::sass
