// How long AMD's L1 takes over a wave's addresses, which it sees four lanes at a time.
#pragma once

#include <cstdint>

#include "sim/exec/memory_access.hpp"

namespace gpusim::sim {

// A quad takes a cycle, and more where its lanes meet in a bank. Sixteen lanes of a word or less pass together if each
// quad keeps within four elements, in a cycle for each separate run of addresses. AMD's "Understanding Memory
// Coalescing on GCN" gives the two rates; the banks and the runs are read off an MI210's results in RRZE's gpu-strides.
std::uint32_t quad_cycles(const MemoryAccess& access);

}  // namespace gpusim::sim
