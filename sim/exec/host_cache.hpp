// The cache of the machine that gpusim runs on. It affects speed, never a result.
#pragma once

#include <cstddef>

namespace gpusim::sim {

// Hot records are aligned to it, so that they take few lines and no two threads share one.
inline constexpr std::size_t kHostLineBytes = 64;

// Starts to bring the bytes there.
inline void prefetch_host(const void* first, std::size_t bytes = 1) {
  const char* const start = static_cast<const char*>(first);
#pragma GCC unroll 4
  for (std::size_t offset = 0; offset < bytes; offset += kHostLineBytes) __builtin_prefetch(start + offset);
  // Otherwise GCC takes a function that only prefetches to have no effect, and drops its calls.
  asm volatile("");
}

}  // namespace gpusim::sim
