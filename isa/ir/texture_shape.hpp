// How a texture instruction reads a buffer.
#pragma once

#include <array>
#include <cstdint>

#include "isa/ir/dim3.hpp"

namespace gpusim::isa {

enum class TextureAddressing : std::uint8_t { Clamp, Border, Wrap, Mirror };

struct TextureShape {
  Dim3 size;
  std::uint32_t channels = 1;
  bool linear_filter = false;
  bool normalized_coordinates = false;
  bool integers_as_floats = false;                // 8- and 16-bit texels read as [0, 1] or [-1, 1]
  std::array<TextureAddressing, 3> addressing{};  // by axis
  std::array<std::uint32_t, 4> border{};          // the bits of each channel
  bool is_tiled = true;                           // as an array is; pitched memory is not
};

}  // namespace gpusim::isa
