// Finds room for clusters. Each takes a block slot on as many different SMs of one GPC, and the GPCs take turns.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace gpusim::sim {

struct BlockPlace {
  std::uint32_t sm = 0;
  std::uint32_t block_slot = 0;
};

class ClusterPlacement {
 public:
  // `gpcs` has the number of SMs in each, which are numbered through.
  ClusterPlacement(std::span<const int> gpcs, int slots_per_sm, std::uint32_t cluster_blocks);

  // By rank; empty if no GPC has room.
  std::vector<BlockPlace> take();
  void free(BlockPlace place) { free_slots_[place.sm].push_back(place.block_slot); }

 private:
  std::vector<std::uint32_t> first_sms_;                // of each GPC, and then the number of SMs
  std::vector<std::vector<std::uint32_t>> free_slots_;  // by SM
  std::uint32_t cluster_blocks_;
  std::size_t next_gpc_ = 0;
};

}  // namespace gpusim::sim
