#include "sim/timing/cluster_placement.hpp"

#include <algorithm>
#include <numeric>

namespace gpusim::sim {

ClusterPlacement::ClusterPlacement(std::span<const int> gpcs, int slots_per_sm, std::uint32_t cluster_blocks)
    : first_sms_{0}, cluster_blocks_(cluster_blocks) {
  for (const int sms : gpcs) first_sms_.push_back(first_sms_.back() + sms);
  std::vector<std::uint32_t> slots(slots_per_sm);
  std::iota(slots.rbegin(), slots.rend(), 0);
  free_slots_.assign(first_sms_.back(), slots);
}

// The emptiest SMs go first. Among the GPCs that have room, the one whose SMs would be least full wins, or the next in
// turn.
std::vector<BlockPlace> ClusterPlacement::take() {
  const std::size_t gpcs = first_sms_.size() - 1;
  const auto room = [&](std::uint32_t sm) { return free_slots_[sm].size(); };
  std::vector<std::uint32_t> best;
  std::size_t best_room = 0, chosen = 0;
  for (std::size_t turn = 0; turn < gpcs; ++turn) {
    const std::size_t gpc = (next_gpc_ + turn) % gpcs;
    std::vector<std::uint32_t> sms(first_sms_[gpc + 1] - first_sms_[gpc]);
    if (sms.size() < cluster_blocks_) continue;
    std::iota(sms.begin(), sms.end(), first_sms_[gpc]);
    std::ranges::stable_sort(sms, std::greater(), room);
    sms.resize(cluster_blocks_);
    if (room(sms.back()) <= best_room) continue;
    best_room = room(sms.back());
    best = std::move(sms);
    chosen = gpc;
  }
  std::vector<BlockPlace> places;
  for (const std::uint32_t sm : best) {
    places.push_back({sm, free_slots_[sm].back()});
    free_slots_[sm].pop_back();
    next_gpc_ = chosen + 1;
  }
  return places;
}

}  // namespace gpusim::sim
