#include <fmt/core.h>

#include "isa/ir/values.hpp"
#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "sim/launch/kernel_names.hpp"
#include "sim/study/link_modes.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/common_options.hpp"
#include "tools/cli/compile_options.hpp"
#include "tools/report/kernel_report.hpp"
#include "tools/report/sweep_report.hpp"
#include "tools/report/text.hpp"

namespace gpusim::cli {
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

std::string comparison_text(const sim::Arch& arch, const std::vector<sim::LinkTrial>& trials) {
  report::Table table("lrrrrrrrrr");
  table.add({"mode", "registers", "stack", "spills", "calls", "resident", "instructions", "time", "speed-up", "build"});
  for (const sim::LinkTrial& trial : trials) {
    const isa::AllocationSummary& summary = trial.build.compiled.summary;
    const bool is_timed = trial.timing && trial.timing->cycles != 0;
    const auto cycles = [](const sim::LinkTrial& of) {
      return static_cast<double>(of.timing.value_or(sim::Timing{}).cycles);
    };
    table.add({std::string(name_of(trial.mode)), std::to_string(summary.vgprs), report::bytes(summary.scratch_bytes),
               report::bytes(summary.spill_store_bytes + summary.spill_load_bytes),
               std::to_string(count_calls(trial.build)), std::to_string(trial.build.occupancy.waves_per_sm),
               trial.timing ? report::rough_count(trial.timing->wave_instructions) : "-",
               is_timed ? report::duration(cycles(trial) / arch.clock_mhz) : "-",
               is_timed ? fmt::format("{:.2f}x", cycles(trials[0]) / cycles(trial)) : "-",
               report::duration(1e6 * trial.build_seconds)});
  }
  return fmt::format("{} on {}, linked three ways\n\n{}",
                     report::printable(sim::plain_name(trials[0].build.kernel().name)),
                     report::printable(arch.target.name), table.str());
}

std::string comparison_chart(const sim::Arch& arch, const std::vector<sim::LinkTrial>& trials) {
  sim::Sweep sweep;
  for (const sim::LinkTrial& trial : trials) {
    if (!trial.timing || trial.timing->cycles == 0)
      throw InputError("--svg charts times, so it needs a launch and a timed mode");
    sim::SweepPoint& point = sweep.points.emplace_back();
    point.constants["link"] = name_of(trial.mode);
    point.result = {trial.build, *trial.timing};
    if (sweep.speedup(sweep.points.size() - 1, sweep.best) > 1) sweep.best = sweep.points.size() - 1;
  }
  return report::sweep_chart(arch, sweep);
}

int compare(const Arguments& arguments, Console& console) {
  const report::Format format = read_format(arguments);
  const sim::Arch arch = read_arch(arguments);
  const sim::InputOptions input = read_input_options(arguments);
  const std::vector<sim::LinkTrial> trials =
      sim::compare_link_modes(arch, read_sources(arguments), input, read_compile_options(arguments),
                              read_simulation_options(arguments, console));
  for (const std::string& note : trials.back().build.compiled.notes) console.note(note);
  std::vector<report::Record> rows;
  for (const sim::LinkTrial& trial : trials) {
    rows.push_back(report::kernel_record(arch, trial.build, trial.timing ? &*trial.timing : nullptr));
    rows.back()
        .add("link", name_of(trial.mode))
        .add("calls", count_calls(trial.build))
        .add("build_seconds", trial.build_seconds);
  }
  console.print(
      format == report::Format::Text
          ? comparison_text(arch, trials)
          : report::to_data(format, report::Record().add("schema", report::kSchema).add("modes", rows), rows));
  if (const auto file = arguments.text("svg")) write_file(*file, comparison_chart(arch, trials));
  return 0;
}

}  // namespace

Command link_command() {
  return {"link",
          "--arch A INPUT...",
          "compare separate compilation, LTO and whole-program compilation",
          {arch_options(), input_options(), compile_options(), simulation_options(),
           output_options({{"svg", "FILE", "write the comparison as a chart"}})},
          compare};
}

}  // namespace gpusim::cli
