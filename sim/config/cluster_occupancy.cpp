#include "sim/config/cluster_occupancy.hpp"

#include <algorithm>

namespace gpusim::sim {

ClusterOccupancy cluster_occupancy(const Arch& arch, int blocks_per_cluster, int blocks_per_sm) {
  ClusterOccupancy found{.idle_sms = arch.sms};
  for (const int sms : arch.clusters.gpcs.empty() ? std::vector{arch.sms} : arch.clusters.gpcs) {
    const int clusters = sms < blocks_per_cluster ? 0 : sms * blocks_per_sm / blocks_per_cluster;
    found.resident_clusters += clusters;
    found.idle_sms -= std::min(sms, clusters * blocks_per_cluster);
  }
  return found;
}

isa::Usage in_clusters(const Arch& arch, isa::Usage usage, int blocks_per_cluster) {
  if (!arch.target.traits.clusters) return usage;
  usage.cluster_blocks = blocks_per_cluster;
  usage.cluster_slots = arch.clusters.blocks_per_sm;
  return usage;
}

}  // namespace gpusim::sim
