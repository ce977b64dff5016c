// How to ask the vendor's compiler for a point of a sweep.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/analyse/sweep.hpp"

namespace gpusim::report {

struct PasteLine {
  std::string tool;
  std::string text;
};

// For the cap on vector registers, if there is one, and the point's split, scalar budget and constants.
std::vector<PasteLine> paste_lines(const sim::Arch& arch, const sim::SweepPoint& point,
                                   std::optional<std::uint32_t> cap);

}  // namespace gpusim::report
