// How far a predicted speed-up may be from the GPU's.
#pragma once

#include <cstddef>
#include <optional>

#include "sim/analyse/sweep.hpp"

namespace gpusim::sim {

// Speed-ups over the baseline. About eight in ten of the measured ones lay within their range.
struct GainRange {
  double low = 1;
  double high = 1;
};

// None for a point that changes nothing, has other constants or is clearly slower: no error of theirs was measured.
std::optional<GainRange> likely_gain(const Sweep& sweep, std::size_t point);

}  // namespace gpusim::sim
