// The driver API's tensor maps.
#pragma once

#include "sim/api/runtime/cuda/abi.hpp"
#include "sim/device/tensor_map.hpp"

namespace gpusim::runtime::cuda {

void encode_tiled_map(sim::TensorMapWords* words, unsigned element, unsigned rank, void* tensor,
                      const std::uint64_t* sizes, const std::uint64_t* strides, const std::uint32_t* box,
                      const std::uint32_t* element_strides, unsigned interleave, unsigned swizzle, unsigned promotion,
                      unsigned fill);
void encode_im2col_map(sim::TensorMapWords* words, unsigned element, unsigned rank, void* tensor,
                       const std::uint64_t* sizes, const std::uint64_t* strides, const int* lower, const int* upper,
                       std::uint32_t channels, std::uint32_t pixels, const std::uint32_t* element_strides,
                       unsigned interleave, unsigned swizzle, unsigned promotion, unsigned fill);
void replace_map_address(sim::TensorMapWords* words, void* tensor);

}  // namespace gpusim::runtime::cuda
