#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "isa/support/files.hpp"
#include "sim/config/vocabulary.hpp"
#include "tools/gpusim/cli/command.hpp"
#include "tools/gpusim/cli/common_options.hpp"
#include "tools/gpusim/cli/compile_options.hpp"
#include "tools/gpusim/cli/limit_options.hpp"
#include "tools/gpusim/cli/pictures.hpp"
#include "tools/gpusim/cli/real_registers.hpp"
#include "tools/gpusim/cli/sweep_points.hpp"
#include "tools/gpusim/report/advice.hpp"
#include "tools/gpusim/report/kernel_report.hpp"
#include "tools/gpusim/report/sweep_report.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::cli {
namespace {

void log_notes(const sim::Sweep& swept, Console& console) {
  std::set<std::string> logged;
  for (const sim::SweepPoint& point : swept.points) {
    if (!point.result) continue;
    std::vector<std::string> notes = point.result->build.compiled.notes;
    notes.push_back(point.result->timing.mode_note);
    for (const std::string& note : notes) {
      if (!note.empty() && logged.insert(note).second) console.note(note);
    }
  }
}

void note_small_grid(const sim::Arch& arch, const sim::Sweep& swept, Console& console) {
  const bool fills = std::ranges::any_of(swept.points, [&](const sim::SweepPoint& point) {
    return point.result && report::fills_the_gpu(arch, *point.result);
  });
  // A sweep of constants may well be about the size of the launch.
  if (fills || !swept.points.front().constants.empty()) return;
  const sim::Words& words = sim::words_of(arch);
  console.note(fmt::format(
      "a grid of {} cannot fill the {} of {}, so more occupancy gains nothing; sweep the grid that you really launch",
      report::counted(swept.result(swept.best).timing.grid.count(), words.block), report::counted(arch.sms, words.sm),
      arch.target.name));
}

int sweep(const Arguments& arguments, Console& console) {
  const report::Format format = read_format(arguments);
  const std::vector<report::Limit> limits = read_limits(arguments);
  const sim::SimulateOptions options = read_simulation_options(arguments, console);
  if (options.mode == sim::Mode::Functional) throw InputError("a sweep compares times; --mode functional has none");
  const sim::Arch arch = read_arch(arguments);
  std::vector<sim::SweepPoint> points = read_sweep_points(arguments, arch);
  Pictures pictures(arguments, options.mode);
  pictures.watch(points);
  const sim::Sweep swept = sim::sweep(arch, std::move(points), options);
  log_notes(swept, console);
  note_small_grid(arch, swept, console);
  console.print(report::sweep_report(format, arch, swept));
  if (const auto file = arguments.text("svg")) write_file(*file, report::sweep_chart(arch, swept));
  pictures.show_sweep(arch, swept, options, console);
  const sim::Result& best = swept.result(swept.best);
  return enforce(limits, console, report::kernel_record(arch, best.build, &best.timing));
}

}  // namespace

Command sweep_command() {
  return {"sweep",
          "--arch A INPUT... [--max-regs LIST] [--max-sgprs LIST] [-D NAME=LIST]",
          "run at several register budgets or values of a constant, and recommend one",
          {arch_options(), input_options(), compile_options(), real_register_options(), simulation_options(),
           picture_options(), limit_options(),
           output_options({writing({"svg", "FILE", "write the chart, for a paper or a slide"})})},
          sweep};
}

}  // namespace gpusim::cli
