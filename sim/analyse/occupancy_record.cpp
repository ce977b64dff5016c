#include "sim/analyse/occupancy_record.hpp"

#include "sim/config/cluster_occupancy.hpp"
#include "sim/run/build.hpp"

namespace gpusim::sim {
namespace {

Record::Value value_or_null(std::optional<int> value) {
  return value ? Record::Value(std::int64_t{*value}) : Record::Value();
}

Record limit_record(const Arch& arch, const isa::Usage& usage, const isa::Occupancy& found, isa::ResourceLimit limit) {
  Record record;
  record.add("blocks", limit.blocks);
  const std::optional<Adjustable> field = adjustable(limit.resource, usage);
  if (!field) return record;
  const isa::Margin margin = isa::margin(arch.target, usage, field->used);
  return record.add("used", usage.*field->used)
      .add("charged", found.*field->charged)
      .add("keeps_up_to", value_or_null(margin.keeps))
      .add("gains_at", value_or_null(margin.gains));
}

}  // namespace

std::optional<Adjustable> adjustable(isa::Resource resource, const isa::Usage& usage) {
  switch (resource) {
    case isa::Resource::Vgprs:
      return {{usage.agprs > usage.vgprs ? &isa::Usage::agprs : &isa::Usage::vgprs, &isa::Occupancy::charged_vgprs}};
    case isa::Resource::Sgprs: return {{&isa::Usage::sgprs, &isa::Occupancy::charged_sgprs}};
    case isa::Resource::Shared: return {{&isa::Usage::shared_bytes, &isa::Occupancy::charged_shared_bytes}};
    default: return std::nullopt;
  }
}

Record occupancy_record(const Arch& arch, const isa::Usage& usage, std::optional<int> reported_waves) {
  const isa::Occupancy found = isa::occupancy(arch.target, usage);
  std::vector<std::string> limiters;
  for (const isa::Resource resource : found.limiters) limiters.emplace_back(isa::name_of(resource));
  Record limits;
  for (const isa::ResourceLimit& limit : found.limits) {
    limits.add(isa::name_of(limit.resource), limit_record(arch, usage, found, limit));
  }
  Record record;
  record.add("block_threads", usage.block_threads)
      .add("blocks_per_sm", found.blocks_per_sm)
      .add("waves_per_sm", found.waves_per_sm)
      .add("waves_per_simd", found.waves_per_simd);
  if (found.compiler_waves_per_simd)
    record.add("compiler_waves_per_simd", reported_waves.value_or(*found.compiler_waves_per_simd));
  record.add("limiters", limiters).add("limits", limits);
  if (usage.cluster_blocks > 0) {
    const ClusterOccupancy clusters = cluster_occupancy(arch, usage.cluster_blocks, found.blocks_per_sm);
    record.add("clusters", Record()
                               .add("blocks", usage.cluster_blocks)
                               .add("resident", clusters.resident_clusters)
                               .add("idle_sms", clusters.idle_sms));
  }
  if (!can_launch(arch, usage)) record.add("cannot_launch", why_no_launch(arch, usage));
  return record;
}

}  // namespace gpusim::sim
