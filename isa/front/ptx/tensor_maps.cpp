#include "isa/front/ptx/tensor_maps.hpp"

#include <fmt/format.h>

#include "isa/front/ptx/access.hpp"
#include "isa/front/ptx/special_registers.hpp"
#include "isa/ir/tensor_map.hpp"

namespace gpusim::isa::ptx {
namespace {

namespace field = tensor_map;

// The numbers of tensormap.replace. A map holds the two tf32 types as the two f32 ones, with a bit that rounds.
constexpr std::uint64_t kTf32 = field::kElements.size(), kLastElement = 12, kLastSwizzle = 3, kLastInterleave = 2;

class MapEditor {
 public:
  MapEditor(Lowering& in, Address map) : in_(in), map_(map) {}

  void replace(std::string_view name) {
    if (name == "global_address") return set_pair(field::kAddressLow, field::kAddressHigh, in_.source(1, Type::B64));
    if (name == "rank") return set(field::kLastAxis, in_.source(1, Type::B32));
    if (name == "elemtype") return set_element();
    if (name == "interleave_layout") return set(field::kInterleave, word(at_most(kLastInterleave)));
    if (name == "fill_mode") return set(field::kFillsWithNan, word(at_most(1)));
    if (name == "swizzle_mode") {
      if (in_.immediate(1) == kLastSwizzle + 1) throw Unsupported(needs_blackwell("a swizzle of 96 bytes"));
      return set(field::kSwizzle, word(at_most(kLastSwizzle)));
    }
    const int axis = static_cast<int>(at_most(kMostTensorAxes - 1));
    if (name == "global_stride") return set_stride(axis + 1);
    const TensorMapField at = name == "box_dim"      ? field::box(axis)
                              : name == "global_dim" ? field::size(axis)
                                                     : field::element_stride(axis);
    set(at, in_.u32(Opcode::Sub, {in_.source(2, Type::B32), word(1)}));
  }

 private:
  // The constant that follows the address.
  std::uint64_t at_most(std::uint64_t most) {
    if (in_.immediate(1) > most) in_.refuse(in_.term(1), fmt::format("expected 0 to {}", most));
    return in_.immediate(1);
  }

  void set(TensorMapField at, Operand value) {
    const std::int32_t offset = map_.offset + 4 * at.word;
    if (at.bits.bits < 32) {
      const Operand old =
          in_.compute({.opcode = Opcode::Load, .type = Type::U32, .space = map_.space}, {map_.base}, offset);
      value = in_.u32(Opcode::BitInsert, {value, old, word(at.bits.first), word(at.bits.bits)});
    }
    in_.emit({.opcode = Opcode::Store, .type = Type::U32, .space = map_.space}, {}, {map_.base, value}, offset);
  }

  void set_pair(TensorMapField low, TensorMapField high, Operand value) {
    const std::pair<Operand, Operand> halves = in_.unpack(value);
    set(low, halves.first);
    set(high, halves.second);
  }

  void set_stride(int axis) {
    const Operand bytes = in_.source(2, Type::B64);
    // ptxas takes a fifth stride, which no map has.
    if (axis == kMostTensorAxes) return;
    set_pair(field::stride_low(axis), field::stride_high(axis),
             in_.compute(Opcode::ShiftRight, Type::U64, {bytes, word(field::kStrideShift)}));
  }

  // As on an H100, no other type clears the bit that rounds.
  void set_element() {
    const std::uint64_t element = in_.immediate(1);
    if (element > kLastElement) throw Unsupported(needs_blackwell("elements of 4 or 6 bits"));
    set(field::kElement, word(element < kTf32 ? element : element - kTf32 + field::kF32Element));
    if (element >= kTf32) set(field::kRoundsToTf32, word(1));
  }

  Lowering& in_;
  Address map_;
};

void lower_replace(Lowering& in) {
  in.require_any({"tile"});
  in.require_any({"b1024"});
  const std::string_view name =
      in.require_any({"global_address", "rank", "box_dim", "global_dim", "global_stride", "element_stride", "elemtype",
                      "interleave_layout", "swizzle_mode", "fill_mode"});
  in.require_any({name == "global_address" || name == "global_stride" ? "b64" : "b32"});
  MapEditor(in, address_of(in, in.term(0), take_space(in))).replace(name);
}

// The whole warp executes it, and each lane copies a word.
void lower_publish(Lowering& in) {
  in.require_any({"tensormap::generic"});
  in.take("sync");
  in.take("aligned");
  take_ordering(in);
  const Address to = address_of(in, in.term(0), take_space(in));
  const Address from = shared_address_of(in, in.term(1), take_space(in));
  if (in.immediate(2) != kTensorMapBytes) in.refuse(in.term(2), "expected 128, the size of a tensor map");
  const Operand place = in.u32(Opcode::ShiftLeft, {special_register(in, "%laneid"), word(2)});
  const Operand bits = in.compute({.opcode = Opcode::Load, .type = Type::U32, .space = Space::Shared},
                                  {in.u32(Opcode::Add, {from.base, place})}, from.offset);
  in.emit({.opcode = Opcode::Store, .type = Type::U32, .space = to.space}, {},
          {in.compute(Opcode::Add, Type::U64, {to.base, in.convert(Type::U64, Type::U32, place)}), bits}, to.offset);
  in.emit({Opcode::ProxyFence}, {}, {});
}

void lower_tensormap(Lowering& in) {
  in.needs(Fact::CopyEngine);
  in.require_any({"replace", "cp_fenceproxy"}) == "replace" ? lower_replace(in) : lower_publish(in);
}

}  // namespace

Rules tensor_map_rules() { return {{"tensormap", lower_tensormap}}; }

}  // namespace gpusim::isa::ptx
