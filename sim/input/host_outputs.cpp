#include "sim/input/host_outputs.hpp"

#include <algorithm>

namespace gpusim::sim {
namespace {

// Null unless it has any bytes.
const isa::HostArray* host_array_of(const BufferPlan& plan) {
  return plan.bytes() == 0 ? nullptr : std::get_if<isa::HostArray>(&plan.contents);
}

}  // namespace

HostOutputs::HostOutputs(const LaunchPlan& plan, const isa::Program& allocated, StagedBuffers& staged) {
  for (std::size_t index = 0; index < plan.buffers.size(); ++index) {
    const isa::HostArray* array = host_array_of(plan.buffers[index].plan);
    if (array == nullptr) continue;
    const std::uint64_t address = staged.addresses[index];
    staged.context.memory().find(address)->set_host_writes(array->is_writable ? HostWrites::Returned
                                                                              : HostWrites::Refused);
    if (array->is_writable) buffers_.push_back(address);
  }
  for (const BufferPlan& global : plan.globals) {
    const isa::HostArray* array = host_array_of(global);
    const auto variable = std::ranges::find(allocated.variables, global.name, &isa::Variable::name);
    if (array != nullptr && array->is_writable && variable != allocated.variables.end() &&
        variable->space == isa::Space::Global)
      variables_.emplace_back(variable->address, *array);
  }
}

void HostOutputs::write_back(const Context& context) const {
  for (const auto& [address, array] : variables_) context.copy_to_host({array.data, array.bytes}, address);
  for (const std::uint64_t address : buffers_) context.memory().find(address)->write_back_to_host();
}

}  // namespace gpusim::sim
