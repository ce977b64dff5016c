#include "tools/gpusim/cli/sweep_command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "isa/support/files.hpp"
#include "sim/analyse/recommendation.hpp"
#include "sim/analyse/result_record.hpp"
#include "sim/config/vocabulary.hpp"
#include "sim/run/role_budgets.hpp"
#include "tools/gpusim/cli/common_options.hpp"
#include "tools/gpusim/cli/limit_options.hpp"
#include "tools/gpusim/cli/pictures.hpp"
#include "tools/gpusim/cli/real_registers.hpp"
#include "tools/gpusim/cli/run_search.hpp"
#include "tools/gpusim/cli/search_space.hpp"
#include "tools/gpusim/cli/sweep_points.hpp"
#include "tools/gpusim/report/sweep_axes.hpp"
#include "tools/gpusim/report/sweep_chart.hpp"
#include "tools/gpusim/report/sweep_report.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::cli {
namespace {

// A compiler's note that holds for only some rows names them.
void log_notes(const sim::Arch& arch, const sim::Sweep& swept, Console& console) {
  const std::vector<report::SweepAxis> axes = report::axes_of(arch, swept);
  const auto with_its_rows = [&](const std::string& note) {
    std::vector<std::string> rows;
    bool holds_for_all = true;
    for (std::size_t index = 0; index < swept.points.size(); ++index) {
      if (!swept.points[index].result) continue;
      const bool holds = std::ranges::count(swept.result(index).build.compiled.notes, note) != 0;
      if (holds) rows.push_back(report::point_name(axes, index));
      holds_for_all &= holds;
    }
    return holds_for_all ? note : fmt::format("only with {}: {}", fmt::join(rows, "; "), note);
  };
  std::set<std::string> logged;
  for (const sim::SweepPoint& point : swept.points) {
    if (!point.result) continue;
    for (const std::string& note : point.result->build.compiled.notes) {
      if (logged.insert(note).second) console.note(with_its_rows(note));
    }
    const std::string& mode_note = point.result->timing.mode_note;
    if (!mode_note.empty() && logged.insert(mode_note).second) console.note(mode_note);
  }
}

void note_small_grid(const sim::Arch& arch, const sim::Sweep& swept, Console& console) {
  const bool fills = std::ranges::any_of(swept.points, [&](const sim::SweepPoint& point) {
    return point.result && sim::fills_the_gpu(arch, *point.result);
  });
  // A sweep of constants may well be about the size of the launch.
  if (fills || !swept.points.front().constants.empty()) return;
  const sim::Words& words = sim::words_of(arch);
  const sim::Result& baseline = swept.result(swept.baseline);
  console.note(fmt::format(
      "a grid of {} cannot fill {}, whose {} hold {}, so more occupancy gains nothing; sweep the grid that you really "
      "launch",
      report::counted(baseline.timing.grid.count(), words.block), arch.target.name, report::counted(arch.sms, words.sm),
      report::grouped(arch.sms * baseline.build.occupancy.blocks_per_sm)));
}

void note_roles_left_alone(const sim::Sweep& swept, Console& console) {
  const sim::SweepPoint& best = swept.points[swept.best];
  const bool splits = std::ranges::any_of(swept.points, [](const auto& point) { return !point.role_waves.empty(); });
  if (splits || !best.options().role_regs.empty() || !best.constants.empty() ||
      sim::written_role_budgets(best.request.workload->input).size() < 2)
    return;
  console.note(
      "no other split between the roles is tried: that needs a build that keeps its roles, and a block whose waves "
      "work under two budgets; --role-regs gives a split by hand");
}

OptionGroup timing_options() {
  return {"Timing", {{"time-all", "", "time every budget to the end, even one that has clearly lost"}}};
}

// Whoever names the budgets wants the time of each.
sim::Losers read_losers(const Arguments& arguments) {
  return arguments.has("time-all") || arguments.has("max-regs") ? sim::Losers::TimeToTheEnd : sim::Losers::Stop;
}

// The input's notes may explain a fault.
sim::Sweep run_points(std::vector<sim::SweepPoint> points, const sim::SimulateOptions& options, sim::Losers losers,
                      Console& console) {
  const std::shared_ptr<const sim::Workload> workload = points.front().request.workload;
  try {
    return sim::sweep(std::move(points), options.threads, options.progress, losers);
  } catch (const KernelFault&) {
    if (!workload) throw;
    for (const std::string& note : workload->input.notes) console.note(note);
    throw;
  }
}

void refuse_list_as_block(const std::optional<isa::Dim3>& block) {
  constexpr std::uint64_t kMostThreads = 1024;
  if (!block || block->y == 1 || WideInt{block->x} * block->y * block->z <= kMostThreads) return;
  const std::string sizes =
      fmt::format("{},{}{}", block->x, block->y, block->z == 1 ? "" : fmt::format(",{}", block->z));
  throw InputError(fmt::format(
      "--block: a block has 1 to {0} threads, and {1} is one block of {2}; for a list of blocks, write --blocks {1}",
      kMostThreads, sizes, WideInt{block->x} * block->y * block->z));
}

int sweep(const Arguments& arguments, Console& console) {
  const report::Format format = read_format(arguments);
  const std::vector<report::Limit> limits = read_limits(arguments);
  const RunSettings settings = read_run_settings(without_formulas(without_budget_lists(arguments)), console);
  const sim::SimulateOptions& options = settings.simulation;
  if (options.mode == sim::RunMode::Functional) throw InputError("a sweep compares times; --mode functional has none");
  refuse_list_as_block(settings.input.block);
  if (asks_for_search(arguments, settings)) {
    sim::SearchOptions search = read_search_options(arguments, settings);
    // -D block_size_x alone is written as any sweep of a constant is, and those time every point.
    if (!has_search_option(arguments)) search.margin.reset();
    return run_search(arguments, read_variants(arguments, settings, console), search, console);
  }

  std::vector<sim::SweepPoint> points = read_sweep_points(arguments, settings);
  const std::shared_ptr<const sim::Arch> shared_arch = points.front().request.arch;
  const sim::Arch& arch = *shared_arch;
  Pictures pictures(arguments, options.mode);
  pictures.watch(points);
  const sim::Sweep swept = run_points(std::move(points), options, read_losers(arguments), console);

  log_notes(arch, swept, console);
  note_small_grid(arch, swept, console);
  note_roles_left_alone(swept, console);
  console.show(
      format, [&](report::Format as) { return report::sweep_report(as, arch, swept); },
      [&] { return report::sweep_chart(arch, swept); });
  if (const auto file = arguments.text("svg")) write_file(*file, report::sweep_chart(arch, swept));
  pictures.show_sweep(arch, swept, console);
  return enforce(limits, console, sim::result_record(arch, swept.result(swept.best)));
}

}  // namespace

Command sweep_command() {
  return {"sweep",
          "--arch A INPUT... [--max-regs LIST] [--max-sgprs LIST] [-D NAME=LIST] [--blocks LIST]",
          "try register budgets, constants and block sizes, and recommend the best",
          {arch_options().described(), input_options().described(), compile_options().described(), space_options(),
           ranking_options(), real_register_options(), simulation_options().described(), timing_options(),
           picture_options(), limit_options(),
           output_options({writing({"svg", "FILE", "write the chart, for a paper or a slide"})})},
          sweep};
}

}  // namespace gpusim::cli
