#include "isa/front/amdgcn/entry.hpp"

#include <array>

#include "isa/ir/address_space.hpp"
#include "isa/ir/hsa_buffers.hpp"
#include "isa/support/rounding.hpp"

namespace gpusim::isa::amdgcn {
namespace {

using Quantity = LaunchField::Quantity;

constexpr std::uint32_t kPacketBytes = 64;

// A scalar load may read on to the end of a line.
std::uint32_t packet_offset(const KernelMetadata& kernel) {
  return round_up(kernel.argument_bytes, kPacketBytes) + kPacketBytes;
}

// Those that it leaves out are zero.
std::optional<LaunchField> hidden_field(const KernelArgument& argument, bool calls_host) {
  const auto field = [&](Quantity quantity, int axis = 0, std::uint64_t constant = 0) {
    return LaunchField{argument.offset, argument.bytes, quantity, axis, constant};
  };
  for (int axis = 0; axis < 3; ++axis) {
    if (argument.kind == std::string("hidden_block_count_") + "xyz"[axis]) return field(Quantity::GridBlocks, axis);
    if (argument.kind == std::string("hidden_group_size_") + "xyz"[axis]) return field(Quantity::BlockThreads, axis);
  }
  if (argument.kind == "hidden_grid_dims") return field(Quantity::Axes);
  if (argument.kind == "hidden_dynamic_lds_size") return field(Quantity::DynamicSharedBytes);
  if (argument.kind == "hidden_shared_base") return field(Quantity::None, 0, window_base(Space::Shared) >> 32);
  if (argument.kind == "hidden_private_base") return field(Quantity::None, 0, window_base(Space::Local) >> 32);
  if (argument.kind == "hidden_hostcall_buffer") return field(Quantity::None, 0, kHostcallBuffer);
  if (argument.kind == "hidden_multigrid_sync_arg") return field(Quantity::None, 0, kGridSyncBuffer);
  if (argument.kind == "hidden_heap_v1" && calls_host) return field(Quantity::HeapTables);
  return std::nullopt;
}

// Each that the descriptor enables takes the next scalar registers.
class ScalarFiller {
 public:
  ScalarFiller(Translation& in, const Descriptor& descriptor) : in_(in), descriptor_(descriptor) {}

  void add(Operand value) {
    if (next == kVcc) in_.refuse();
    in_.write_register(Operand::physical(Bank::Scalar, next++), value);
  }
  void add_if(std::string_view field, const Operands& values, std::uint32_t by_default = 0) {
    if (descriptor_.count(field, by_default) != 0)
      std::ranges::for_each(values, [&](const Operand& value) { add(value); });
  }

  std::uint32_t next = 0;

