// HIP's texture object is a pointer to an image descriptor and a sampler's, which the kernel loads.
#pragma once

#include "sim/api/runtime/core/arrays.hpp"

namespace gpusim::runtime::hip {

void create_texture(Address* object, const TextureResource* resource, const TextureSampling* sampling,
                    const void* view);
void destroy_texture(Address object);
void get_texture_resource(TextureResource* resource, Address object);
void get_texture_sampling(TextureSampling* sampling, Address object);

}  // namespace gpusim::runtime::hip
