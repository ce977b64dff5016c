#include "sim/exec/device.hpp"

#include <algorithm>
#include <utility>

namespace gpusim::sim {

Device::Device(const isa::Program& program, const Launch& launch, const DeviceOptions& options)
    : Device(program, launch, options, std::make_shared<DeviceMemory>(program, launch, options.touches_little)) {}

Device::Device(const isa::Program& program, const Launch& launch, DeviceOptions options,
               std::shared_ptr<DeviceMemory> memory)
    : program_(program),
      launch_(launch),
      options_(std::move(options)),
      wave_size_(program.allocated.value().wave_size),
      memory_(std::move(memory)),
      code_(decode(program, *memory_, options_.simd)),
      watchdog_(options_.max_instructions) {
  const isa::Dim3 size = launch.block;
  const std::uint32_t threads = waves_per_block() * wave_size_;
  for (std::vector<Row>& rows : thread_indices_) rows.resize(threads / kWarpLanes);
  for (std::uint32_t thread = 0; thread < threads; ++thread) {
    const std::array index{thread % size.x, thread / size.x % size.y, thread / size.x / size.y};
    for (int axis = 0; axis < 3; ++axis)
      thread_indices_[axis][thread / kWarpLanes].lanes[thread % kWarpLanes] = index[axis];
  }
  if (std::ranges::any_of(code_.ops, [](const Op& op) { return op.operation.opcode == isa::Opcode::Allocate; })) {
    heap_ = Heap(memory_->add_buffer("the heap", Heap::kBytes).address());
  }
}

}  // namespace gpusim::sim
