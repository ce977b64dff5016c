// How many waves stay resident, and the register budgets that come from inverting that.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "isa/target/resources.hpp"

namespace gpusim::isa {

// What a kernel asks of an SM. Register counts include the reserved ones, as compilers report them.
struct Usage {
  int block_threads = 1;
  int vgprs = 0;
  int agprs = 0;
  int sgprs = 0;
  int shared_bytes = 0;
  int barriers = 1;  // the highest that it names, plus one
  // Of a launch with clusters: the blocks of each, and the most that an SM then holds.
  int cluster_blocks = 0;
  int cluster_slots = 0;
};

// With the whole budget spent: on VGPRs as far as a wave can name them, and the rest on AGPRs.
Usage with_vector_budget(const SmResources& sm, Usage usage, int budget);

// The least vector budget that holds its VGPRs and AGPRs.
int vectors_used(const VectorFile& file, const Usage& usage);

enum class Resource { Vgprs, Sgprs, Shared, WaveSlots, BlockSlots, Barriers, BlockSize, ClusterSlots };

// The name used in JSON and CSV.
std::string_view name_of(Resource resource);

struct ResourceLimit {
  Resource resource;
  // Blocks that would fit if only this resource counted.
  int blocks;
};

struct Occupancy {
  int waves_per_block = 0;
  // 0 if the kernel cannot launch.
  int blocks_per_sm = 0;
  int waves_per_sm = 0;
  // On the fullest SIMD.
  int waves_per_simd = 0;
  // What LLVM prints, where the target's compiler prints one.
  std::optional<int> compiler_waves_per_simd;
  // After rounding: per lane, per wave and per block.
  int charged_vgprs = 0;
  int charged_sgprs = 0;
  int charged_shared_bytes = 0;
  // Every resource that the kernel uses and the SM can run out of.
  std::vector<ResourceLimit> limits;
  // Those of `limits` that allow no more than `blocks_per_sm`.
  std::vector<Resource> limiters;
};

Occupancy occupancy(const SmResources& sm, const Usage& usage);

// The occupancy that a register budget must allow. The default asks only that one block launches.
struct OccupancyGoal {
  int blocks_per_sm = 1;
  // By the compiler's figure where there is one, as `amdgpu_waves_per_eu` means it.
  int waves_per_simd = 0;
};

// The largest value of one field of `usage` that meets `goal` with the other fields unchanged, if any does.
std::optional<int> most_allowed(const SmResources& sm, Usage usage, int Usage::*field, OccupancyGoal goal = {});

// The largest vector budget that meets `goal`. It covers AGPRs too in a unified file, and each file in a split one.
// `usage`'s own vector registers are ignored.
std::optional<int> most_vector_registers(const SmResources& sm, Usage usage, OccupancyGoal goal = {});

// The same for scalar registers, reserved ones included.
std::optional<int> most_scalar_registers(const SmResources& sm, const Usage& usage, OccupancyGoal goal = {});

// The least goal for which a compiler arrives at exactly this vector budget, if there is one.
std::optional<int> least_goal_for(const SmResources& sm, int threads, int OccupancyGoal::*field, int budget);

struct OccupancyStep {
  int vector_registers;
  int blocks_per_sm;
  int waves_per_simd;
};

// The largest vector budget of every occupancy level that the kernel can reach, from the largest budget down.
std::vector<OccupancyStep> occupancy_steps(const SmResources& sm, Usage usage);

// The largest vector budget that the register file could give one wave.
int largest_vector_budget(const SmResources& sm);

// How far one field of a kernel's usage is from changing the occupancy.
struct Margin {
  // The largest value that keeps the present occupancy.
  std::optional<int> keeps;
  // The largest value that gains a block, if cutting this field alone can.
  std::optional<int> gains;
  int blocks_after_gain = 0;
};

Margin margin(const SmResources& sm, const Usage& usage, int Usage::*field);

}  // namespace gpusim::isa
