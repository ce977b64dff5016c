#include "sim/api/runtime/core/arrays.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "sim/api/runtime/core/capture.hpp"
#include "sim/api/runtime/core/connection.hpp"
#include "sim/api/runtime/core/handles.hpp"
#include "sim/api/runtime/core/memory.hpp"
#include "sim/api/runtime/core/registered.hpp"
#include "sim/api/runtime/core/streams.hpp"

namespace gpusim::runtime {
namespace {

constexpr unsigned kLayered = 1, kForSurfaces = 2, kCubemap = 4, kForGather = 8;

struct Texture {
  TextureResource resource;
  TextureSampling sampling;
};

struct Arrays {
  Handles<Array> handles;
  std::map<std::uint64_t, Texture> textures;
};

Arrays& arrays() { return process_wide<Arrays>(); }

std::uint32_t channels_of(const ChannelFormat& format) {
  const auto unused =
      std::find_if(format.bits.begin(), format.bits.end(), [&](int bits) { return bits != format.bits[0]; });
  const auto count = static_cast<std::uint32_t>(unused - format.bits.begin());
  require(count != 3 && std::all_of(unused, format.bits.end(), [](int bits) { return bits == 0; }),
          Error::InvalidChannelFormat);
  return count;
}

isa::Type channel_type_of(const ChannelFormat& format) {
  using isa::Type;
  if (format.kind > ChannelKind::None) refuse("a normalised, planar or block-compressed channel format");
  const auto of_its_width = [&](Type narrow, Type half, Type full) {
    return format.bits[0] == 8 ? narrow : format.bits[0] == 16 ? half : format.bits[0] == 32 ? full : Type::None;
  };
  Type type = Type::None;
  if (format.kind == ChannelKind::Signed) type = of_its_width(Type::I8, Type::I16, Type::I32);
  if (format.kind == ChannelKind::Unsigned) type = of_its_width(Type::U8, Type::U16, Type::U32);
  if (format.kind == ChannelKind::Float) type = of_its_width(Type::None, Type::F16, Type::F32);
  require(type != Type::None, Error::InvalidChannelFormat);
  return type;
}

Dim3 texture_size(Extent extent) {
  for (const size_t length : {extent.width, extent.height, extent.depth}) {
    require(length != 0 && length <= std::numeric_limits<std::int32_t>::max());
  }
  return {static_cast<std::uint32_t>(extent.width), static_cast<std::uint32_t>(extent.height),
          static_cast<std::uint32_t>(extent.depth)};
}

protocol::AddTexture texels_of(const TextureResource& resource) {
  const auto texels = [](Address address, size_t pitch, const ChannelFormat& format, Extent size, bool is_tiled) {
    return protocol::AddTexture{{address, pitch},
                                channel_type_of(format),
                                {.size = texture_size(size), .channels = channels_of(format), .is_tiled = is_tiled}};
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
  require(arrays().textures.contains(texture));
  return arrays().textures.at(texture);
}

}  // namespace

size_t Array::texel_bytes() const { return texel_bytes_of(format); }

Extent Array::size() const {
  return {extent.width, std::max<size_t>(extent.height, 1), std::max<size_t>(extent.depth, 1)};
}

PitchedPointer Array::pitched() const {
  return {pointer_to(address), extent.width * texel_bytes(), extent.width, size().height};
}

size_t texel_bytes_of(const ChannelFormat& format) {
  const size_t channel_bytes = isa::bytes_of(channel_type_of(format));
  return channel_bytes * channels_of(format);
}

const Array& find_array(const Array* array) { return *arrays().handles.find(array); }

void reset_arrays() { arrays() = {}; }

void allocate_array(Array** array, const ChannelFormat* format, size_t width, size_t height, unsigned flags) {
  allocate_3d_array(array, format, {width, height, 0}, flags);
}

void allocate_3d_array(Array** array, const ChannelFormat* format, Extent extent, unsigned flags) {
  forbid_during_capture();
  if ((flags & kLayered) != 0) refuse("a layered array");
  if ((flags & kCubemap) != 0) refuse("a cubemap");
  if ((flags & ~(kForSurfaces | kForGather)) != 0) refuse("a sparse, deferred or graphics array");
  require(array != nullptr && (extent.height != 0 || extent.depth == 0));

  Array made{0, at(format), extent, flags};
  const Dim3 size = texture_size(made.size());
  made.address = allocate(product(made.pitched().pitch, size_t{size.y} * size.z), MemoryKind::Device);
  *array = arrays().handles.add(std::make_shared<Array>(made));
}

void free_array(Array* array) {
  forbid_during_capture();
  if (array == nullptr) return;
  const Address address = find_array(array).address;
  wait_for_all_streams();
  release(address);
  arrays().handles.remove(array);
}

void get_array_info(ChannelFormat* format, Extent* extent, unsigned* flags, const Array* array) {
  const Array& found = find_array(array);
  set_if_wanted(format, found.format);
  set_if_wanted(extent, found.extent);
  set_if_wanted(flags, found.flags);
}

void get_array_format(ChannelFormat* format, const Array* array) { at(format) = find_array(array).format; }

void create_texture(std::uint64_t* texture, const TextureResource* resource, const TextureSampling* sampling,
                    const void* view) {
  if (view != nullptr) refuse("a resource view");
  protocol::AddTexture request = texels_of(at(resource));
  apply_sampling(at(sampling), resource->kind, request);
  require(texture != nullptr);
  *texture = ask(request);
  arrays().textures[*texture] = {*resource, *sampling};
}

void destroy_texture(std::uint64_t texture) {
  if (arrays().textures.erase(texture) != 0) ask(protocol::RemoveTexture{texture});
}

void get_texture_resource(TextureResource* resource, std::uint64_t texture) {
  at(resource) = find_texture(texture).resource;
}

void get_texture_sampling(TextureSampling* sampling, std::uint64_t texture) {
  at(sampling) = find_texture(texture).sampling;
}

}  // namespace gpusim::runtime
