#include "tools/gpusim/report/phrases.hpp"

#include <fmt/format.h>

#include "sim/analyse/rates.hpp"
#include "tools/gpusim/report/resident_waves.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {

std::string phrase_for(const sim::Arch& arch, isa::Resource resource) {
  const sim::Words& words = sim::words_of(arch);
  switch (resource) {
    case isa::Resource::Vgprs: return std::string(words.vgprs);
    case isa::Resource::Sgprs: return std::string(words.sgprs);
    case isa::Resource::Shared: return std::string(words.shared);
    case isa::Resource::WaveSlots: return fmt::format("{} slots", words.wave);
    case isa::Resource::ClusterSlots: return "cluster slots";
    case isa::Resource::BlockSlots: return fmt::format("{} slots", words.block);
    case isa::Resource::Barriers: return "barriers";
    case isa::Resource::BlockSize: return fmt::format("{} size", words.block);
  }
  return {};
}

std::string phrase_for(const sim::Arch& arch, sim::Activity activity) {
  switch (activity) {
    case sim::Activity::Issue: return "issuing";
    case sim::Activity::NotSelected: return "ready, not selected";
    case sim::Activity::Dependency: return "arithmetic latency";
    case sim::Activity::PipeBusy: return "arithmetic pipe busy";
    case sim::Activity::RegisterBank: return "register bank conflicts";
    case sim::Activity::Branch: return "branches";
    case sim::Activity::Fetch: return "instruction fetch";
    case sim::Activity::Barrier: return "barriers";
    case sim::Activity::Memory: return "waiting for memory";
    case sim::Activity::MemoryQueue: return "memory queue full";
    case sim::Activity::Spill: return "waiting for spills";
    case sim::Activity::Shared: return fmt::format("waiting for {}", sim::words_of(arch).shared);
    case sim::Activity::Constant: return "waiting for constants";
    case sim::Activity::Texture: return "waiting for textures";
    case sim::Activity::Drain: return "draining at the end";
    case sim::Activity::Wgmma: return "waiting for wgmma";
    case sim::Activity::Mbarrier: return "waiting at mbarriers";
  }
  return {};
}

std::string phrase_for(const sim::Arch& arch, sim::Traffic traffic) {
  switch (traffic) {
    case sim::Traffic::LocalArray: return "local arrays";
    case sim::Traffic::Spill: return "spills";
    case sim::Traffic::Shared: return std::string(sim::words_of(arch).shared);
    default: return std::string(sim::kTrafficNames[static_cast<std::size_t>(traffic)]);
  }
}

std::string phrase_for(const sim::Arch& arch, sim::Phase phase) {
  const std::array<std::string_view, sim::kPhases> phrases{
      "issuing", "waiting its turn", "arithmetic latency", sim::words_of(arch).shared, "memory", "spills", "barrier"};
  return std::string(phrases[static_cast<std::size_t>(phase)]);
}

std::string how_far_checked(const sim::Arch& arch) {
  using enum sim::Validation;
  return fmt::format("The {} model is {}.{}", arch.target.name,
                     arch.validation == Measured    ? "measured against real hardware"
                     : arch.validation == Published ? "checked against published figures"
                                                    : "estimated, not checked against hardware",
                     arch.checked.empty() ? "" : " " + arch.checked);
}

std::string phrase_for(const sim::CompilerUsed& compiler) {
  std::string text = compiler.name + (compiler.version.empty() ? "" : " " + compiler.version);
  for (const std::string& flag : compiler.flags) text += " " + flag;
  return printable(compiler.why.empty() ? text : text + " (" + compiler.why + ")");
}

std::string budget_phrase(const sim::Build& build) {
  const std::string& origin = build.compiled.budget_origin;
  if (origin == sim::kUncappedOrigin || origin == "the compiler's choice") return "no budget given";
  const bool is_plain = origin.empty() || origin == "--max-regs";
  return fmt::format("budget {}{}", build.max_regs(), is_plain ? "" : ", set by " + origin);
}

std::string limiters_of(const sim::Arch& arch, const isa::Occupancy& occupancy) {
  std::vector<std::string> names;
  for (const isa::Resource resource : occupancy.limiters) names.push_back(phrase_for(arch, resource));
  return listed(names);
}

std::string registers_cell(const isa::Usage& usage) {
  return usage.agprs == 0 ? grouped(usage.vgprs) : fmt::format("{}+{}a", usage.vgprs, usage.agprs);
}

std::string spills_cell(const sim::Build& build) {
  return spilled_bytes(build) == 0 ? "-" : grouped(spilled_bytes(build)) + " B";
}

std::string main_stall_cell(const sim::Arch& arch, const sim::Timing& timing) {
  const sim::Activity stall = main_stall(timing);
  return fmt::format("{} {}", phrase_for(arch, stall), percent(sim::rates_of(arch, timing).share(stall)));
}

std::string waves_cell(const sim::Arch& arch, const sim::Result& result) {
  return fmt::format("{:.1f} of {}", sim::rates_of(arch, result.timing).achieved_waves_per_sm,
                     result.build.occupancy.waves_per_sm);
}

std::string limiter_cell(const sim::Arch& arch, const sim::Result& result) {
  const isa::Occupancy& occupancy = result.build.occupancy;
  return resident_waves(arch, result) < occupancy.waves_per_sm ? "the grid" : limiters_of(arch, occupancy);
}

}  // namespace gpusim::report
