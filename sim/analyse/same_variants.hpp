// Finds the variants that need no run of their own.
#pragma once

#include <span>

#include "sim/analyse/variant.hpp"

namespace gpusim::sim {

// Of built variants with the same code and launch, one keeps its build: the first with no budget, or else with the
// largest. The others get `same_as`.
void merge_same_variants(std::span<Variant> variants);

}  // namespace gpusim::sim
