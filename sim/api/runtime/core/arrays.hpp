// Arrays, and the formats of texels.
#pragma once

#include "isa/ir/types.hpp"
#include "sim/api/runtime/core/abi.hpp"

namespace gpusim::runtime {

// Its rows and slices follow one another.
struct Array {
  Address address = 0;
  ChannelFormat format;
  Extent extent;  // as it was asked for, with 0 along unused axes
  unsigned flags = 0;

  size_t texel_bytes() const;
  // With 1 along unused axes.
  Extent size() const;
  PitchedPointer pitched() const;
};

// These fail for a format or a size that no texture can have.
std::uint32_t channels_of(const ChannelFormat& format);
isa::Type channel_type_of(const ChannelFormat& format);
Dim3 checked_size(Extent extent);
size_t texel_bytes_of(const ChannelFormat& format);

const Array& find_array(const Array* array);
void reset_arrays();

void allocate_array(Array** array, const ChannelFormat* format, size_t width, size_t height, unsigned flags);
void allocate_3d_array(Array** array, const ChannelFormat* format, Extent extent, unsigned flags);
void free_array(Array* array);
void get_array_info(ChannelFormat* format, Extent* extent, unsigned* flags, const Array* array);
void get_array_format(ChannelFormat* format, const Array* array);

}  // namespace gpusim::runtime
