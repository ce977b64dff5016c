// The buffers that ROCm's runtime gives kernels, through hidden arguments and as texture objects.
#pragma once

#include <array>
#include <cstdint>

namespace gpusim::isa {

// Between the addresses of functions and those of constant banks.
inline constexpr std::uint64_t kHostcallBuffer = 0x0000'0007'0000'0000;
inline constexpr std::uint64_t kGridSyncBuffer = 0x0000'0007'8000'0000;

// MGSyncInfo of ROCclr, and behind it a word that stands for the barrier of the GWS unit.
struct GridSyncBuffer {
  std::uint64_t other_grids = 0;
  std::uint32_t grid = 0, grids = 0;
  std::uint64_t threads_before = 0, threads_in_all = 0;
  std::uint64_t software_barrier = 0;
  std::uint32_t blocks = 0;
  std::uint32_t gws_barrier = 0;
};

// An image descriptor of twelve words and a sampler's of eight. The first holds our handle in the place of an address.
// The second claims a linear filter, since for a point filter the device library would round the coordinates itself.
struct HipTextureObject {
  std::uint64_t handle = 0;
  std::array<std::uint32_t, 10> image{};
  std::array<std::uint32_t, 8> sampler{0, 0, 1U << 20};
};

}  // namespace gpusim::isa
