// How the driver divides an SM's array between shared memory and L1.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "isa/target/occupancy.hpp"
#include "sim/config/arch.hpp"

namespace gpusim::sim {

// Shared is what cudaFuncCachePreferShared asks for: the largest carve-out.
enum class CachePreference : std::uint8_t { None, Shared };
inline constexpr auto kCachePreferenceNames = std::to_array<std::string_view>({"none", "shared"});

// The size of L1 once shared memory has taken its carve-out.
int l1_bytes_left(const Arch& arch, const isa::Usage& usage, const isa::Occupancy& occupancy,
                  CachePreference preference = CachePreference::None);

}  // namespace gpusim::sim
