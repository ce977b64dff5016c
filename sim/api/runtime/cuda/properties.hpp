// The GPU's attributes by CUDA's numbers, and cudaDeviceProp, which is filled from them.
#pragma once

#include "sim/api/runtime/cuda/abi.hpp"

namespace gpusim::runtime::cuda {

void get_driver_version(int* version);
void get_device_attribute(int* value, int attribute, int device);
void get_properties_12(std::byte* properties, int device);
void get_properties_13(std::byte* properties, int device);
void get_compute_capability(int* major, int* minor, int device);
void get_widest_linear_texture(size_t* texels, const ChannelFormat* format, int device);

}  // namespace gpusim::runtime::cuda
