// Builds the points of a sweep or a search.
#pragma once

#include <span>

#include "sim/analyse/sweep.hpp"

namespace gpusim::sim {

// Gives each point a failure, or a result that holds only its build. One compiler's times cannot be set against
// another's, so if one that can launch falls back to the built-in allocator, all do that can.
void build_points(std::span<SweepPoint* const> points, unsigned threads, const Progress& progress);

}  // namespace gpusim::sim
