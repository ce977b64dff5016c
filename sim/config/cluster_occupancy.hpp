// How many of a launch's clusters the whole GPU holds at once.
#pragma once

#include "isa/target/occupancy.hpp"
#include "sim/config/arch.hpp"

namespace gpusim::sim {

struct ClusterOccupancy {
  int resident_clusters = 0;  // as cudaOccupancyMaxActiveClusters gives it; 0 if the kernel cannot launch
  int idle_sms = 0;           // that hold no block even then
};

// A cluster lies in one GPC, with each block on an SM of its own.
ClusterOccupancy cluster_occupancy(const Arch& arch, int blocks_per_cluster, int blocks_per_sm);

// The usage of the same kernel when it is launched in clusters of so many blocks.
isa::Usage in_clusters(const Arch& arch, isa::Usage usage, int blocks_per_cluster);

}  // namespace gpusim::sim
