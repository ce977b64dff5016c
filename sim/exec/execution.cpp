#include "sim/exec/execution.hpp"

#include <algorithm>
#include <utility>

namespace gpusim::sim {

Execution::Execution(const isa::Program& program, Context& context, const Launch& launch, ExecutionOptions options)
    : program_(program),
      context_(context),
      memory_(context.memory()),
      launch_(launch),
      options_(std::move(options)),
      wave_size_(program.allocated.value().wave_size),
      constants_(context.constants(launch.module)),
      code_(decode(program, {launch.parameters, constants_}, options_.simd)),
      watchdog_(options_.max_instructions) {
  const isa::Dim3 size = launch.block;
  const std::uint32_t threads = waves_per_block() * wave_size_;
  for (std::vector<Row>& rows : thread_indices_) rows.resize(threads / kWarpLanes);
  for (std::uint32_t thread = 0; thread < threads; ++thread) {
    const std::array index{thread % size.x, thread / size.x % size.y, thread / size.x / size.y};
    for (int axis = 0; axis < 3; ++axis)
      thread_indices_[axis][thread / kWarpLanes].lanes[thread % kWarpLanes] = index[axis];
  }
  // The heap exists before the first block runs, so that a survey counts it among the buffers.
  if (std::ranges::any_of(code_.ops, [](const Op& op) { return op.operation.opcode == isa::Opcode::Allocate; })) heap();
}

}  // namespace gpusim::sim
