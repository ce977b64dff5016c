#include "sim/timing/memory/carve_out.hpp"

#include <algorithm>

namespace gpusim::sim {
namespace {

// The driver leaves room for more blocks than are resident, but not for the largest ones. This is the rule that the
// carve_out_* probes show; NVIDIA documents none.
int bytes_wanted(const Arch& arch, const isa::Usage& usage, const isa::Occupancy& occupancy) {
  constexpr int kRoomPerBlock = 2;
  constexpr int kIdleBlockThreads = 256;  // larger blocks get less of the idle carve-out, in proportion
  const int needed = occupancy.blocks_per_sm * occupancy.charged_shared_bytes;
  if (usage.shared_bytes == 0) {
    return std::max(needed,
                    arch.l1.idle_carve_out * kIdleBlockThreads / std::max(kIdleBlockThreads, usage.block_threads));
  }
  if (usage.block_threads >= arch.target.slots.threads_per_block) return needed;
  const int roomy = std::min(kRoomPerBlock * occupancy.blocks_per_sm, arch.target.slots.blocks_per_sm) *
                    occupancy.charged_shared_bytes;
  return std::max(needed, std::min(roomy, arch.l1.roomy_carve_out));
}

}  // namespace

int l1_bytes_left(const Arch& arch, const isa::Usage& usage, const isa::Occupancy& occupancy,
                  CachePreference preference) {
  const L1Config& l1 = arch.l1;
  if (l1.carve_outs.empty()) return l1.bytes;
  const int wanted =
      std::max(bytes_wanted(arch, usage, occupancy), preference == CachePreference::Shared ? l1.carve_outs.back() : 0);
  const auto fitting = std::ranges::lower_bound(l1.carve_outs, wanted);
  return std::max(0, l1.bytes - (fitting == l1.carve_outs.end() ? wanted : *fitting));
}

}  // namespace gpusim::sim
