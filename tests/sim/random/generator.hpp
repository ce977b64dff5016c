// Random .isa programs that are valid by construction, always stop, and give each thread memory of its own.
#pragma once

#include <cstdint>
#include <string>

namespace gpusim::test {

// A block that ends in a partial wave of either size.
inline constexpr std::uint32_t kRandomThreads = 72;
// Each thread's share of the buffer `out`.
inline constexpr std::uint32_t kWordsPerThread = 64;

std::string random_program(std::uint64_t seed);

}  // namespace gpusim::test
