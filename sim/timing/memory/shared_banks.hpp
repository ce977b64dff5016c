// How many passes over the banks of shared memory an access takes.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "sim/config/arch.hpp"
#include "sim/exec/memory_access.hpp"

namespace gpusim::sim {

// A wave is served in phases of as many lanes as fill the banks once. Within a phase, different words of one bank
// take a pass each; lanes at the same word share one, unless the access is atomic.
struct BankPasses {
  int taken = 0;
  int without_conflicts = 0;
};

BankPasses bank_passes(const SharedTiming& shared, const MemoryAccess& access, bool atomic);

// The same for lanes at any 32-bit addresses.
BankPasses bank_passes(const SharedTiming& shared, std::span<const std::uint32_t, kMaxLanes> addresses, LaneMask lanes,
                       std::uint32_t bytes, bool atomic);

// Caches one instruction's passes. They depend only on the distances between its lanes, which seldom change.
class BankMemo {
 public:
  BankPasses passes(const SharedTiming& shared, const MemoryAccess& access, bool atomic);

 private:
  std::array<std::uint32_t, kMaxLanes> distances_{};
  LaneMask lanes_ = 0;
  BankPasses passes_;
};

}  // namespace gpusim::sim
