#include "sim/exec/execution.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "isa/support/rounding.hpp"

namespace gpusim::sim {
namespace {

std::uint64_t quantity_of(const isa::LaunchField& field, const Launch& launch, Context& context) {
  const std::array<std::uint64_t, 3> block{launch.block.x, launch.block.y, launch.block.z};
  const std::array<std::uint64_t, 3> grid{launch.grid.x, launch.grid.y, launch.grid.z};
  using enum isa::LaunchField::Quantity;
  switch (field.quantity) {
    case BlockThreads: return block[field.axis];
    case GridBlocks: return grid[field.axis];
    case GridThreads: return grid[field.axis] * block[field.axis];
    case Axes: return grid[2] * block[2] > 1 ? 3 : grid[1] * block[1] > 1 ? 2 : 1;
    case DynamicSharedBytes: return launch.shared_bytes;
    case HeapTables: return hsa_heap_tables(context);
    default: return 0;
  }
}

std::vector<std::uint8_t> moved_parameters(const isa::Program& program, const Launch& launch) {
  std::vector<std::uint8_t> bytes;
  for (std::size_t index = 0; index < program.imported->launch_offsets.size(); ++index) {
    const isa::Parameter& parameter = program.functions[0].parameters[index];
    const std::size_t from = program.imported->launch_offsets[index];
    bytes.resize(std::max<std::size_t>(bytes.size(), round_up<std::size_t>(parameter.offset + parameter.bytes, 4)));
    if (from + parameter.bytes <= launch.parameters.size())
      std::copy_n(launch.parameters.data() + from, parameter.bytes, bytes.data() + parameter.offset);
  }
  return bytes;
}

std::vector<std::uint8_t> with_driver_fields(const isa::Program& program, const Launch& launch, Context& context) {
  std::vector<std::uint8_t> bytes = launch.parameters;
  if (!program.imported) return bytes;
  if (!program.imported->launch_offsets.empty()) bytes = moved_parameters(program, launch);
  bytes.resize(std::max<std::size_t>(bytes.size(), program.imported->parameter_bytes));
  for (const isa::LaunchField& field : program.imported->fields) {
    const std::uint64_t value = field.constant + quantity_of(field, launch, context);
    std::memcpy(&bytes[field.offset], &value, std::min<std::size_t>(field.bytes, sizeof value));
  }
  return bytes;
}

}  // namespace

Execution::Execution(const isa::Program& program, Context& context, const Launch& launch, ExecutionOptions options)
    : program_(program),
      context_(context),
      memory_(context.memory()),
      launch_(launch),
      options_(std::move(options)),
      wave_size_(program.allocated.value().wave_size),
      parameters_(with_driver_fields(program, launch, context)),
      constants_(context.constants(launch.module)),
      code_(decode(program, {parameters_, constants_}, options_.simd)),
      watchdog_(options_.max_instructions, options_.is_shared) {
  const isa::Dim3 size = launch.block;
  const std::uint32_t threads = waves_per_block() * wave_size_;
  for (std::vector<Row>& rows : thread_indices_) rows.resize(threads / kWarpLanes);
  for (std::uint32_t thread = 0; thread < threads; ++thread) {
    const std::array index{thread % size.x, thread / size.x % size.y, thread / size.x / size.y};
    for (int axis = 0; axis < 3; ++axis)
      thread_indices_[axis][thread / kWarpLanes].lanes[thread % kWarpLanes] = index[axis];
  }
  // The heap exists before the first block runs, so that a survey counts it among the buffers.
  const auto is_word_swap = [](const Op& op) {
    return op.operation.mode == isa::Mode::CompareSwap && bits_of(op.operation.type) == 32;
  };
  swaps_words_ = std::ranges::any_of(code_.ops, is_word_swap) || std::ranges::any_of(code_.steps, is_word_swap);
  if (uses_heap()) context_.heap();
  if (program.imported) prepare_hsa_buffers(*program.imported, launch, context);
}

bool Execution::uses_heap() const {
  using isa::LaunchField;
  return (program_.imported && std::ranges::count(program_.imported->fields, LaunchField::Quantity::HeapTables,
                                                  &LaunchField::quantity) != 0) ||
         std::ranges::any_of(code_.ops, [](const Op& op) {
           return is_one_of(op.operation.opcode, {isa::Opcode::Allocate, isa::Opcode::Free});
         });
}

}  // namespace gpusim::sim
