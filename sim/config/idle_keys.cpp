#include "sim/config/idle_keys.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

namespace gpusim::sim {
namespace {

struct Dependence {
  std::vector<std::string_view> keys;  // each a whole key, or a section with its dot
  std::string_view on;
  bool is_idle;
  std::string_view state;  // of `on`, where they are idle
};

bool covers(std::string_view pattern, std::string_view key) {
  return pattern.ends_with('.') ? key.starts_with(pattern) : key == pattern;
}

std::vector<Dependence> dependences_of(const Arch& arch) {
  const isa::Target& target = arch.target;
  const isa::Traits& traits = target.traits;
  const bool has_control_fields = arch.machine_code.starts_with("sm_");
  const std::string_view machine_code = arch.machine_code.empty() ? "not given" : "not NVIDIA's";
  const bool has_ports = arch.register_file.read_ports > 0 || arch.register_file.write_ports > 0;
  return {
      {{"l3."}, "l3.bytes", arch.l3.bytes == 0, "0"},
      {{"instruction_cache."}, "instruction_cache.bytes", arch.instruction_cache.bytes == 0, "0"},
      {{"l2.far_latency"}, "l2.partitions", arch.l2.partitions == 1, "1"},
      {{"l2.copies_writes", "l2.home_bytes"}, "l2.far_latency", arch.l2.far_latency == Cycles(0), "0"},
      {{"instruction_cache.second_miss_latency"},
       "instruction_cache.second_bytes",
       arch.instruction_cache.second_bytes == 0,
       "0"},
      {{"l2.write_mask_sectors", "l2.fills_partial_writes"},
       "sector_bytes",
       arch.sector_bytes == arch.line_bytes,
       "the whole line"},
      {{"dram.refresh_period"}, "dram.refresh_cycles", arch.dram.refresh_cycles == Cycles(0), "0"},
      {{"dram.lines_per_row", "dram.open_rows"}, "dram.activate_interval", arch.dram.activate_interval == 0, "0"},
      {{"dram.tlb_miss_latency", "dram.tlb_page_bytes"}, "dram.tlb_reach", arch.dram.tlb_reach == 0, "0"},
      {{"dram.tlb_reach", "dram.tlb_page_bytes"},
       "dram.tlb_miss_latency",
       arch.dram.tlb_miss_latency == Cycles(0),
       "0"},
      {{"issue.group_waves"}, "issue.scheduler", arch.issue.scheduler != "two_level", "not two_level"},
      {{"issue.bank_ports"}, "issue.register_banks", arch.issue.register_banks == 0, "0"},
      {{"issue.bank_ports", "issue.two_operand_stall", "issue.three_operand_stall"},
       "register_file.read_ports",
       arch.register_file.read_ports > 0,
       "not 0"},
      {{"issue.operand_window"}, "machine_code", !has_control_fields && !has_ports, machine_code},
      {{"issue.source_release", "issue.splits_halves"}, "machine_code", !has_control_fields, machine_code},
      {{"agprs.", "isa.matrix_in_vectors"}, "agprs.file", target.vector.agpr_file == isa::AgprFile::None, "none"},
      {{"isa.memory_counter_limit", "isa.shared_counter_limit", "isa.stores_count_as_memory"},
       "isa.dependencies",
       traits.dependencies == isa::Dependencies::Scoreboard,
       "scoreboard"},
      {{"instructions.scalar.", "instructions.scalar_load."},
       "isa.scalar_unit",
       traits.scalar_unit == isa::ScalarUnit::None,
       "none"},
      {{"instructions.scalar_load."}, "isa.scalar_unit", traits.scalar_unit == isa::ScalarUnit::Basic, "basic"},
      {{"instructions.matrix."}, "isa.matrix_unit", !traits.matrix_unit, "false"},
      {{"instructions.texture."}, "isa.samplers", !traits.samplers, "false"},
  };
}

}  // namespace

void refuse_idle_overrides(const Arch& arch, const Settings& overrides) {
  for (const Dependence& dependence : dependences_of(arch)) {
    if (!dependence.is_idle || overrides.contains(std::string(dependence.on))) continue;
    for (const auto& entry : overrides) {
      if (std::ranges::none_of(dependence.keys, [&](std::string_view pattern) { return covers(pattern, entry.first); }))
        continue;
      entry.second.refuse_key(fmt::format("'{}' would change nothing on {}, whose {} is {}; set that too", entry.first,
                                          arch.target.name, dependence.on, dependence.state));
    }
  }
}

std::string override_for_built_in(const Arch& arch, const Settings& overrides) {
  // The vendor's compiler chooses the instructions and the registers. ptxas also writes fixed latencies into its code.
  const bool has_stall_counts = arch.target.traits.dependencies == isa::Dependencies::Scoreboard;
  constexpr auto kPatterns = std::to_array<std::string_view>({"compiler.",
                                                              "isa.",
                                                              "sgprs.max_per_wave",
                                                              "vgprs.reserved",
                                                              "issue.register_banks",
                                                              "issue.bank_ports",
                                                              "issue.two_operand_stall",
                                                              "issue.three_operand_stall",
                                                              "issue.predicate_to_branch",
                                                              "instructions.move.latency",
                                                              "instructions.int_add.latency",
                                                              "instructions.logic.latency",
                                                              "instructions.compare.latency",
                                                              "instructions.int_mul.latency",
                                                              "instructions.wide_mul.latency",
                                                              "instructions.f16.latency",
                                                              "instructions.f32.latency",
                                                              "instructions.f64.latency",
                                                              "instructions.matrix.latency",
                                                              "instructions.scalar.latency",
                                                              "instructions.int_div.",
                                                              "instructions.int64_mul.",
                                                              "instructions.int64_div.",
                                                              "instructions.f32_div.",
                                                              "instructions.f32_root.",
                                                              "instructions.f64_div.",
                                                              "instructions.scaled_transcendental.",
                                                              "instructions.two_step_transcendental."});
  for (const auto& entry : overrides) {
    const auto is_covered = [&](std::string_view pattern) {
      return covers(pattern, entry.first) && (has_stall_counts || !pattern.ends_with(".latency"));
    };
    if (std::ranges::any_of(kPatterns, is_covered)) return entry.first;
  }
  return "";
}

}  // namespace gpusim::sim
