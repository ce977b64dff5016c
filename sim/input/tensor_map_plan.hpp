// The `tensor_map` key of an argument, checked against its buffer and the driver's limits.
#pragma once

#include "isa/front/launch_spec.hpp"
#include "sim/device/tensor_map.hpp"

namespace gpusim::sim {

bool has_tensor_map(const isa::DataSpec& spec);

// For a tensor that starts where `room` elements of that type remain. Its address is left 0. Throws InputError.
TensorMap plan_tensor_map(const isa::DataSpec& spec, isa::Type element, std::uint64_t room);

}  // namespace gpusim::sim
