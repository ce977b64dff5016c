// Times wgmma. Each wave's quarter queues for its SIMD's matrix pipe, and the factors are read from shared memory.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "sim/config/arch.hpp"
#include "sim/timing/pipes.hpp"
#include "sim/timing/wave_timing.hpp"

namespace gpusim::sim {

struct ProductWork {
  Ticks pipe;
  std::uint32_t shared_slowdown = 1;  // of other accesses to shared memory meanwhile
};
ProductWork product_work(const Arch& arch, const isa::Operation& product, std::size_t results);

class MatrixUnit {
 public:
  MatrixUnit(const Arch& arch, Pipes& pipes) : arch_(arch), pipes_(pipes) {}

  // Adds a wgmma to the wave's open group.
  void issue(WaveTiming& wave, const Op& product, Instant now);
  // Once all four waves have come to a commit: their groups end together.
  static void close(std::span<WaveTiming> warpgroup);

 private:
  const Arch& arch_;
  Pipes& pipes_;
  std::array<Port, kMostSimds> ports_;
  // Of the last wgmma, since the next is nearly always like it.
  isa::Operation operation_;
  std::size_t results_ = 0;
  ProductWork work_;
};

}  // namespace gpusim::sim
