// Transaction barriers: phases that complete once their arrivals and their bytes have all come.
#pragma once

#include <cstdint>
#include <string>

#include "sim/exec/addressing.hpp"

namespace gpusim::sim {

struct MbarrierChange {
  std::uint32_t arrivals = 0;
  std::int32_t bytes = 0;  // more that are expected; negative for those that have come
  bool drops = false;      // later phases expect that many arrivals fewer
};

// These throw KernelFault.
SharedBytes mbarrier_at(const Op& op, Wave& wave, int lane, std::uint32_t address);
// Wakes the waves that sleep on it if its phase completes, and adds to the effects. Gives the state before.
std::uint64_t update_mbarrier(Wave& wave, int lane, const SharedBytes& mbarrier, MbarrierChange change);

void initialise_mbarrier(const SharedBytes& mbarrier, std::uint32_t arrivals);
bool has_completed(const SharedBytes& mbarrier, std::uint32_t parity);

// Its address, and what its open phase still needs.
std::string describe_mbarrier(const ThreadBlock& block, std::uint32_t offset);

}  // namespace gpusim::sim
