#include "sim/api/runtime/core/textures.hpp"

#include <map>

#include "sim/api/runtime/core/arrays.hpp"
#include "sim/api/runtime/core/connection.hpp"
#include "sim/api/runtime/core/handles.hpp"
#include "sim/api/runtime/core/memory.hpp"
#include "sim/api/runtime/core/registered.hpp"

namespace gpusim::runtime {
namespace {

struct Texture {
  TextureResource resource;
  TextureSampling sampling;
};

using Textures = std::map<std::uint64_t, Texture>;
Textures& textures() { return process_wide<Textures>(); }

protocol::AddTexture texels_of(const TextureResource& resource) {
  const auto texels = [](Address address, size_t pitch, const ChannelFormat& format, Extent size, bool is_tiled) {
    return protocol::AddTexture{{address, pitch},
                                channel_type_of(format),
                                {.size = checked_size(size), .channels = channels_of(format), .is_tiled = is_tiled}};
  };
  if (resource.kind == ResourceKind::MipmappedArray) refuse("a mipmapped array");
  if (resource.kind == ResourceKind::Array) {
    const Array& array = find_array(static_cast<const Array*>(resource.memory));
    return texels(array.address, array.pitched().pitch, array.format, array.size(), true);
  }
  const size_t texel_bytes = texel_bytes_of(resource.format);
  const Address address = expose_to_kernels(address_of(resource.memory));
  require(address % kPitchAlignment == 0);
  if (resource.kind == ResourceKind::Linear) {
    return texels(address, resource.width, resource.format, {resource.width / texel_bytes, 1, 1}, false);
  }
  require(resource.kind == ResourceKind::Pitched && resource.pitch % kTextureRowAlignment == 0);
  require(product(resource.width, texel_bytes) <= resource.pitch);
  return texels(address, resource.pitch, resource.format, {resource.width, resource.height, 1}, false);
}

isa::TextureAddressing addressing_of(AddressMode mode, bool normalizes_coordinates) {
  using isa::TextureAddressing;
  require(mode <= AddressMode::Border);
  if (mode == AddressMode::Border) return TextureAddressing::Border;
  // Only normalised coordinates wrap or mirror.
  if (mode == AddressMode::Clamp || !normalizes_coordinates) return TextureAddressing::Clamp;
  return mode == AddressMode::Wrap ? TextureAddressing::Wrap : TextureAddressing::Mirror;
}

void apply_sampling(const TextureSampling& sampling, ResourceKind kind, protocol::AddTexture& texture) {
  isa::TextureShape& shape = texture.shape;
  const bool is_float = isa::is_float(texture.channel);
  if (sampling.is_srgb != 0) refuse("sRGB");
  shape.integers_as_floats = sampling.normalizes_values != 0;
  require(!shape.integers_as_floats || (!is_float && isa::bits_of(texture.channel) <= 16), Error::InvalidNormalization);
  require(sampling.filters == 0 || is_float || shape.integers_as_floats, Error::InvalidFilter);
  // Linear memory is fetched by index, and reads as zero outside.
  if (kind == ResourceKind::Linear) return shape.addressing.fill(isa::TextureAddressing::Border);

  shape.linear_filter = sampling.filters != 0;
  shape.normalized_coordinates = sampling.normalizes_coordinates != 0;
  shape.border = sampling.border;
  for (size_t axis = 0; axis < shape.addressing.size(); ++axis) {
    shape.addressing[axis] = addressing_of(sampling.addressing[axis], shape.normalized_coordinates);
  }
}

const Texture& find_texture(std::uint64_t texture) {
  require(textures().contains(texture));
  return textures().at(texture);
}

}  // namespace

void reset_textures() { textures().clear(); }

void create_texture(std::uint64_t* texture, const TextureResource* resource, const TextureSampling* sampling,
                    const void* view) {
  if (view != nullptr) refuse("a resource view");
  protocol::AddTexture request = texels_of(at(resource));
  apply_sampling(at(sampling), resource->kind, request);
  require(texture != nullptr);
  *texture = ask(request);
  textures()[*texture] = {*resource, *sampling};
}

void destroy_texture(std::uint64_t texture) {
  if (textures().erase(texture) != 0) ask(protocol::RemoveTexture{texture});
}

void get_texture_resource(TextureResource* resource, std::uint64_t texture) {
  at(resource) = find_texture(texture).resource;
}

void get_texture_sampling(TextureSampling* sampling, std::uint64_t texture) {
  at(sampling) = find_texture(texture).sampling;
}

}  // namespace gpusim::runtime
