// Computes what a buffer holds at first.
#pragma once

#include <cstdint>
#include <span>

#include "sim/input/launch.hpp"

namespace gpusim::sim {

// Fills zeroed `bytes`, which lie at `offset` in the buffer and hold whole elements.
void fill_contents(const BufferPlan& plan, std::uint64_t offset, std::span<std::uint8_t> bytes);

// The bits of a value of a float type. Narrow types are reached through f32.
std::uint64_t real_bits(isa::Type type, double value);

}  // namespace gpusim::sim
