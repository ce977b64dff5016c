// The cache of the machine that gpusim runs on. It affects speed, never a result.
#pragma once

#include <cstddef>

namespace gpusim::sim {

// Hot records are aligned to it, so that they take few lines and no two threads share one.
inline constexpr std::size_t kHostLineBytes = 64;

}  // namespace gpusim::sim
