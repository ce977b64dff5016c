#include "sim/exec/ops/texture.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <optional>

#include "isa/support/rounding.hpp"
#include "sim/exec/addressing.hpp"
#include "sim/exec/ops/lanewise.hpp"
#include "sim/exec/small_floats.hpp"

namespace gpusim::sim {
namespace {

using isa::Type;
using Channels = std::array<Word, 4>;
using Texel = std::array<int, 3>;

constexpr float kWeightSteps = 256;  // the sampler's weights have 8 fractional bits

template <class T>
T read_as(const std::uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T>
Word integer_channel(const std::uint8_t* bytes, bool as_float) {
  const T value = read_as<T>(bytes);
  if (!as_float) return value;  // NOLINT(bugprone-signed-char-misuse)
  return std::bit_cast<Word>(std::max(-1.0F, static_cast<float>(value) / std::numeric_limits<T>::max()));
}

// The two texels along one axis between which a coordinate falls.
struct Span {
  std::array<int, 2> index{};
  std::array<bool, 2> inside{true, true};
  float weight = 0;  // of the second
};

class Sampler {
 public:
  Sampler(const Texture& texture, const Buffer& buffer, int dimensions, bool integer_coordinates)
      : texture_(texture),
        buffer_(buffer),
        shape_(texture.shape),
        sizes_{static_cast<int>(shape_.size.x), static_cast<int>(shape_.size.y), static_cast<int>(shape_.size.z)},
        dimensions_(dimensions),
        integer_coordinates_(integer_coordinates),
        filters_(shape_.linear_filter && !integer_coordinates),
        channel_bytes_(bytes_of(texture.channel)) {}

  Word texel_bytes() const { return channel_bytes_ * shape_.channels; }
  Word texel_count() const { return filters_ ? 1U << dimensions_ : 1; }

  Channels fetch(const std::array<Word, 3>& coordinates, MemoryAccess& access, int lane) const {
    std::array<Span, 3> spans;
    for (int axis = 0; axis < dimensions_; ++axis)
      spans[axis] = span_of(coordinates[axis], sizes_[axis], shape_.addressing[axis]);
    std::array<float, 4> sums{};
    for (Word corner = 0; corner < texel_count(); ++corner) {
      Texel texel{};
      bool inside = true;
      float weight = 1;
      for (int axis = 0; axis < dimensions_; ++axis) {
        const Word side = corner >> axis & 1;
        texel[axis] = spans[axis].index[side];
        inside = inside && spans[axis].inside[side];
        weight *= side != 0 ? spans[axis].weight : 1 - spans[axis].weight;
      }
      access.texels[corner][lane] = tiled_address(texel);
      const Channels channels = inside ? read(texel) : shape_.border;
      if (!filters_) return channels;
      for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += weight * std::bit_cast<float>(channels[i]);
    }
    return {canonical_bits(sums[0]), canonical_bits(sums[1]), canonical_bits(sums[2]), canonical_bits(sums[3])};
  }

 private:
  Span span_of(Word coordinate, int size, isa::TextureAddressing addressing) const {
    constexpr float kFarthest = 1 << 30;
    Span span;
    int first = static_cast<int>(coordinate);
    if (!integer_coordinates_) {
      float position = std::bit_cast<float>(coordinate) * static_cast<float>(shape_.normalized_coordinates ? size : 1);
      position = std::isnan(position) ? 0 : std::clamp(position, -kFarthest, kFarthest) - (filters_ ? 0.5F : 0);
      const float whole = std::floor(position);
      first = static_cast<int>(whole);
      span.weight = std::floor((position - whole) * kWeightSteps + 0.5F) / kWeightSteps;
    }
    for (int side = 0; side < (filters_ ? 2 : 1); ++side) {
      const int index = first + side;
      const bool outside = index < 0 || index >= size;
      span.index[side] = outside ? brought_inside(index, size, addressing) : index;
      span.inside[side] = !outside || !(integer_coordinates_ || addressing == isa::TextureAddressing::Border);
    }
    return span;
  }

  static int brought_inside(int index, int size, isa::TextureAddressing addressing) {
    const auto wrapped = [&](std::int64_t period) { return static_cast<int>((index % period + period) % period); };
    if (addressing == isa::TextureAddressing::Wrap) return wrapped(size);
    if (addressing != isa::TextureAddressing::Mirror) return std::clamp(index, 0, size - 1);
    const int folded = wrapped(std::int64_t{2} * size);
    return folded < size ? folded : 2 * size - 1 - folded;
  }

  std::uint64_t address_of(const Texel& texel) const {
    return texture_.texels + (std::uint64_t(texel[2]) * sizes_[1] + texel[1]) * texture_.pitch +
           std::uint64_t(texel[0]) * texel_bytes();
  }

  Channels read(const Texel& texel) const {
    const std::uint64_t offset = address_of(texel) - buffer_.address();
    Pages& pages = buffer_.pages_to_read();
    pages.touch(offset);
    Channels channels{};
    for (Word i = 0; i < shape_.channels; ++i) channels[i] = read_channel(pages.data() + offset + i * channel_bytes_);
    return channels;
  }

  Word read_channel(const std::uint8_t* bytes) const {
    switch (texture_.channel) {
      case Type::U8: return integer_channel<std::uint8_t>(bytes, shape_.integers_as_floats);
      case Type::I8: return integer_channel<std::int8_t>(bytes, shape_.integers_as_floats);
      case Type::U16: return integer_channel<std::uint16_t>(bytes, shape_.integers_as_floats);
      case Type::I16: return integer_channel<std::int16_t>(bytes, shape_.integers_as_floats);
      case Type::F16: return std::bit_cast<Word>(Half::decode(read_as<std::uint16_t>(bytes)));
      default: return read_as<Word>(bytes);
    }
  }

  // NVIDIA's block-linear layout, from the Tegra X1 reference manual: a tile is 64 bytes by 8 rows, and a 32-byte
  // sector of it 16 bytes by 2 rows. Only caches see these addresses; the texels stay in rows.
  std::uint64_t tiled_address(const Texel& texel) const {
    const std::uint64_t x = std::uint64_t(texel[0]) * texel_bytes();
    if (dimensions_ == 1 || !shape_.is_tiled) return address_of(texel);
    const std::uint64_t y = texel[1];
    const std::uint64_t tiles_across = divide_up(std::uint64_t(sizes_[0]) * texel_bytes(), 64);
    const std::uint64_t tile = (std::uint64_t(texel[2]) * divide_up(sizes_[1], 8) + y / 8) * tiles_across + x / 64;
    return texture_.texels + tile * 512 + x % 64 / 32 * 256 + y % 8 / 2 * 64 + x % 32 / 16 * 32 + y % 2 * 16 + x % 16;
  }

  const Texture& texture_;
  const Buffer& buffer_;
  const isa::TextureShape& shape_;
  Texel sizes_;
  int dimensions_;
  bool integer_coordinates_;
  bool filters_;
  Word channel_bytes_;
};

Sampler sampler_for(const Op& op, const Wave& wave, int lane, std::uint64_t handle, int dimensions) {
  const DeviceMemory& memory = wave.block->execution().memory();
  const Texture* texture = memory.find_texture(handle);
  if (texture == nullptr) {
    fault(wave, lane,
          fmt::format(
              "fetches from {:#x}, which is not a texture; in a launch file, its argument needs a 'texture' entry",
              handle));
  }
  const Buffer* buffer = memory.find(texture->texels);
  if (buffer == nullptr || !buffer->holds(texture->texels, texture->bytes()))
    fault(wave, lane, "fetches from a texture whose memory is freed", FaultKind::Address);
  return {*texture, *buffer, dimensions, !isa::is_float(op.operation.source_type)};
}

template <int Dimensions>
Step fetch_texture(const Op& op, Wave& wave, LaneMask lanes) {
  if (lanes == 0) return Step::Plain;
  MemoryAccess& access = wave.block->access;
  access.texel_count = 8;
  std::optional<Sampler> sampler;
  std::uint64_t handle = 0;
  Word bytes = 0;
  for_each_lane(lanes, [&](int lane) {
    // The lanes mostly have one texture.
    if (const std::uint64_t own = wave.pair(op.sources[0], lane); !sampler || own != handle)
      sampler.emplace(sampler_for(op, wave, lane, handle = own, Dimensions));
    const Channels channels = sampler->fetch(
        {wave.word(op.sources[1], lane), wave.word(op.sources[2], lane), wave.word(op.sources[3], lane)}, access, lane);
    for (std::size_t i = 0; i < op.outputs.size(); ++i) wave.word(op.outputs[i], lane) = channels[i];
    access.addresses[lane] = access.texels[0][lane];
    access.texel_count = std::min(access.texel_count, sampler->texel_count());
    bytes = sampler->texel_bytes();
  });
  return finish_lane_by_lane(access, isa::Space::Global, bytes, lanes);
}

}  // namespace

Handler texture_handler(const isa::Instruction& instruction, HostSimd simd) {
  if (instruction.opcode != isa::Opcode::Texture || bits_of(instruction.type) != 32 || instruction.results.size() > 4) {
    return nullptr;
  }
  if (instruction.mode == isa::Mode::Dim2) return version_for<fetch_texture<2>>(simd);
  return instruction.mode == isa::Mode::Dim1 ? fetch_texture<1> : fetch_texture<3>;
}

}  // namespace gpusim::sim
