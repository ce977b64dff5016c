// An mbarrier's eight bytes, as on Hopper. Machine code builds them itself, and reads the copy that an arrival gives.
#pragma once

#include "isa/ir/bit_field.hpp"

namespace gpusim::isa {

inline constexpr std::uint32_t kMbarrierBytes = 8;
inline constexpr std::uint32_t kMostMbarrierCount = (1U << 20) - 1;  // of arrivals, and of bytes

// Counts are kept negated, and so rise to zero.
inline constexpr BitField kMbarrierExpected{1, 20};  // the arrivals of each phase
inline constexpr BitField kMbarrierPendingBytes{21, 21};
inline constexpr BitField kMbarrierPending{43, 20};
inline constexpr BitField kMbarrierParity{63, 1};  // of the phase that is open

}  // namespace gpusim::isa
