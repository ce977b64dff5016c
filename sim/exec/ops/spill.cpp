#include "sim/exec/ops/spill.hpp"

#include "sim/exec/addressing.hpp"
#include "sim/exec/stack.hpp"

namespace gpusim::sim {
namespace {

using isa::Space;

template <bool Saves>
Step move_in_frame(const Op& op, Wave& wave, LaneMask lanes) {
  if (lanes == 0) return Step::Plain;
  const std::uint64_t address = wave.frame + static_cast<std::uint32_t>(op.offset);
  reserve_stack(wave, address + op.bytes);
  const std::span<const RowRef> refs = Saves ? op.inputs : op.outputs;
  for_each_half(lanes, [&](int half, std::uint32_t mask) {
    for (std::size_t i = 0; i < refs.size(); ++i) {
      std::uint32_t* memory = stack_row(wave, address + 4 * i, half);
      std::uint32_t* registers = wave.row(refs[i], half);
      write_row(Saves ? memory : registers, Saves ? registers : memory, mask);
    }
  });
  MemoryAccess& access = wave.block->access;
  access.space = Space::Local;
  access.pattern = AddressPattern::Uniform;
  access.bytes = op.bytes;
  access.lanes = op.masking >= Masking::Scalar ? 1 : lanes;
  access.base = address;
  return Step::Memory;
}

template <bool Saves>
Step move_in_shared(const Op& op, Wave& wave, LaneMask lanes) {
  if (lanes == 0) return Step::Plain;
  const std::span<const RowRef> refs = Saves ? op.inputs : op.outputs;
  const std::uint64_t base = static_cast<std::uint32_t>(op.offset) + std::uint64_t{4} * wave.first_thread;
  const std::uint64_t stride = std::uint64_t{4} * wave.block->execution().threads_per_block();
  const int last_lane = kMaxLanes - 1 - std::countl_zero(lanes);
  lane_bytes(op, wave, last_lane, {Space::Shared, base + stride * (refs.size() - 1) + 4 * last_lane}, 4);
  for_each_half(lanes, [&](int half, std::uint32_t mask) {
    for (std::size_t i = 0; i < refs.size(); ++i) {
      // A row may reach past the last thread's word; the block leaves room for that.
      auto* memory =
          reinterpret_cast<std::uint32_t*>(wave.block->shared().data() + base + stride * i) + half * kWarpLanes;
      std::uint32_t* registers = wave.row(refs[i], half);
      write_row(Saves ? memory : registers, Saves ? registers : memory, mask);
    }
  });
  MemoryAccess& access = wave.block->access;
  access.space = Space::Shared;
  access.pattern = AddressPattern::Contiguous;
  access.bytes = 4;
  access.lanes = lanes;
  access.base = base;
  return Step::Memory;
}

template <bool Saves>
Handler handler_for(Space space, HostSimd simd) {
  return space == Space::Shared ? version_for<move_in_shared<Saves>>(simd) : version_for<move_in_frame<Saves>>(simd);
}

}  // namespace

Handler spill_handler(const isa::Instruction& instruction, HostSimd simd) {
  if (instruction.opcode == isa::Opcode::Spill) return handler_for<true>(instruction.space, simd);
  return instruction.opcode == isa::Opcode::Reload ? handler_for<false>(instruction.space, simd) : nullptr;
}

}  // namespace gpusim::sim
