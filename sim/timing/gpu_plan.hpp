// Which blocks a timed run covers, and on how much of the GPU.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/exec/execution.hpp"
#include "sim/timing/counters.hpp"
#include "sim/timing/memory/followers.hpp"
#include "sim/timing/memory/grid_sharing.hpp"
#include "sim/timing/observer.hpp"
#include "sim/timing/scheduling_policy.hpp"

namespace gpusim::sim {

// Dirty is how a benchmark leaves L2 when it clears it by writing a large buffer, as Triton's do_bench does.
enum class L2Start : std::uint8_t { Empty, Dirty };
inline constexpr auto kL2StartNames = std::to_array<std::string_view>({"empty", "dirty"});

struct GpuPlan;

// An unfinished run between two windows. It is the same on any number of threads.
struct RunSoFar {
  const GpuPlan& plan;
  Cycles cycles;  // it will take no fewer
  std::function<Counters()> counters;
};
// Stops a run by giving the share of its work that is done. The result is then scaled up from that part.
using Cutoff = std::function<std::optional<double>(const RunSoFar&)>;

struct GpuPlan {
  std::uint32_t sms = 1;
  int blocks_per_sm = 1;
  int l1_bytes = 0;
  // The blocks to run, in order; if empty, the whole grid.
  std::vector<std::uint64_t> blocks;
  // The part of the memory system, and of the dispatcher's time, that the run has to itself.
  double memory_share = 1;
  // The other blocks' traffic is either estimated, or replayed from a trace by strata, one for each of `blocks`.
  GridSharing sharing;
  const AccessTrace* trace = nullptr;
  std::vector<Stratum> strata;
  L2Start l2_start = L2Start::Empty;
  // The lines that earlier launches left in L2, the oldest first.
  std::span<const LineId> warm_lines;
  Observer* observer = nullptr;
  SchedulerFactory scheduler;
  Cutoff cutoff;
  BlockProgress progress;
  // About what one block executes, if known, so that progress shows while long blocks run.
  std::uint64_t block_instructions = 0;
  unsigned threads = 1;
};

}  // namespace gpusim::sim
