#include "sim/config/cluster_occupancy.hpp"

#include <gmock/gmock.h>

#include <map>

#include "sim/config/load.hpp"

namespace gpusim::sim {
namespace {

// What cudaOccupancyMaxActiveClusters gave on an H100, by blocks on an SM, for these sizes of cluster.
TEST(ClusterOccupancy, IsTheH100s) {
  const std::vector<int> sizes{1, 2, 3, 4, 6, 8, 16};
  const std::map<int, std::vector<int>> measured{{1, {132, 66, 39, 30, 17, 15, 7}},
                                                 {2, {264, 132, 79, 62, 39, 30, 14}},
                                                 {3, {396, 198, 124, 92, 62, 45, 21}},
                                                 {4, {528, 264, 163, 124, 79, 62, 28}},
                                                 {8, {1056, 528, 327, 248, 163, 124, 58}}};
  const Arch h100 = load_arch("h100");
  for (const auto& [blocks_per_sm, clusters] : measured) {
    for (std::size_t i = 0; i < sizes.size(); ++i)
      EXPECT_EQ(cluster_occupancy(h100, sizes[i], blocks_per_sm).resident_clusters, clusters[i]) << sizes[i];
  }
}

TEST(ClusterOccupancy, CountsTheSmsThatHoldNoBlock) {
  Arch arch;
  arch.sms = 8;
  arch.clusters.gpcs = {6, 2};
  EXPECT_EQ(cluster_occupancy(arch, 2, 1).idle_sms, 0);
  EXPECT_EQ(cluster_occupancy(arch, 4, 1).idle_sms, 4);
  EXPECT_EQ(cluster_occupancy(arch, 4, 2).idle_sms, 2);
  EXPECT_EQ(cluster_occupancy(arch, 7, 2).resident_clusters, 0);
}

TEST(ClusterOccupancy, EvenClustersOfOneHaveFewerSlotsForBlocks) {
  const Arch h100 = load_arch("h100");
  const isa::Usage usage{.block_threads = 32, .vgprs = 16};
  EXPECT_EQ(isa::occupancy(h100.target, usage).blocks_per_sm, 32);
  const isa::Occupancy clustered = isa::occupancy(h100.target, in_clusters(h100, usage, 1));
  EXPECT_EQ(clustered.blocks_per_sm, 8);
  EXPECT_THAT(clustered.limiters, ::testing::ElementsAre(isa::Resource::ClusterSlots));
}

}  // namespace
}  // namespace gpusim::sim
