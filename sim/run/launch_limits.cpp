#include "sim/run/launch_limits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/support/symbol_names.hpp"
#include "sim/input/launch_plan.hpp"
#include "sim/toolchain/ptx_text.hpp"

namespace gpusim::sim {
namespace {

std::string cluster_too_large(const Arch& arch, WideInt blocks) {
  return fmt::format("{} would refuse this launch: a cluster may have at most {} blocks, not {}", arch.target.name,
                     arch.clusters.most_blocks, blocks);
}

}  // namespace

void require_allowed_shape(const Arch& arch, const isa::LaunchSpec& launch) {
  const auto require = [&](std::uint64_t size, std::int64_t most, Position at, std::string_view what) {
    if (most == 0 || std::cmp_less_equal(size, most)) return;
    refuse_launch(
        launch, at,
        fmt::format("{} would refuse this launch: {} may be at most {}, not {}", arch.target.name, what, most, size));
  };
  const isa::Dim3 grid = launch.grid.value_or(isa::Dim3()), block = launch.block.value_or(isa::Dim3());
  require(grid.x, arch.launch.grid_x, launch.grid_at, "a grid's x");
  require(std::max(grid.y, grid.z), arch.launch.grid_yz, launch.grid_at, "a grid's y and z");
  require(block.z, arch.launch.block_z, launch.block_at, "a block's z");
  require(std::max({std::uint64_t{grid.x} * block.x, std::uint64_t{grid.y} * block.y, std::uint64_t{grid.z} * block.z}),
          arch.launch.threads_along_axis, launch.grid_at, "the threads along one axis");
  const isa::Dim3 cluster = launch.cluster.value_or(isa::Dim3());
  if (!arch.target.traits.clusters && cluster != isa::Dim3()) {
    refuse_launch(launch, launch.cluster_at,
                  fmt::format("this launch needs clusters (isa.clusters), which {} does not have; choose an "
                              "architecture that does",
                              arch.target.name));
  }
  if (const WideInt blocks = WideInt{cluster.x} * cluster.y * cluster.z; blocks > arch.clusters.most_blocks)
    refuse_launch(launch, launch.cluster_at, cluster_too_large(arch, blocks));
}

void check_cluster(const Arch& arch, Build& build) {
  const int blocks = build.usage.cluster_blocks;
  if (blocks > arch.clusters.most_blocks)
    throw error_at(build.compiled.program, build.kernel().location, cluster_too_large(arch, blocks));
  if (blocks > arch.clusters.portable_blocks) {
    build.compiled.notes.push_back(
        fmt::format("a cluster of over {} blocks needs the opt-in: cudaFuncSetAttribute(kernel, "
                    "cudaFuncAttributeNonPortableClusterSizeAllowed, 1)",
                    arch.clusters.portable_blocks));
  }
}

void check_shared_memory(const Arch& arch, const Input& input, Build& build) {
  // A .isa file has no vendor's build to be refused.
  const std::int64_t most = arch.launch.static_shared_bytes;
  if (most == 0 || (input.vendor.units.empty() && !input.vendor.built) || input.vendor.is_for_amd()) return;
  const isa::AllocationSummary& summary = build.compiled.summary;
  const std::int64_t fixed = summary.shared_bytes - summary.shared_spill_bytes;
  // ptxas lifts the limit for a target such as sm_90a.
  const bool is_lifted = build.is_real() || target_of_ptx(input.vendor.units.front().text).ends_with('a');
  if (fixed > most && !is_lifted) {
    throw error_at(
        build.compiled.program, build.kernel().location,
        fmt::format("{} has {} bytes of static shared memory, and CUDA builds at most {}; make the rest dynamic",
                    plain_name(build.kernel().name), fixed, most));
  }
  // Triton, which fixes the size of the block, opts in by itself.
  if (input.launch.shared_bytes > 0 && !build.kernel().directives.required_block &&
      fixed + input.launch.shared_bytes > most) {
    build.compiled.notes.push_back(
        fmt::format("over {} KiB of shared memory needs the opt-in: cudaFuncSetAttribute(kernel, "
                    "cudaFuncAttributeMaxDynamicSharedMemorySize, {})",
                    most >> 10, input.launch.shared_bytes));
  }
}

}  // namespace gpusim::sim
