// What HIP says of the GPU and of itself.
#pragma once

#include "sim/api/runtime/core/device.hpp"

namespace gpusim::runtime::hip {

struct ComputeCapability {
  int major = 0, minor = 0;
};
// The first figures of the processor's name: 9.0 for gfx90a.
ComputeCapability compute_capability();

// hipDeviceProp_t as it is from HIP 6, and as it was before.
void get_properties(std::byte* properties, int device);
void get_old_properties(std::byte* properties, int device);
void get_device_attribute(int* value, int attribute, int device);
void get_compute_capability(int* major, int* minor, int device);

void initialize(unsigned flags);
void get_version(int* version);
void get_limit(size_t* value, Limit limit);
void set_limit(Limit limit, size_t value);

}  // namespace gpusim::runtime::hip
