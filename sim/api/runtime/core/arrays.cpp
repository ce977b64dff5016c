#include "sim/api/runtime/core/arrays.hpp"

#include <algorithm>
#include <limits>

#include "sim/api/runtime/core/capture.hpp"
#include "sim/api/runtime/core/handles.hpp"
#include "sim/api/runtime/core/memory.hpp"
#include "sim/api/runtime/core/streams.hpp"

namespace gpusim::runtime {
namespace {

constexpr unsigned kLayered = 1, kForSurfaces = 2, kCubemap = 4, kForGather = 8;

Handles<Array>& arrays() { return process_wide<Handles<Array>>(); }

}  // namespace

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

Dim3 checked_size(Extent extent) {
  for (const size_t length : {extent.width, extent.height, extent.depth}) {
    require(length != 0 && length <= std::numeric_limits<std::int32_t>::max());
  }
  return {static_cast<std::uint32_t>(extent.width), static_cast<std::uint32_t>(extent.height),
          static_cast<std::uint32_t>(extent.depth)};
}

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

const Array& find_array(const Array* array) { return *arrays().find(array); }

void reset_arrays() { arrays().clear(); }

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
  const Dim3 size = checked_size(made.size());
  made.address = allocate(product(made.pitched().pitch, size_t{size.y} * size.z), MemoryKind::Device);
  *array = arrays().add(std::make_shared<Array>(made));
}

void free_array(Array* array) {
  forbid_during_capture();
  if (array == nullptr) return;
  const Address address = find_array(array).address;
  wait_for_all_streams();
  release(address);
  arrays().remove(array);
}

void get_array_info(ChannelFormat* format, Extent* extent, unsigned* flags, const Array* array) {
  const Array& found = find_array(array);
  set_if_wanted(format, found.format);
  set_if_wanted(extent, found.extent);
  set_if_wanted(flags, found.flags);
}

void get_array_format(ChannelFormat* format, const Array* array) { at(format) = find_array(array).format; }

}  // namespace gpusim::runtime
