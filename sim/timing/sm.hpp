// One SM (CU). It connects its units, and is all that the rest of the GPU sees of them.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/timing/issue_stage.hpp"
#include "sim/timing/load_store_unit.hpp"
#include "sim/timing/memory/host_cache.hpp"
#include "sim/timing/memory/sm_memory.hpp"
#include "sim/timing/pipes.hpp"
#include "sim/timing/resident_blocks.hpp"
#include "sim/timing/sm_setup.hpp"

namespace gpusim::sim {

class alignas(kHostLineBytes) Sm {
 public:
  Sm(const SmSetup& setup, SmWorker& worker, std::uint32_t index);
  // Its units refer to each other.
  Sm(const Sm&) = delete;
  Sm& operator=(const Sm&) = delete;

  // The SM takes the block up when it next advances.
  void assign_block(const BlockAssignment& assignment) { assigned_.push_back(assignment); }

  // Issues what it can before `until` without hearing from L2 or the dispatcher.
  void advance(Instant until);
  // The SM sends no request and retires no block before this, whatever it is told.
  Instant earliest_output() const { return issue_.earliest_output(); }

  SmMemory& memory() { return memory_; }
  ResidentBlocks& blocks() { return blocks_; }
  const ResidentBlocks& blocks() const { return blocks_; }

 private:
  Pipes pipes_;
  SmMemory memory_;
  ResidentBlocks blocks_;
  LoadStoreUnit load_store_;
  IssueStage issue_;
  std::vector<BlockAssignment> assigned_;
};

}  // namespace gpusim::sim
