#include "sim/exec/cluster.hpp"

#include <utility>

#include "sim/exec/faults.hpp"
#include "sim/exec/thread_block.hpp"

namespace gpusim::sim {

std::uint64_t block_in_cluster(const Launch& launch, std::uint64_t cluster, std::uint32_t rank) {
  const isa::Dim3 grid = launch.grid, size = launch.cluster_size();
  const isa::Dim3 index = index_in({grid.x / size.x, grid.y / size.y, grid.z / size.z}, cluster);
  const isa::Dim3 within = index_in(size, rank);
  return number_in(grid, {index.x * size.x + within.x, index.y * size.y + within.y, index.z * size.z + within.z});
}

void Cluster::join(ThreadBlock& block) {
  blocks_[block.rank()] = &block;
  live_waves_ += static_cast<std::uint32_t>(block.waves().size());
}

void Cluster::arrive(Wave& wave) {
  if (wave.cluster_phase == phase_)
    fault(wave, first_lane(wave.exec), "arrives at its cluster's barrier again, before it has waited there");
  wave.cluster_phase = phase_;
  ++arrived_;
  open_if_complete();
}

void Cluster::wait(Wave& wave) {
  if (!wave.cluster_phase)
    fault(wave, first_lane(wave.exec), "waits at its cluster's barrier, at which it has not arrived");
  has_opened_ = false;
  if (std::exchange(wave.cluster_phase, std::nullopt) == phase_) wave.block->hold(wave, kClusterBarrier);
}

void Cluster::end_wave(Wave& wave) {
  if (wave.cluster_phase == phase_) --arrived_;
  --live_waves_;
  if (wave.block->finished()) blocks_[wave.block->rank()] = nullptr;
  open_if_complete();
}

void Cluster::open_if_complete() {
  has_opened_ = arrived_ > 0 && arrived_ == live_waves_;
  if (!has_opened_) return;
  arrived_ = 0;
  ++phase_;
  for (ThreadBlock* block : blocks_) {
    if (block != nullptr) block->release(~std::uint64_t{0}, kClusterBarrier);
  }
}

}  // namespace gpusim::sim
