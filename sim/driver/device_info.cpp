#include "sim/driver/device_info.hpp"

#include <algorithm>
#include <cmath>

#include "isa/front/sass/import.hpp"

namespace gpusim::sim {

protocol::DeviceInfo device_info(const Arch& arch) {
  const isa::Target& target = arch.target;
  const auto limit_or = [](std::int64_t limit, std::int64_t otherwise) {
    return static_cast<std::uint32_t>(std::min<std::int64_t>(limit != 0 ? limit : otherwise, INT32_MAX));
  };
  const int waves = target.simds * target.slots.waves_per_simd;
  const auto threads = static_cast<std::uint32_t>(target.slots.threads_per_block);
  const std::uint32_t grid_yz = limit_or(arch.launch.grid_yz, INT32_MAX);
  const int cluster_blocks = target.traits.clusters ? arch.clusters.most_blocks : 0;
  // Memory moves data on both edges of its clock.
  const double memory_khz = arch.dram.gb_per_s * 1e6 / (2.0 * arch.dram.bus_bits / 8);
  protocol::DeviceInfo info{
      .sms = arch.sms,
      .wave_size = target.wave_size,
      .clock_khz = static_cast<std::int32_t>(std::lround(arch.clock_mhz * 1000)),
      .threads_per_block = target.slots.threads_per_block,
      .threads_per_sm = waves * target.wave_size,
      .blocks_per_sm = target.slots.blocks_per_sm != 0 ? target.slots.blocks_per_sm : waves,
      .registers_per_sm = target.simds * target.vector.registers * target.wave_size,
      .largest_block = {threads, threads, limit_or(arch.launch.block_z, threads)},
      .largest_grid = {limit_or(arch.launch.grid_x, INT32_MAX), grid_yz, grid_yz},
      .shared_per_sm = target.shared.bytes,
      .shared_per_block = std::min<std::int32_t>(
          static_cast<std::int32_t>(limit_or(arch.launch.static_shared_bytes, INT32_MAX)), target.shared.max_per_block),
      .shared_per_block_opt_in = target.shared.max_per_block,
      .reserved_shared_per_block = target.shared.reserved_per_block,
      .l2_bytes = static_cast<std::int32_t>(limit_or(arch.l2.bytes, 0)),
      .memory_bus_bits = arch.dram.bus_bits,
      .memory_clock_khz = static_cast<std::int32_t>(limit_or(std::llround(memory_khz / 1000) * 1000, 1)),
      .cluster_blocks = cluster_blocks,
      .portable_cluster_blocks = std::min(cluster_blocks, arch.clusters.portable_blocks),
      .has_samplers = target.traits.samplers,
      .memory_bytes = static_cast<std::uint64_t>(arch.dram.bytes),
      .launch_us = static_cast<double>(arch.dispatch.launch_overhead.count()) / arch.clock_mhz,
      .dram_gb_per_s = arch.dram.gb_per_s,
      .host_gb_per_s = arch.host.gb_per_s,
      .host_latency_us = arch.host.latency_us};
  (arch.description.empty() ? target.name : arch.description).copy(info.name.data(), info.name.size() - 1);
  // A GPU that no vendor's compiler has a name for takes the newest PTX.
  (arch.machine_code.empty() ? "sm_" + std::to_string(isa::sass::kNewestTarget) : arch.machine_code)
      .copy(info.machine_code.data(), info.machine_code.size() - 1);
  return info;
}

}  // namespace gpusim::sim
