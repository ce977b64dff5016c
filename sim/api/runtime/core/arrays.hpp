// Arrays, and the texture objects that read them or plain memory.
#pragma once

#include "sim/api/runtime/core/abi.hpp"

namespace gpusim::runtime {

inline constexpr size_t kTextureRowAlignment = 32;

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

size_t texel_bytes_of(const ChannelFormat& format);
const Array& find_array(const Array* array);
void reset_arrays();

void allocate_array(Array** array, const ChannelFormat* format, size_t width, size_t height, unsigned flags);
void allocate_3d_array(Array** array, const ChannelFormat* format, Extent extent, unsigned flags);
void free_array(Array* array);
void get_array_info(ChannelFormat* format, Extent* extent, unsigned* flags, const Array* array);
void get_array_format(ChannelFormat* format, const Array* array);

void create_texture(std::uint64_t* texture, const TextureResource* resource, const TextureSampling* sampling,
                    const void* view);
void destroy_texture(std::uint64_t texture);
void get_texture_resource(TextureResource* resource, std::uint64_t texture);
void get_texture_sampling(TextureSampling* sampling, std::uint64_t texture);

}  // namespace gpusim::runtime
