// Runs a built kernel in one of the modes, and sums up what happened.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "sim/exec/execution.hpp"
#include "sim/input/staging.hpp"
#include "sim/run/build.hpp"
#include "sim/run/census_taker.hpp"
#include "sim/run/thread_quota.hpp"
#include "sim/timing/counters.hpp"
#include "sim/timing/gpu_plan.hpp"
#include "sim/timing/memory/carve_out.hpp"
#include "sim/timing/observer.hpp"

namespace gpusim::sim {

enum class RunMode : std::uint8_t { Auto, Full, Sampled, Functional };
inline constexpr auto kRunModeNames = std::to_array<std::string_view>({"auto", "full", "sampled", "functional"});

struct Dump {
  std::string buffer;
  std::filesystem::path file;
};

// Told the part of the work that is done, from 0 to 1, many times a second. It may throw to stop the run.
using Progress = std::function<void(double)>;

struct SimulateOptions {
  RunMode mode = RunMode::Auto;
  std::uint32_t sample_sms = 6;  // of the quick estimate
  // Whether the context must hold what every block wrote, even if only a sample is timed.
  bool needs_memory = false;
  // Whether the plan's host arrays get what the launch writes. No other run may use them meanwhile.
  bool writes_host_arrays = false;
  std::vector<Dump> dumps;
  // Shown what the launch leaves, whenever every block is executed anyway: by the run, or by a shared census.
  std::function<void(const Context&)> on_memory;
  ExecutionOptions execution;
  unsigned threads = 1;
  // If given, it is asked once, just before the timing, which then uses the lease's threads.
  LeaseThreads lease_threads;
  CachePreference cache_preference = CachePreference::None;
  L2Start l2_start = L2Start::Empty;
  // The lines that earlier launches left in L2, the oldest first.
  std::shared_ptr<const std::vector<LineId>> warm_lines;
  // Hears the timed blocks; with one, the run keeps to one thread.
  Observer* observer = nullptr;
  SchedulerFactory scheduler;  // in place of the architecture's
  Progress progress;
  Cutoff cutoff;  // of the timing; not for a run whose memory or output is wanted
  // For the automatic mode. Without a taker, the census is of this very build.
  std::function<CensusTaker&()> census_taker;
  // What each block executes, if the launch has been run already. Then its first rounds may stand for it.
  std::shared_ptr<const std::vector<float>> block_instructions;
  std::uint64_t census_limit = kDefaultCensusLimit;
};

// Counts are for the whole launch, extrapolated if it was sampled. A functional run has only the counts of
// instructions.
struct Timing {
  RunMode mode = RunMode::Full;  // never Auto
  std::string mode_note;         // why every block is timed, or what went unchecked
  isa::Dim3 grid;
  std::uint64_t timed_blocks = 0;
  Cycles cycles;  // with the launch overhead
  // If the cutoff stopped the run: the cycles that it had reached. Then `cycles` and the counts are estimates.
  std::optional<Cycles> stopped_after;
  double clock_mhz = 1;
  // As the machine would issue them, so a division counts as its whole sequence.
  std::uint64_t wave_instructions = 0;
  std::uint64_t flops = 0;
  double active_lanes = 0;      // their mean share, over the instructions that EXEC masks
  int l1_bytes = 0;             // what shared memory left of it
  bool stores_nothing = false;  // to global memory, in the blocks that were executed; nor does it print
  Counters counters;
};

struct Result {
  Build build;
  Timing timing;
};

// For a part of the grid, whose printing would be a part of the output.
ExecutionOptions silent_options(const Arch& arch, ExecutionOptions options);

// Both throw InputError if the kernel cannot launch, and KernelFault.

// The context keeps the launch's writes, unless only a sample ran: a census and a sample each run on a snapshot.
Timing simulate(const Arch& arch, const Build& build, Context& context, const Launch& launch,
                const SimulateOptions& options = {});
// On a snapshot of the plan's buffers if they are `staged` already, and otherwise on new ones.
Timing simulate(const Arch& arch, const Build& build, const LaunchPlan& plan, const SimulateOptions& options = {},
                const StagedBuffers* staged = nullptr);

}  // namespace gpusim::sim
