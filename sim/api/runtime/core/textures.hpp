// Texture objects, which read an array or plain memory.
#pragma once

#include "sim/api/runtime/core/abi.hpp"

namespace gpusim::runtime {

inline constexpr size_t kTextureRowAlignment = 32;

void reset_textures();

void create_texture(std::uint64_t* texture, const TextureResource* resource, const TextureSampling* sampling,
                    const void* view);
void destroy_texture(std::uint64_t texture);
void get_texture_resource(TextureResource* resource, std::uint64_t texture);
void get_texture_sampling(TextureSampling* sampling, std::uint64_t texture);

}  // namespace gpusim::runtime
