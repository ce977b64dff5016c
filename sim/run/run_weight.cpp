#include "sim/run/run_weight.hpp"

#include <algorithm>

#include "sim/timing/run_gpu.hpp"
#include "sim/timing/wave_timing.hpp"

namespace gpusim::sim {
namespace {

// Two runs of this size leave 50 of the 150 MiB to the program, its builds and a part of the census.
constexpr std::uint64_t kMostLightBytes = 50 << 20;
// About what an SM's tags, queues and counters take.
constexpr std::uint64_t kBytesPerSm = 96 << 10;

std::uint64_t timed_blocks_of(const Execution& execution, const GpuPlan& plan) {
  return plan.blocks.empty() ? execution.launch().grid.count() : plan.blocks.size();
}

}  // namespace

std::uint64_t resident_host_bytes(const Execution& execution, const GpuPlan& plan) {
  const isa::Resources& resources = execution.program().functions[0].resources;
  const std::uint64_t warps = execution.wave_size() / kWarpLanes;
  const std::uint64_t registers =
      sizeof(Row) * (execution.code().rows_per_wave + warps * execution.code().rows_per_warp);
  const std::uint64_t stack = std::uint64_t{resources.stack_bytes} * execution.wave_size();
  const std::uint64_t bursts = 2 * Burst::kMostRecords * sizeof(LineAccess);
  const std::uint64_t wave = sizeof(Wave) + sizeof(WaveTiming) + registers + stack + bursts;
  const std::uint64_t block = sizeof(ThreadBlock) + resources.shared_bytes + execution.launch().shared_bytes +
                              execution.waves_per_block() * wave;
  const std::uint64_t timed = timed_blocks_of(execution, plan);
  return block * std::min(timed, std::uint64_t{plan.sms} * plan.blocks_per_sm) +
         kBytesPerSm * std::min<std::uint64_t>(timed, plan.sms);
}

RunWeight weight_of(const Execution& execution, const GpuPlan& plan, std::uint64_t written_bytes) {
  // A run that cannot use a second thread would leave it idle, and double the wait.
  GpuPlan on_two = plan;
  on_two.threads = 2;
  if (usable_threads(execution, on_two) == 1) return RunWeight::Light;
  // Two runs have two copies of what is written, where the bound allows 1.5, so each is a quarter over. A sample writes
  // at most half of a copy.
  const std::uint64_t excess_copy = plan.blocks.empty() ? written_bytes / 4 : 0;
  return resident_host_bytes(execution, plan) + excess_copy > kMostLightBytes ? RunWeight::Heavy : RunWeight::Light;
}

}  // namespace gpusim::sim
