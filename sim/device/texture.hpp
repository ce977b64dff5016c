// A texture object: where its texels lie, and how they are read.
#pragma once

#include <cstdint>

#include "isa/ir/texture_shape.hpp"
#include "isa/ir/types.hpp"

namespace gpusim::sim {

struct Texture {
  std::uint64_t texels = 0;  // the address of the first
  std::uint64_t pitch = 0;   // the bytes from a row to the next; slices follow one another
  isa::Type channel = isa::Type::F32;
  isa::TextureShape shape;

  std::uint32_t texel_bytes() const { return isa::bytes_of(channel) * shape.channels; }
  std::uint64_t bytes() const {
    return (std::uint64_t{shape.size.y} * shape.size.z - 1) * pitch + std::uint64_t{shape.size.x} * texel_bytes();
  }
};

}  // namespace gpusim::sim
