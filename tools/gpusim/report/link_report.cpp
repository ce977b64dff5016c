#include "tools/gpusim/report/link_report.hpp"

#include <fmt/format.h>

#include "isa/ir/values.hpp"
#include "isa/support/error.hpp"
#include "isa/support/symbol_names.hpp"
#include "sim/analyse/result_record.hpp"
#include "tools/gpusim/report/data_formats.hpp"
#include "tools/gpusim/report/phrases.hpp"
#include "tools/gpusim/report/sweep_chart.hpp"
#include "tools/gpusim/report/sweep_report.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {
namespace {

std::string_view name_of(sim::LinkMode mode) { return sim::kLinkModeNames[static_cast<std::size_t>(mode)]; }

std::size_t count_calls(const sim::Build& build) {
  std::size_t calls = 0;
  for (const isa::Function& function : build.compiled.program.functions) {
    for_each_instruction(function, [&](const isa::Instruction& instruction) {
      calls += instruction.opcode == isa::Opcode::Call ? 1 : 0;
    });
  }
  return calls;
}

std::string comparison_text(const sim::Arch& arch, std::span<const sim::LinkTrial> trials) {
  const sim::Words& words = sim::words_of(arch);
  Table table("lrrrrrrrrr");
  table.add({"mode", "registers", "stack", "spills", "calls", fmt::format("{}s/{}", words.wave, words.sm),
             "instructions", "time", "speed-up", "build"});
  for (const sim::LinkTrial& trial : trials) {
    const isa::AllocationSummary& summary = trial.build.compiled.summary;
    const bool is_timed = trial.timing && trial.timing->cycles != sim::Cycles(0);
    const auto cycles = [](const sim::LinkTrial& of) { return of.timing.value_or(sim::Timing{}).cycles.real(); };
    table.add({std::string(name_of(trial.mode)), std::to_string(summary.vgprs), bytes(summary.scratch_bytes),
               bytes(summary.spill_store_bytes + summary.spill_load_bytes), std::to_string(count_calls(trial.build)),
               is_timed ? waves_cell(arch, {trial.build, *trial.timing})
                        : fmt::format("up to {}", trial.build.occupancy.waves_per_sm),
               trial.timing ? rough_count(trial.timing->wave_instructions) : "-",
               is_timed ? duration(cycles(trial) / trial.timing->clock_mhz) : "-",
               is_timed ? fmt::format("{:.2f}x", cycles(trials[0]) / cycles(trial)) : "-",
               duration(1e6 * trial.build_seconds)});
  }
  return fmt::format("{} on {}, linked three ways\n\n{}", printable(short_name(trials[0].build.kernel().name)),
                     printable(arch.target.name), table.str());
}

}  // namespace

std::string link_report(Format format, const sim::Arch& arch, std::span<const sim::LinkTrial> trials) {
  if (format == Format::Text) return comparison_text(arch, trials);
  std::vector<Record> rows;
  for (const sim::LinkTrial& trial : trials) {
    rows.push_back(sim::result_record(arch, trial.build, trial.timing ? &*trial.timing : nullptr));
    rows.back()
        .add("link", name_of(trial.mode))
        .add("calls", count_calls(trial.build))
        .add("build_seconds", trial.build_seconds);
  }
  return to_data(format, Record().add("schema", kSchema).add("modes", rows), rows);
}

std::string link_chart(const sim::Arch& arch, std::span<const sim::LinkTrial> trials) {
  sim::Sweep sweep;
  for (const sim::LinkTrial& trial : trials) {
    if (!trial.timing || trial.timing->cycles == sim::Cycles(0))
      throw InputError("--svg charts times, so it needs a launch and a timed mode");
    sim::SweepPoint& point = sweep.points.emplace_back();
    point.constants["link"] = name_of(trial.mode);
    point.result = {trial.build, *trial.timing};
    if (sweep.speedup(sweep.points.size() - 1, sweep.best) > 1) sweep.best = sweep.points.size() - 1;
  }
  return sweep_chart(arch, sweep);
}

}  // namespace gpusim::report