 private:
  Translation& in_;
  const Descriptor& descriptor_;
};

Operands address_among_arguments(std::uint32_t offset) { return {word(offset), word(window_base(Space::Param) >> 32)}; }

Operand axis_of(Special first, int axis) { return Operand::of(static_cast<Special>(static_cast<int>(first) + axis)); }

// From gfx90a on, v0 holds all three, with ten bits each.
void set_thread_indices(Translation& in, const Descriptor& descriptor) {
  const bool is_packed = in.assembly.processor != "gfx908";
  Operand packed;
  for (int axis = 0; axis < 3 && std::cmp_less_equal(axis, descriptor.count("system_vgpr_workitem_id")); ++axis) {
    const Operand index = in.u32(Opcode::Mov, {axis_of(Special::ThreadX, axis)});
    packed = axis == 0 ? index : in.u32(Opcode::Mad, {index, word(1U << 10 * axis), packed});
    if (!is_packed) in.write_register(Operand::physical(Bank::Vector, axis), index);
  }
  if (is_packed) in.write_register(Operand::physical(Bank::Vector, 0), packed);
}

}  // namespace

bool KernelMetadata::has_argument(std::string_view kind) const {
  return std::ranges::count(arguments, kind, &KernelArgument::kind) != 0;
}

ImportedLayout layout_of(const KernelMetadata& kernel, RuntimeNeeds needs) {
  const std::uint32_t packet = packet_offset(kernel);
  ImportedLayout layout{.stack_top = kernel.stack_bytes,
                        .stack_grows_up = kernel.has_dynamic_stack,
                        .parameter_bytes = packet + kPacketBytes,
                        .calls_host = needs.calls_host,
                        .syncs_grid = needs.has_gws_barrier || kernel.has_argument("hidden_multigrid_sync_arg")};
  for (const KernelArgument& argument : kernel.arguments) {
    if (const std::optional<LaunchField> field = hidden_field(argument, needs.calls_host))
      layout.fields.push_back(*field);
  }
  // hsa_kernel_dispatch_packet_t.
  layout.fields.insert(layout.fields.end(), {{packet + 2, 2, Quantity::Axes},
                                             {packet + 24, 4, Quantity::None, 0, kernel.stack_bytes},
                                             {packet + 28, 4, Quantity::DynamicSharedBytes, 0, kernel.shared_bytes},
                                             {packet + 40, 8, Quantity::None, 0, window_base(Space::Param)}});
  for (int axis = 0; axis < 3; ++axis) {
    layout.fields.push_back({packet + 4 + 2 * axis, 2, Quantity::BlockThreads, axis});
    layout.fields.push_back({packet + 12 + 4 * axis, 4, Quantity::GridThreads, axis});
  }
  return layout;
}

WaveMode initial_mode(const Assembly& assembly, const KernelMetadata& kernel) {
  const Descriptor& descriptor = assembly.kernels.at(kernel.name);
  return {.lanes = static_cast<int>(kernel.lanes),
          .is_rdna = assembly.processor.starts_with("gfx11"),
          .float_bits = descriptor.count("float_round_mode_32") | descriptor.count("float_round_mode_16_64") << 2 |
                        descriptor.count("float_denorm_mode_32") << 4 |
                        descriptor.count("float_denorm_mode_16_64", 3) << 6 |
                        descriptor.count("fp16_overflow") << kClampOverflowBit};
}

void set_entry_state(Translation& in, const KernelMetadata& kernel) {
  const Descriptor& descriptor = in.assembly.kernels.at(kernel.name);
  const Operands zeros{word(0), word(0)};
  ScalarFiller scalars(in, descriptor);
  // Scratch is found by its register, so any other use of this descriptor is a fault at a null pointer.
  scalars.add_if("user_sgpr_private_segment_buffer", {word(0), word(0), word(~0U), word(0)});
  scalars.add_if("user_sgpr_dispatch_ptr", address_among_arguments(packet_offset(kernel)));
  scalars.add_if("user_sgpr_queue_ptr", zeros);
  scalars.add_if("user_sgpr_kernarg_segment_ptr", address_among_arguments(0));
  scalars.add_if("user_sgpr_dispatch_id", zeros);
  scalars.add_if("user_sgpr_flat_scratch_init", zeros);
  scalars.add_if("user_sgpr_private_segment_size", {word(kernel.stack_bytes)});
  for (std::uint64_t index = 0; index < descriptor.count("user_sgpr_kernarg_preload_length"); ++index)
    scalars.add(Operand::constant(Space::Param, 4 * (index + descriptor.count("user_sgpr_kernarg_preload_offset")),
                                  Width::Word));
  scalars.next = std::min(std::max(scalars.next, descriptor.count("user_sgpr_count")), kVcc);
  for (int axis = 0; axis < 3; ++axis)
    scalars.add_if(
        std::string("system_sgpr_workgroup_id_") + "xyz" [axis], { axis_of(Special::BlockX, axis) }, axis == 0 ? 1 : 0);
  if (descriptor.count("system_sgpr_workgroup_info") != 0) throw Unknown(".amdhsa_system_sgpr_workgroup_info");
  scalars.add_if("system_sgpr_private_segment_wavefront_offset", {word(0)});
  set_thread_indices(in, descriptor);
  in.cost = CostClass::Special;
}

}  // namespace gpusim::isa::amdgcn
