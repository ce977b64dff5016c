#include "sim/study/simulate.hpp"

#include <fmt/core.h>

#include "sim/core/gpu.hpp"
#include "sim/exec/functional.hpp"
#include "sim/launch/kernel_names.hpp"
#include "sim/memory/sm_memory.hpp"

namespace gpusim::sim {
namespace {

BlockCallback as_share_of(std::uint64_t blocks, const Progress& progress) {
  if (!progress) return {};
  return [=](std::uint64_t finished) { progress(static_cast<double>(finished) / static_cast<double>(blocks)); };
}

GpuPlan plan_for(const Arch& arch, const Build& build, const SimulateOptions& options) {
  const isa::Occupancy& occupancy = build.occupancy;
  return {.sms = static_cast<std::uint32_t>(arch.sms),
          .blocks_per_sm = occupancy.blocks_per_sm,
          .l1_bytes = l1_bytes_left(arch.l1, occupancy.blocks_per_sm * occupancy.charged_shared_bytes),
          .observer = options.observer};
}

void sum_instructions(const Arch& arch, const Code& code, Timing& timing) {
  std::uint64_t lanes = 0;
  std::uint64_t active_lanes = 0;
  for (std::uint32_t pc = 0; pc < code.size(); ++pc) {
    const isa::Instruction& instruction = code.instruction(pc);
    const InstructionCounters& counts = timing.counters.instructions[pc];
    timing.wave_instructions += counts.executions * arch.target.cost(instruction).instructions;
    if (isa::is_scalar(instruction) || isa::is_terminator(instruction)) continue;
    const std::uint64_t all = counts.executions * arch.target.wave_size;
    const std::uint64_t active = all - std::min(all, counts.idle_lanes);
    lanes += all;
    active_lanes += active;
    timing.flops += active * isa::flops_per_lane(instruction);
  }
  timing.active_lanes = lanes == 0 ? 1 : static_cast<double>(active_lanes) / static_cast<double>(lanes);
}

}  // namespace

Timing simulate(const Arch& arch, const Build& build, const Launch& launch, const SimulateOptions& options) {
  if (build.occupancy.blocks_per_sm == 0) {
    throw InputError(fmt::format("{} cannot launch on {}: {}", plain_name(build.kernel().name), arch.target.name,
                                 why_no_launch(arch, build.usage)));
  }
  DeviceOptions device_options = options.device;
  device_options.sm_count = arch.sms;
  Device device(build.compiled.program, launch, device_options);
  // A misspelt name should not cost a whole run.
  for (const Dump& dump : options.dumps) device.memory().named(dump.buffer);

  Timing timing{.mode = options.mode, .grid = launch.grid};
  const BlockCallback progress = as_share_of(launch.grid.count(), options.progress);
  if (options.mode == Mode::Functional) {
    timing.wave_instructions = run_functional(device, progress);
  } else {
    GpuPlan plan = plan_for(arch, build, options);
    plan.progress = progress;
    GpuResult result = run_gpu(arch, device, plan);
    timing.mode = Mode::Full;
    timing.timed_blocks = launch.grid.count();
    timing.cycles = result.cycles + arch.dispatch.launch_overhead;
    timing.l1_bytes = plan.l1_bytes;
    timing.counters = std::move(result.counters);
    sum_instructions(arch, device.code(), timing);
  }
  for (const Dump& dump : options.dumps) device.memory().dump(dump.buffer, dump.file);
  return timing;
}

}  // namespace gpusim::sim
