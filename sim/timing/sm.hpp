// One SM (CU). It connects its units, and is all that the rest of the GPU sees of them.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sim/exec/host_cache.hpp"
#include "sim/timing/issue_stage.hpp"
#include "sim/timing/load_store_unit.hpp"
#include "sim/timing/memory/sm_memory.hpp"
#include "sim/timing/pipes.hpp"
#include "sim/timing/resident_blocks.hpp"
#include "sim/timing/sm_setup.hpp"

namespace gpusim::sim {

class alignas(kHostLineBytes) Sm {
 public:
  Sm(const SmSetup& setup, std::uint32_t index);
  // Its units refer to each other.
  Sm(const Sm&) = delete;
  Sm& operator=(const Sm&) = delete;

  // The SM starts the block when it next runs ahead.
  void assign_block(const BlockAssignment& assignment) { assigned_.push_back(assignment); }

  // Starts its new blocks, and executes ahead. It leaves its links alone, so L2 may be serving them meanwhile.
  void execute_ahead(RunAhead& run_ahead);
  void take_answers();
  // Issues what it can before `until` without hearing more from L2 and the dispatcher.
  void advance(Instant until, RunAhead& run_ahead) { issue_.run(until, run_ahead); }
  // The SM sends no request and retires no block before this, whatever it is told.
  Instant earliest_output() const { return issue_.earliest_output(); }

  const Counters& counters() const { return counters_; }
  void count_reuse_hits(RegisterCounters& counters) const { issue_.count_reuse_hits(counters); }
  SmMemory& memory() { return memory_; }
  L2Link& copy_link() { return async_.copy_engine().link(); }
  ResidentBlocks& blocks() { return blocks_; }
  const ResidentBlocks& blocks() const { return blocks_; }

 private:
  Counters counters_;
  Pipes pipes_;
  SmMemory memory_;
  ResidentBlocks blocks_;
  LoadStoreUnit load_store_;
  AsyncUnits async_;
  std::unique_ptr<SuppliedSchedulers> supplied_;
  IssueStage issue_;
  std::vector<BlockAssignment> assigned_;
};

}  // namespace gpusim::sim
