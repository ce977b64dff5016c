#include "sim/config/fields.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "sim/config/field_reader.hpp"
#include "sim/config/schedulers.hpp"

namespace gpusim::sim {
namespace {

constexpr Range kCycles{0, 1'000'000};
constexpr Range kSomeCycles{1, 1'000'000};
constexpr Range kCount{0, 4096};
constexpr Range kSomeCount{1, 4096};
constexpr Range kWays{1, 32};
constexpr Range kSmBytes{0, 16 << 20};
constexpr Range kChipBytes{0, std::int64_t{4} << 30};
constexpr double kLeastRate = 0.01;
constexpr double kMostRate = 1e6;
constexpr double kLongestInterval = 10'000;

void read_identity(FieldReader& in, Arch& arch) {
  in.section("");
  in.text("name", arch.target.name);
  in.choice("vocabulary", arch.vocabulary, kVocabularyNames);
  in.integer("sms", arch.sms, kSomeCount);
  in.real("clock_mhz", arch.clock_mhz, 1, 100'000);
  in.from_here(Presence::Optional);
  int format = kYamlFormat;
  in.integer("format", format, {kYamlFormat, kYamlFormat});
  in.real("matrix_clock_share", arch.matrix_clock_share, 0.1, 1);
  in.text("description", arch.description);
  in.texts("aliases", arch.aliases);
  in.text("machine_code", arch.machine_code);
  in.choice("validation", arch.validation, kValidationNames);
  in.text("checked", arch.checked);
}

void read_resources(FieldReader& in, isa::SmResources& sm) {
  in.section("sm.");
  in.integer("wave_size", sm.wave_size, {32, 64});
  in.integer("simds", sm.simds, {1, kMostSimds});
  in.integer("waves_per_simd", sm.slots.waves_per_simd, {1, kMostWavesPerSimd});
  in.integer("threads_per_block", sm.slots.threads_per_block, {1, 1024});
  in.from_here(Presence::Optional);
  in.integer("blocks", sm.slots.blocks_per_sm, kCount);
  in.integer("barriers", sm.slots.barriers_per_sm, kCount);
  in.flag("compiler_reports_occupancy", sm.compiler_reports_occupancy);

  in.section("vgprs.");
  in.integer("per_lane", sm.vector.registers, {8, 16384});
  in.integer("granule", sm.vector.granule, {1, 256});
  in.integer("max_per_wave", sm.vector.max_per_wave, {8, 256});
  in.from_here(Presence::Optional);
  in.integers("double_granule_at", sm.vector.double_granule_at, kCount);
  in.integer("reserved", sm.vector.reserved, {0, 7});
  in.integer("smallest_cap", sm.vector.smallest_cap, {1, 256});

  in.section("agprs.", Presence::Optional);
  in.choice("file", sm.vector.agpr_file, std::to_array<std::string_view>({"none", "split", "unified"}));
  in.integer("max_per_wave", sm.vector.max_agprs, {0, 256});
  in.integer("alignment", sm.vector.agpr_alignment, {1, 256});
  if (sm.vector.agpr_file == isa::AgprFile::None) sm.vector.max_agprs = 0;

  in.section("sgprs.", Presence::Optional);
  in.integer("per_simd", sm.scalar.registers, {0, 65536});
  in.integer("granule", sm.scalar.granule, {1, 256});
  in.integer("max_per_wave", sm.scalar.max_per_wave, {0, 256});
  in.integer("reserved", sm.scalar.reserved, {0, 16});
  in.integers("compiler_steps", sm.scalar.compiler_steps, kCount);
  in.integer("compiler_top_waves", sm.scalar.compiler_top_waves, kCount);

  in.section("shared.");
  in.integer("bytes", sm.shared.bytes, kSmBytes);
  in.integer("max_per_block", sm.shared.max_per_block, kSmBytes);
  in.integer("granule", sm.shared.granule, {1, 65536});
  in.from_here(Presence::Optional);
  in.integer("reserved_per_block", sm.shared.reserved_per_block, kSmBytes);
}

void read_traits(FieldReader& in, isa::Target& target) {
  isa::Traits& traits = target.traits;
  in.section("isa.", Presence::Optional);
  in.integer("instruction_bytes", target.instruction_bytes, {1, 64});
  in.choice("scalar_unit", traits.scalar_unit, std::to_array<std::string_view>({"none", "basic", "full"}));
  in.choice("dependencies", traits.dependencies, std::to_array<std::string_view>({"scoreboard", "wait_counters"}));
  in.integer("predicate_registers", traits.predicate_registers, {0, 64});
  in.integer("convergence_registers", traits.convergence_registers, {0, 256});
  in.integer("scalar_sources", traits.scalar_sources, {1, 4});
  in.integer("tuple_alignment", traits.tuple_alignment, {1, 4});
  in.integer("spill_words", traits.spill_words, {1, 4});
  in.integer("scratch_scalars", traits.scratch_scalars, {0, 16});
  in.integer("memory_counter_limit", traits.memory_counter_limit, {1, 63});
  in.integer("shared_counter_limit", traits.shared_counter_limit, {1, 63});
  in.flag("stores_count_as_memory", traits.stores_count_as_memory);
  in.flag("constant_operands", traits.constant_operands);
  in.flag("has_logic3", traits.has_logic3);
  in.flag("has_add3", traits.has_add3);
  in.flag("predication", traits.predication);
  in.flag("threads_apart", traits.threads_apart);
  in.flag("named_barriers", traits.named_barriers);
  in.flag("samplers", traits.samplers);
  in.flag("matrix_unit", traits.matrix_unit);
  in.flag("warpgroups", traits.warpgroups);
  in.flag("copy_engine", traits.copy_engine);
  in.flag("clusters", traits.clusters);
  in.flag("matrix_in_vectors", traits.matrix_in_vectors);
  in.flag("loads_constants", traits.loads_constants);
  in.integer("scratch_vectors", traits.scratch_vectors, {0, 4});
  in.integer("inline_immediates", traits.inline_immediates, {0, 1 << 16});
  in.section("compiler.", Presence::Optional);
  in.flag("spends_cap", traits.habits.spends_cap);
  in.flag("schedules_past_cap", traits.habits.schedules_past_cap);
  in.flag("splits_lives", traits.habits.splits_lives);
  in.flag("reuses_slots", traits.habits.reuses_slots);
  in.flag("reorders_to_fit", traits.habits.reorders_to_fit);
  in.integer("memory_lead", traits.habits.memory_lead, {0, 100'000});
  in.integer("shared_lead", traits.habits.shared_lead, {0, 100'000});
  in.ignore("spill_margin");
  in.integer("unrolled_size", traits.habits.unrolled_size, {0, 10'000});
  in.integer("predicated_size", traits.habits.predicated_size, {0, 1000});
}

// `as: other` stands for a run of `count` instructions of another class, `depth` of them in one chain. A
// figure that is given outright overrides what that implies.
void read_costs(FieldReader& in, const Settings& settings, isa::CostTable& costs) {
  std::vector<std::size_t> order(costs.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
  const auto section_of = [](std::size_t kind) { return "instructions." + std::string(isa::kCostNames[kind]) + "."; };
  const auto is_plain = [&](std::size_t kind) { return !settings.contains(section_of(kind) + "as"); };
  std::stable_partition(order.begin(), order.end(), is_plain);

  for (const std::size_t kind : order) {
    isa::Cost& cost = costs[kind];
    std::size_t base = kind;
    int depth = 1;
    in.section(section_of(kind), Presence::Optional);
    in.choice("as", base, isa::kCostNames);
    in.integer("count", cost.instructions, kCount);
    in.integer("depth", depth, kSomeCount);
    in.require(is_plain(base), section_of(kind) + "as", "name a class that has figures of its own");
    if (base != kind) {
      const isa::Cost& step = costs[base];
      cost = {cost.instructions, step.pipe, step.interval * cost.instructions, 0, step.latency * (depth - 1)};
      cost.latency = std::max(cost.hold, cost.interval - step.interval) + step.latency;
    }
    in.from_here(base == kind ? Presence::Required : Presence::Optional);
    in.choice("pipe", cost.pipe, isa::kPipeNames);
    in.integer("interval", cost.interval, kCycles);
    in.integer("latency", cost.latency, kCycles);
    in.from_here(Presence::Optional);
    in.integer("hold", cost.hold, kCycles);
    in.integer("temporaries", cost.temporaries, {0, 64});
    if (kind == static_cast<std::size_t>(isa::CostClass::Matrix)) in.integer("slow_forms", cost.slow_forms, {1, 64});
  }
}

void read_launch_limits(FieldReader& in, LaunchLimits& limits) {
  constexpr Range kSize{0, UINT32_MAX};
  in.section("launch.", Presence::Optional);
  in.integer("grid_x", limits.grid_x, kSize);
  in.integer("grid_yz", limits.grid_yz, kSize);
  in.integer("block_z", limits.block_z, kSize);
  in.integer("threads_along_axis", limits.threads_along_axis, kSize);
  in.integer("static_shared_bytes", limits.static_shared_bytes, kSmBytes);
}

void read_core(FieldReader& in, Arch& arch) {
  in.section("dispatch.");
  in.integer("launch_overhead", arch.dispatch.launch_overhead, kCycles);
  in.integer("block_latency", arch.dispatch.block_latency, kSomeCycles);
  in.from_here(Presence::Optional);
  in.real("block_interval", arch.dispatch.block_interval, 0, kLongestInterval);
  in.real("wave_interval", arch.dispatch.wave_interval, 0, kLongestInterval);
  in.real("sm_block_interval", arch.dispatch.sm_block_interval, 0, kLongestInterval);
  in.real("sm_wave_interval", arch.dispatch.sm_wave_interval, 0, kLongestInterval);
  in.flag("rotates_simds", arch.dispatch.rotates_simds);
  in.integer("dies", arch.dispatch.dies, {1, 64});

  in.section("issue.");
  const std::vector<std::string_view> schedulers = scheduler_names();
  std::size_t scheduler = 0;
  in.choice("scheduler", scheduler, schedulers);
  arch.issue.scheduler = schedulers[scheduler];
  in.integer("simd_interval", arch.issue.simd_interval, {0, 64});
  in.integer("wave_interval", arch.issue.wave_interval, {1, 64});
  in.from_here(Presence::Optional);
  in.integer("group_waves", arch.issue.group_waves, {1, kMostWavesPerSimd});
  in.integer("predicate_to_branch", arch.issue.predicate_to_branch, {0, 1000});
  in.integer("branch_not_taken", arch.issue.branch_not_taken, {0, 1000});
  in.integer("register_banks", arch.issue.register_banks, {0, 32});
  in.integer("bank_ports", arch.issue.bank_ports, {1, 8});
  in.flag("operand_reuse", arch.issue.operand_reuse);
  in.real("two_operand_stall", arch.issue.two_operand_stall, 0, 8);
  in.real("three_operand_stall", arch.issue.three_operand_stall, 0, 8);
  in.integer("operand_window", arch.issue.operand_window, {1, 64});
  in.integer("source_release", arch.issue.source_release, {0, 1000});
  in.integer("rejoin_latency", arch.issue.rejoin_latency, {0, 256});
  in.real("access_register_stall", arch.issue.access_register_stall, 0, 4);
  in.real("wide_mul_stall", arch.issue.wide_mul_stall, 0, 64);
  in.flag("splits_halves", arch.issue.splits_halves);

  in.section("shared.");
  in.integer("banks", arch.shared.banks, {1, 64});
  in.integer("pass_interval", arch.shared.pass_interval, {1, 1000});
  in.integer("atomic_interval", arch.shared.atomic_interval, {1, 1000});
  in.from_here(Presence::Optional);
  in.flag("merges_pairs", arch.shared.merges_pairs);
  in.integer("store_address_passes", arch.shared.store_address_passes, {0, 64});
  arch.shared.pass_latency = arch.shared.pass_interval;
  in.integer("pass_latency", arch.shared.pass_latency, {1, 1000});
  in.integer("bank_bytes", arch.shared.bank_bytes, {4, 16});
}

void read_register_file(FieldReader& in, Arch& arch) {
  constexpr double kFewestPorts = 1.0 / 64;
  RegisterFileConfig& file = arch.register_file;
  in.section("register_file.", Presence::Optional);
  if (arch.issue.register_banks != 0) file.banks = arch.issue.register_banks;
  in.integer("banks", file.banks, {1, 32});
  in.integer("read_latency", file.read_latency, {0, 1000});
  for (const auto& [key, ports] : {std::pair("read_ports", &file.read_ports), {"write_ports", &file.write_ports}}) {
    in.real(key, *ports, 0, 64);
    in.require(*ports == 0 || *ports >= kFewestPorts, std::string("register_file.") + key, "be 0, or at least 1/64");
  }
  arch.target.traits.register_banks = file.read_ports > 0 ? file.banks : std::max(arch.issue.register_banks, 1);
}

void read_sm_caches(FieldReader& in, Arch& arch) {
  in.section("");
  in.integer("line_bytes", arch.line_bytes, {32, 256});
  in.integer("sector_bytes", arch.sector_bytes, {32, 256});

  in.section("l1.");
  in.integer("bytes", arch.l1.bytes, kSmBytes);
  in.integer("ways", arch.l1.ways, kWays);
  in.integer("bytes_per_cycle", arch.l1.bytes_per_cycle, {4, 4096});
  in.real("lines_per_cycle", arch.l1.lines_per_cycle, kLeastRate, 64);
  in.flag("write_allocate", arch.l1.write_allocate);
  in.integer("queue_cycles", arch.l1.queue_cycles, kCycles);
  in.integer("reads_in_flight", arch.l1.reads_in_flight, kSomeCount);
  in.integer("writes_in_flight", arch.l1.writes_in_flight, kSomeCount);
  in.real("fill_bytes_per_cycle", arch.l1.fill_bytes_per_cycle, kLeastRate, kMostRate);
  in.real("store_bytes_per_cycle", arch.l1.store_bytes_per_cycle, kLeastRate, kMostRate);
  in.from_here(Presence::Optional);
  in.integers("carve_outs", arch.l1.carve_outs, kSmBytes);
  in.integer("roomy_carve_out", arch.l1.roomy_carve_out, kSmBytes);
  in.integer("idle_carve_out", arch.l1.idle_carve_out, kSmBytes);
  in.integer("store_merge_cycles", arch.l1.store_merge_cycles, {0, 256});
  in.integer("store_queue_cycles", arch.l1.store_queue_cycles, kCycles);
  in.flag("banked", arch.l1.banked);
  in.flag("takes_quads", arch.l1.takes_quads);
  in.integer("queue_instructions", arch.l1.queue_instructions, {0, kMostQueued});
  in.real("miss_share", arch.l1.miss_share, 0, 1);
  in.real("request_interval", arch.l1.request_interval, 0, kLongestInterval);

  in.section("instruction_cache.", Presence::Optional);
  in.integer("bytes", arch.instruction_cache.bytes, kSmBytes);
  in.from_here(arch.instruction_cache.bytes > 0 ? Presence::Required : Presence::Optional);
  in.real("fill_bytes_per_cycle", arch.instruction_cache.fill_bytes_per_cycle, kLeastRate, kMostRate);
  in.from_here(Presence::Optional);
  in.integer("chunk_bytes", arch.instruction_cache.chunk_bytes, {64, 4096});
  in.integer("prefetch_chunks", arch.instruction_cache.prefetch_chunks, {0, 16});
  in.integer("latency", arch.instruction_cache.latency, kCycles);
  in.integer("second_bytes", arch.instruction_cache.second_bytes, kSmBytes);
  in.integer("second_miss_latency", arch.instruction_cache.second_miss_latency, kCycles);

  in.section("constant_cache.");
  in.integer("bytes", arch.constant_cache.bytes, kSmBytes);
  in.integer("line_bytes", arch.constant_cache.line_bytes, {16, 256});
  in.integer("miss_latency", arch.constant_cache.miss_latency, kCycles);
  in.from_here(Presence::Optional);
  in.integer("ways", arch.constant_cache.ways, kWays);
  in.integer("uniform_miss_interval", arch.constant_cache.uniform_miss_interval, kCycles);
}

void read_chip_memory(FieldReader& in, Arch& arch) {
  in.section("l2.");
  in.integer("bytes", arch.l2.bytes, kChipBytes);
  in.integer("ways", arch.l2.ways, kWays);
  in.integer("slices", arch.l2.slices, kSomeCount);
  in.integer("latency", arch.l2.latency, kSomeCycles);
  in.real("read_bytes_per_cycle", arch.l2.read_bytes_per_cycle, kLeastRate, kMostRate);
  in.real("write_bytes_per_cycle", arch.l2.write_bytes_per_cycle, kLeastRate, kMostRate);
  in.real("atomic_interval", arch.l2.atomic_interval, 0, kLongestInterval);
  in.from_here(Presence::Optional);
  arch.l2.local_write_bytes_per_cycle = arch.l2.write_bytes_per_cycle;
  in.real("local_write_bytes_per_cycle", arch.l2.local_write_bytes_per_cycle, kLeastRate, kMostRate);
  in.integer("write_mask_sectors", arch.l2.write_mask_sectors, {0, 4});
  arch.l2.dirty_ways = arch.l2.ways;
  in.integer("dirty_ways", arch.l2.dirty_ways, kWays);
  in.real("request_interval", arch.l2.request_interval, 0, kLongestInterval);
  in.integer("fence_latency", arch.l2.fence_latency, kCycles);
  in.integer("merge_cycles", arch.l2.merge_cycles, kCycles);
  in.real("merged_share", arch.l2.merged_share, 0, 1);
  in.integer("partitions", arch.l2.partitions, {1, 64});
  in.integer("far_latency", arch.l2.far_latency, kCycles);
  in.flag("copies_writes", arch.l2.copies_writes);
  in.integer("home_bytes", arch.l2.home_bytes, kSmBytes);
  in.integer("interleave_bytes", arch.l2.interleave_bytes, kSmBytes);
  in.flag("scatters_local", arch.l2.scatters_local);
  in.flag("fills_partial_writes", arch.l2.fills_partial_writes);
  arch.l2.partial_ways = arch.l2.ways;
  in.integer("partial_ways", arch.l2.partial_ways, kWays);

  in.section("l3.", Presence::Optional);
  in.integer("bytes", arch.l3.bytes, kChipBytes);
  in.from_here(arch.l3.bytes > 0 ? Presence::Required : Presence::Optional);
  in.integer("ways", arch.l3.ways, kWays);
  in.integer("latency", arch.l3.latency, kSomeCycles);
  in.real("bytes_per_cycle", arch.l3.bytes_per_cycle, kLeastRate, kMostRate);
  in.from_here(Presence::Optional);
  in.real("turnaround", arch.l3.turnaround, 0, kLongestInterval);

  in.section("dram.");
  in.integer("channels", arch.dram.channels, kSomeCount);
  in.integer("latency", arch.dram.latency, kSomeCycles);
  in.real("gb_per_s", arch.dram.gb_per_s, 1, kMostRate);
  in.integer("fetch_bytes", arch.dram.fetch_bytes, {32, 256});
  in.from_here(Presence::Optional);
  in.integer("refresh_period", arch.dram.refresh_period, kCycles);
  in.integer("fetch_latency", arch.dram.fetch_latency, kCycles);
  in.integer("refresh_cycles", arch.dram.refresh_cycles, kCycles);
  in.integer("write_batch_bytes", arch.dram.write_batch_bytes, kSmBytes);
  in.integer("turnaround", arch.dram.turnaround, kCycles);
  in.real("request_overhead", arch.dram.request_overhead, 0, kLongestInterval);
  in.real("activate_interval", arch.dram.activate_interval, 0, kLongestInterval);
  in.integer("lines_per_row", arch.dram.lines_per_row, kSomeCount);
  in.integer("open_rows", arch.dram.open_rows, {1, 1024});
  in.integer("tlb_reach", arch.dram.tlb_reach, {0, std::int64_t{1} << 40});
  in.integer("tlb_miss_latency", arch.dram.tlb_miss_latency, kCycles);
  in.integer("tlb_page_bytes", arch.dram.tlb_page_bytes, {4 << 10, 1 << 30});
  in.integer("bytes", arch.dram.bytes, {1 << 20, std::int64_t{1} << 44});
  in.integer("bus_bits", arch.dram.bus_bits, {8, 1 << 20});

  in.section("host.", Presence::Optional);
  in.real("gb_per_s", arch.host.gb_per_s, 0.001, kMostRate);
  in.real("latency_us", arch.host.latency_us, 0, kMostRate);
}

// So that `sms` can be changed alone, the list is cut or repeated to fit it.
std::vector<int> gpcs_for(int sms, const std::vector<int>& listed) {
  std::vector<int> gpcs;
  for (; sms > 0; sms -= gpcs.back())
    gpcs.push_back(listed.empty() ? sms : std::min(sms, listed[gpcs.size() % listed.size()]));
  return gpcs;
}

void read_asynchronous_units(FieldReader& in, Arch& arch) {
  in.section("warpgroups.", Presence::Optional);
  in.real("column_cycles", arch.warpgroups.column_cycles, 0, 64);
  in.real("least_cycles", arch.warpgroups.least_cycles, 1, kLongestInterval);
  in.integer("latency", arch.warpgroups.latency, kCycles);
  in.real("arithmetic_share", arch.warpgroups.arithmetic_share, 0, 1);
  in.integer("queue_instructions", arch.warpgroups.queue_instructions, kCount);

  in.section("copy_engine.", Presence::Optional);
  in.integer("latency", arch.copy_engine.latency, kCycles);
  in.integer("store_latency", arch.copy_engine.store_latency, kCycles);
  in.real("copy_interval", arch.copy_engine.copy_interval, 0, kLongestInterval);
  in.real("row_interval", arch.copy_engine.row_interval, 0, kLongestInterval);
  in.real("load_bytes_per_cycle", arch.copy_engine.load_bytes_per_cycle, kLeastRate, kMostRate);
  in.real("store_bytes_per_cycle", arch.copy_engine.store_bytes_per_cycle, kLeastRate, kMostRate);
  in.integer("fence_latency", arch.copy_engine.fence_latency, kCycles);

  in.section("mbarrier.", Presence::Optional);
  in.integer("latency", arch.mbarrier.latency, kCycles);
  in.integer("wake_latency", arch.mbarrier.wake_latency, kCycles);
  // With less, sleepers could take every issue slot from the wave that they wait for.
  in.integer("time_out", arch.mbarrier.time_out, {500, 1'000'000});

  in.section("clusters.", Presence::Optional);
  in.integers("gpcs", arch.clusters.gpcs, kSomeCount);
  arch.clusters.gpcs = gpcs_for(arch.sms, arch.clusters.gpcs);
  // A multicast names its blocks by 16 bits.
  in.integer("most_blocks", arch.clusters.most_blocks, {1, 16});
  in.integer("portable_blocks", arch.clusters.portable_blocks, {1, 16});
  in.integer("blocks_per_sm", arch.clusters.blocks_per_sm, kCount);
  in.integer("latency", arch.clusters.latency, kSomeCycles);
  in.integer("barrier_latency", arch.clusters.barrier_latency, kSomeCycles);
  in.real("packet_interval", arch.clusters.packet_interval, 0, kLongestInterval);
  in.real("gpc_packet_interval", arch.clusters.gpc_packet_interval, 0, kLongestInterval);
  in.real("dispatch_interval", arch.clusters.dispatch_interval, 0, kLongestInterval);
  in.integer("dispatch_latency", arch.clusters.dispatch_latency, kCycles);
}

void check_resources(const FieldReader& in, const isa::Target& target) {
  in.require(target.wave_size == 32 || target.wave_size == 64, "sm.wave_size", "be 32 or 64");
  in.require(target.vector.granule <= target.vector.registers, "vgprs.granule", "be at most vgprs.per_lane");
  in.require(target.vector.smallest_cap <= target.vector.max_per_wave, "vgprs.smallest_cap",
             "be at most vgprs.max_per_wave");
  in.require(target.traits.tuple_alignment != 3, "isa.tuple_alignment", "be 1, 2 or 4");
  constexpr int kLeastScalars = 16;
  const bool needs_scalars = target.traits.scalar_unit != isa::ScalarUnit::None ||
                             target.traits.predicate_registers == 0 || target.traits.convergence_registers == 0;
  in.require(!needs_scalars || target.scalar.max_per_wave >= kLeastScalars, "sgprs.max_per_wave",
             "be at least 16 where there is a scalar unit, or where masks live in the scalar file");
}

void check_memory(const FieldReader& in, const Arch& arch) {
  const auto power_of_two = [&](int value, const std::string& key) {
    in.require(std::has_single_bit(static_cast<unsigned>(value)), key, "be a power of two");
  };
  power_of_two(arch.line_bytes, "line_bytes");
  power_of_two(arch.sector_bytes, "sector_bytes");
  power_of_two(std::max(arch.l2.home_bytes, 1), "l2.home_bytes");
  power_of_two(std::max(arch.l2.interleave_bytes, 1), "l2.interleave_bytes");
  power_of_two(arch.shared.banks, "shared.banks");
  power_of_two(arch.shared.bank_bytes, "shared.bank_bytes");
  power_of_two(arch.constant_cache.line_bytes, "constant_cache.line_bytes");
  power_of_two(arch.dram.fetch_bytes, "dram.fetch_bytes");
  power_of_two(arch.dram.lines_per_row, "dram.lines_per_row");
  power_of_two(arch.dram.tlb_page_bytes, "dram.tlb_page_bytes");
  in.require(arch.sector_bytes <= arch.line_bytes && kMostSectors * arch.sector_bytes >= arch.line_bytes,
             "sector_bytes", "be line_bytes, a half of it or a quarter");
  in.require(arch.l2.bytes == 0 || arch.l2.bytes >= arch.line_bytes, "l2.bytes", "be at least line_bytes");
  in.require(arch.dram.fetch_bytes <= arch.line_bytes, "dram.fetch_bytes", "be at most line_bytes");
  in.require(arch.l2.latency >= Cycles(arch.target.cost(isa::CostClass::Global).latency), "l2.latency",
             "be at least instructions.global.latency, since both run from load to use");
  in.require(arch.dram.latency >= arch.l2.latency, "dram.latency",
             "be at least l2.latency, since both run from load to use");
  in.require(arch.l3.bytes == 0 || arch.l3.latency >= arch.l2.latency, "l3.latency", "be at least l2.latency");
  in.require(arch.dram.refresh_cycles == Cycles(0) || arch.dram.refresh_cycles < arch.dram.refresh_period,
             "dram.refresh_cycles", "be less than dram.refresh_period");
  // The model keeps a tag for each page.
  constexpr std::int64_t kMostTlbPages = 1 << 20;
  in.require(arch.dram.tlb_reach / arch.dram.tlb_page_bytes <= kMostTlbPages, "dram.tlb_reach",
             "be at most 1048576 times dram.tlb_page_bytes");
}

}  // namespace

Arch read_arch(const Settings& settings, const std::string& file) {
  Arch arch;
  FieldReader in(settings, file);
  read_identity(in, arch);
  read_resources(in, arch.target);
  read_traits(in, arch.target);
  read_costs(in, settings, arch.target.costs);
  read_launch_limits(in, arch.launch);
  read_core(in, arch);
  read_register_file(in, arch);
  read_sm_caches(in, arch);
  read_chip_memory(in, arch);
  read_asynchronous_units(in, arch);
  in.finish();
  check_resources(in, arch.target);
  check_memory(in, arch);
  return arch;
}

}  // namespace gpusim::sim
