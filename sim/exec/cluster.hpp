// Blocks that are resident together, reach each other's shared memory, and have one barrier.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/device/launch.hpp"
#include "sim/exec/wave.hpp"

namespace gpusim::sim {

// Blocks and clusters are numbered with x fastest.
inline isa::Dim3 index_in(isa::Dim3 size, std::uint64_t number) {
  return {static_cast<std::uint32_t>(number % size.x), static_cast<std::uint32_t>(number / size.x % size.y),
          static_cast<std::uint32_t>(number / size.x / size.y)};
}
inline std::uint64_t number_in(isa::Dim3 size, isa::Dim3 index) {
  return index.x + size.x * (index.y + std::uint64_t{size.y} * index.z);
}
std::uint64_t block_in_cluster(const Launch& launch, std::uint64_t cluster, std::uint32_t rank);

// All of its blocks must have started before any of them runs.
class Cluster {
 public:
  explicit Cluster(std::uint32_t blocks) : blocks_(blocks) {}

  // By rank; null for a block that has ended.
  std::span<ThreadBlock* const> blocks() const { return blocks_; }
  void join(ThreadBlock& block);

  // The barrier counts whole waves, and those that have ended no longer count.
  void arrive(Wave& wave);
  void wait(Wave& wave);
  void end_wave(Wave& wave);
  // Whether the last arrival or end completed a phase. Each block's `released` then has the waves that go on.
  bool has_opened() const { return has_opened_; }

 private:
  void open_if_complete();

  std::vector<ThreadBlock*> blocks_;
  std::uint32_t live_waves_ = 0;
  std::uint32_t arrived_ = 0;
  std::uint32_t phase_ = 0;
  bool has_opened_ = false;
};

}  // namespace gpusim::sim
