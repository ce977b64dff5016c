#include "isa/target/occupancy.hpp"

#include <algorithm>
#include <array>

#include "isa/support/rounding.hpp"

namespace gpusim::isa {
namespace {

int charged_vgprs(const VectorFile& file, const Usage& usage) {
  const int used = std::max(vectors_used(file, usage), 1);
  const bool doubled = std::ranges::count(file.double_granule_at, used) > 0;
  return round_up(used, doubled ? 2 * file.granule : file.granule);
}

int most_sgprs_per_wave(const ScalarFile& file) {
  // A kernel that needs every special register reports more than the usual reserve.
  constexpr int kMostSpecialRegisters = 6;
  return file.max_per_wave + (file.reserved > 0 ? std::max(file.reserved, kMostSpecialRegisters) : 0);
}

std::vector<ResourceLimit> resource_limits(const SmResources& sm, const Usage& usage, const Occupancy& charged) {
  const auto whole_blocks = [&](int waves_per_simd) { return sm.simds * waves_per_simd / charged.waves_per_block; };
  std::vector<ResourceLimit> limits;

  const bool addressable = usage.vgprs <= sm.vector.max_per_wave && usage.agprs <= sm.vector.max_agprs;
  limits.push_back({Resource::Vgprs, addressable ? whole_blocks(sm.vector.registers / charged.charged_vgprs) : 0});
  if (usage.sgprs > most_sgprs_per_wave(sm.scalar)) {
    limits.push_back({Resource::Sgprs, 0});
  } else if (sm.scalar.registers > 0 && usage.sgprs > 0) {
    limits.push_back({Resource::Sgprs, whole_blocks(sm.scalar.registers / charged.charged_sgprs)});
  }
  if (charged.charged_shared_bytes > 0) {
    const bool fits = usage.shared_bytes <= sm.shared.max_per_block;
    limits.push_back({Resource::Shared, fits ? sm.shared.bytes / charged.charged_shared_bytes : 0});
  }
  limits.push_back({Resource::WaveSlots, whole_blocks(sm.slots.waves_per_simd)});
  if (sm.slots.blocks_per_sm > 0) limits.push_back({Resource::BlockSlots, sm.slots.blocks_per_sm});
  if (usage.cluster_slots > 0) limits.push_back({Resource::ClusterSlots, usage.cluster_slots});
  if (sm.slots.barriers_per_sm > 0 && charged.waves_per_block > 1) {
    limits.push_back({Resource::Barriers, sm.slots.barriers_per_sm / std::max(usage.barriers, 1)});
  }
  if (usage.block_threads > sm.slots.threads_per_block) limits.push_back({Resource::BlockSize, 0});
  return limits;
}

// LLVM does not cut the register limits to whole blocks, divides LDS byte for byte, and has its own SGPR table.
int compiler_waves(const SmResources& sm, const Usage& usage, const Occupancy& hardware) {
  int waves = std::min(sm.slots.waves_per_simd, sm.vector.registers / hardware.charged_vgprs);
  if (!sm.scalar.compiler_steps.empty()) {
    const auto passed = std::ranges::count_if(sm.scalar.compiler_steps, [&](int top) { return usage.sgprs > top; });
    waves = std::min(waves, sm.scalar.compiler_top_waves - static_cast<int>(passed));
  }
  for (const ResourceLimit& limit : hardware.limits) {
    if (limit.resource == Resource::Vgprs || limit.resource == Resource::Sgprs) continue;
    const bool unrounded = limit.resource == Resource::Shared && usage.shared_bytes > 0;
    const int blocks = unrounded ? sm.shared.bytes / usage.shared_bytes : limit.blocks;
    waves = std::min(waves, divide_up(blocks * hardware.waves_per_block, sm.simds));
  }
  return waves;
}

bool meets(const Occupancy& result, OccupancyGoal goal) {
  return result.blocks_per_sm >= std::max(goal.blocks_per_sm, 1) &&
         result.compiler_waves_per_simd.value_or(result.waves_per_simd) >= goal.waves_per_simd;
}

// Occupancy never rises with use, so each inverse is a bisection of the one forward function.
template <class Holds>
std::optional<int> largest_where(int low, int high, Holds holds) {
  if (low > high || !holds(low)) return std::nullopt;
  while (low < high) {
    const int middle = low + (high - low + 1) / 2;
    if (holds(middle)) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

}  // namespace

Usage with_vector_budget(const SmResources& sm, Usage usage, int budget) {
  usage.vgprs = std::min(budget, sm.vector.max_per_wave);
  usage.agprs = budget - usage.vgprs;
  return usage;
}

int vectors_used(const VectorFile& file, const Usage& usage) {
  return file.agpr_file == AgprFile::Unified && usage.agprs > 0
             ? round_up(usage.vgprs, file.agpr_alignment) + usage.agprs
             : std::max(usage.vgprs, usage.agprs);
}

std::string_view name_of(Resource resource) {
  constexpr std::array<std::string_view, 8> kNames{"vgprs",       "sgprs",    "shared",     "wave_slots",
                                                   "block_slots", "barriers", "block_size", "cluster_slots"};
  return kNames.at(static_cast<std::size_t>(resource));
}

Occupancy occupancy(const SmResources& sm, const Usage& usage) {
  Occupancy result;
  result.waves_per_block = divide_up(std::max(usage.block_threads, 1), sm.wave_size);
  result.charged_vgprs = charged_vgprs(sm.vector, usage);
  result.charged_sgprs = round_up(usage.sgprs, sm.scalar.granule);
  result.charged_shared_bytes = round_up(usage.shared_bytes + sm.shared.reserved_per_block, sm.shared.granule);
  result.limits = resource_limits(sm, usage, result);

  result.blocks_per_sm = std::ranges::min(result.limits, {}, &ResourceLimit::blocks).blocks;
  result.waves_per_sm = result.blocks_per_sm * result.waves_per_block;
  result.waves_per_simd = divide_up(result.waves_per_sm, sm.simds);
  for (const ResourceLimit& limit : result.limits) {
    if (limit.blocks == result.blocks_per_sm) result.limiters.push_back(limit.resource);
  }
  if (sm.compiler_reports_occupancy) {
    result.compiler_waves_per_simd = result.blocks_per_sm > 0 ? compiler_waves(sm, usage, result) : 0;
  }
  return result;
}

std::optional<int> most_allowed(const SmResources& sm, Usage usage, int Usage::*field, OccupancyGoal goal) {
  const int ceiling = std::max({sm.shared.bytes, sm.slots.threads_per_block, sm.vector.registers});
  return largest_where(field == &Usage::block_threads ? 1 : 0, ceiling, [&](int value) {
    usage.*field = value;
    return meets(occupancy(sm, usage), goal);
  });
}

int largest_vector_budget(const SmResources& sm) {
  const int agprs = sm.vector.agpr_file == AgprFile::Unified ? sm.vector.max_agprs : 0;
  return std::min(sm.vector.registers, sm.vector.max_per_wave + agprs);
}

std::optional<int> most_vector_registers(const SmResources& sm, Usage usage, OccupancyGoal goal) {
  return largest_where(1, largest_vector_budget(sm),
                       [&](int budget) { return meets(occupancy(sm, with_vector_budget(sm, usage, budget)), goal); });
}

std::optional<int> most_scalar_registers(const SmResources& sm, const Usage& usage, OccupancyGoal goal) {
  const std::optional<int> most = most_allowed(sm, usage, &Usage::sgprs, goal);
  if (!most) return std::nullopt;
  return std::min(*most, sm.scalar.max_per_wave + sm.scalar.reserved);
}

std::optional<int> least_goal_for(const SmResources& sm, int threads, int OccupancyGoal::*field, int budget) {
  for (OccupancyGoal goal{1, 0};
       const std::optional<int> most = most_vector_registers(sm, {.block_threads = threads}, goal); ++(goal.*field)) {
    if (*most == budget) return std::max(1, goal.*field);
    if (*most < budget) break;
  }
  return std::nullopt;
}

std::vector<OccupancyStep> occupancy_steps(const SmResources& sm, Usage usage) {
  std::vector<OccupancyStep> steps;
  OccupancyGoal goal;
  while (const std::optional<int> budget = most_vector_registers(sm, usage, goal)) {
    if (*budget < sm.vector.smallest_cap) break;
    const Occupancy reached = occupancy(sm, with_vector_budget(sm, usage, *budget));
    steps.push_back({*budget, reached.blocks_per_sm, reached.waves_per_simd});
    goal.blocks_per_sm = reached.blocks_per_sm + 1;
  }
  return steps;
}

Margin margin(const SmResources& sm, const Usage& usage, int Usage::*field) {
  const int blocks = occupancy(sm, usage).blocks_per_sm;
  Margin result;
  if (blocks > 0) result.keeps = most_allowed(sm, usage, field, {.blocks_per_sm = blocks});
  result.gains = most_allowed(sm, usage, field, {.blocks_per_sm = blocks + 1});
  if (result.gains) {
    Usage cut = usage;
    cut.*field = *result.gains;
    result.blocks_after_gain = occupancy(sm, cut).blocks_per_sm;
  }
  return result;
}

}  // namespace gpusim::isa
