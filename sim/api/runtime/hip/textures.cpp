#include "sim/api/runtime/hip/textures.hpp"

#include <map>

#include "isa/ir/hsa_buffers.hpp"
#include "sim/api/runtime/core/connection.hpp"
#include "sim/api/runtime/core/handles.hpp"
#include "sim/api/runtime/core/memory.hpp"
#include "sim/api/runtime/core/textures.hpp"

namespace gpusim::runtime::hip {
namespace {

struct TextureObjects {
  std::map<Address, std::uint64_t> handles;  // the core's
};

std::map<Address, std::uint64_t>& texture_handles() { return process_wide<TextureObjects>().handles; }

// A reset of the GPU frees the objects.
std::uint64_t handle_of(Address object) {
  require(texture_handles().contains(object) && allocation_at(object).address == object);
  return texture_handles().at(object);
}

}  // namespace

void create_texture(Address* object, const TextureResource* resource, const TextureSampling* sampling,
                    const void* view) {
  require(object != nullptr);
  std::uint64_t handle = 0;
  runtime::create_texture(&handle, resource, sampling, view);
  const isa::HipTextureObject descriptors{handle};
  *object = allocate(sizeof descriptors, MemoryKind::Device);
  ask(protocol::Write{{*object, sizeof descriptors}, {sizeof descriptors}}, std::as_bytes(std::span(&descriptors, 1)));
  texture_handles()[*object] = handle;
}

void destroy_texture(Address object) {
  if (object == 0) return;
  runtime::destroy_texture(handle_of(object));
  texture_handles().erase(object);
  release(object);
}

void get_texture_resource(TextureResource* resource, Address object) {
  runtime::get_texture_resource(resource, handle_of(object));
}

void get_texture_sampling(TextureSampling* sampling, Address object) {
  runtime::get_texture_sampling(sampling, handle_of(object));
}

}  // namespace gpusim::runtime::hip
