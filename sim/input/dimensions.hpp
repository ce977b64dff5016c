// The sizes of grids and blocks, as callers give them.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "isa/ir/dim3.hpp"

namespace gpusim::sim {

// Both take one to three sizes, and throw an InputError that starts with `name`.
isa::Dim3 make_dimensions(std::span<const std::uint32_t> sizes, std::string_view name);
// "256", "32,8" or "32x8x2".
isa::Dim3 parse_dimensions(std::string_view text, std::string_view name);

}  // namespace gpusim::sim
