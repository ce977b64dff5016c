// Two rough models of how long blocks take on a GPU, which tell whether a sample of them takes as long as all.
#pragma once

#include <cstdint>
#include <span>

namespace gpusim::sim {

struct Makespan {
  double time = 0;
  std::size_t last = 0;  // the block that ends last
};

// Blocks of these lengths start in order, each in the first of `slots` to be free, and do not slow each other.
Makespan latency_bound_makespan(std::span<const float> lengths, std::uint64_t slots);

// The same, but the blocks of an SM share its time equally.
Makespan issue_bound_makespan(std::span<const float> lengths, std::uint32_t sms, int blocks_per_sm);

}  // namespace gpusim::sim
