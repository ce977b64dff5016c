#include "tools/gpusim/report/sweep_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "isa/support/symbol_names.hpp"
#include "sim/analyse/early_stop.hpp"
#include "sim/analyse/gain_range.hpp"
#include "sim/analyse/rates.hpp"
#include "sim/analyse/result_record.hpp"
#include "sim/run/least_budget.hpp"
#include "sim/run/role_budgets.hpp"
#include "tools/gpusim/report/advice.hpp"
#include "tools/gpusim/report/contrast.hpp"
#include "tools/gpusim/report/data_formats.hpp"
#include "tools/gpusim/report/least_budget_report.hpp"
#include "tools/gpusim/report/phrases.hpp"
#include "tools/gpusim/report/sweep_axes.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {
namespace {

Record point_record(const sim::Arch& arch, const sim::Sweep& sweep, std::size_t index) {
  const sim::SweepPoint& point = sweep.points[index];
  const isa::CompileOptions& options = point.options();
  Record record;
  if (point.result) {
    record = sim::result_record(arch, point.result->build, &point.result->timing);
    record.add("speedup", sweep.speedup(index, sweep.baseline))
        .add("main_stall", sim::kActivityNames[static_cast<std::size_t>(main_stall(point.result->timing))]);
  } else {
    record.add("schema", kSchema)
        .add("arch", arch.target.name)
        .add("max_regs", options.max_regs.value_or(0))
        .add("error", point.failure.value().text);
  }
  if (const std::optional<sim::GainRange> likely = sim::likely_gain(sweep, index))
    record.add("speedup_low", likely->low).add("speedup_high", likely->high);
  if (options.max_sgprs) record.add("max_sgprs", *options.max_sgprs);
  const auto add_counts = [&](std::string_view key, const std::vector<std::uint32_t>& counts) {
    if (!counts.empty()) record.add(key, std::vector<std::int64_t>(counts.begin(), counts.end()));
  };
  add_counts("role_regs", split_of(point));
  add_counts("role_waves", point.role_waves);
  add_counts("same_code", point.same_code);
  Record constants;
  for (const auto& [name, value] : point.constants) constants.add(name, typed_value(value));
  if (!point.constants.empty()) record.add("define", constants);
  return record.add("verdict", verdict_of(sweep, index));
}

// Of the baseline's kernel.
std::vector<isa::LeastBudget> least_budgets(const sim::Arch& arch, const sim::Sweep& sweep) {
  const sim::RunRequest& request = sweep.points[sweep.baseline].request;
  if (!request.workload) return {};
  return sim::least_budgets(arch, request.workload->input, request.build, sweep.result(sweep.baseline).build);
}

Record whole_record(const sim::Arch& arch, const sim::Sweep& sweep, const std::vector<Record>& points,
                    const Advice& advice) {
  std::vector<std::int64_t> ties;
  for (std::size_t index = 0; index < points.size(); ++index) {
    if (verdict_of(sweep, index) == "tie") ties.push_back(static_cast<std::int64_t>(index));
  }
  return Record()
      .add("schema", kSchema)
      .add("points", points)
      .add("best", sweep.best)
      .add("baseline", sweep.baseline)
      .add("ties", ties)
      .append(least_budget_record(sweep.result(sweep.baseline).build, least_budgets(arch, sweep)))
      .append(advice_record(advice));
}

std::vector<std::string> result_cells(const sim::Arch& arch, const sim::Sweep& sweep, std::size_t index,
                                      const sim::Recommendation& recommended) {
  constexpr int kBarWidth = 16;
  const auto& [build, timing] = sweep.result(index);
  const sim::Rates rates = sim::rates_of(arch, timing);
  const std::string bar(std::max(1L, std::lround(kBarWidth * sweep.speedup(index, sweep.best))), '#');
  const bool is_stopped = sweep.points[index].is_stopped();
  const std::string about = is_stopped ? "~" : "";
  return {registers_cell(build.usage),
          spills_cell(build),
          waves_cell(arch, sweep.result(index)),
          limiter_cell(arch, sweep.result(index)),
          about + duration(rates.time_us),
          fmt::format("{}{:.2f}x", about, sweep.speedup(index, sweep.baseline)),
          is_stopped ? fmt::format("under {:.2f}x", sim::kLeastContender) : likely_range(sweep, index),
          fmt::format("{} {}", bar, mark_of(sweep, index, recommended)),
          main_stall_cell(arch, timing)};
}

std::string sweep_table(const sim::Arch& arch, const sim::Sweep& sweep) {
  const sim::Recommendation recommended = sim::recommend(arch, sweep);
  const sim::Words& words = sim::words_of(arch);
  const std::vector<SweepAxis> axes = axes_of(arch, sweep);
  Table table(std::string(axes.size(), 'r') + "rrrlrrlll");
  std::vector<std::string> row;
  row.reserve(axes.size());
  for (const SweepAxis& axis : axes)
    row.push_back(axis.is_constant || axis.is_split ? printable(axis.name)
                  : axis.name == words.vgprs        ? "budget"
                                                    : "max SGPRs");
  row.insert(row.end(), {std::string(words.vgprs), "spills", fmt::format("{}s/{}", words.wave, words.sm), "limiter",
                         "time", "speed-up", "likely", "", "main stall"});
  table.add(row);
  for (std::size_t index = 0; index < sweep.points.size(); ++index) {
    row.clear();
    for (const SweepAxis& axis : axes) row.push_back(printable(axis.values[index]));
    const std::optional<Diagnostic>& failure = sweep.points[index].failure;
    const std::vector<std::string> cells = sweep.points[index].result
                                               ? result_cells(arch, sweep, index, recommended)
                                               : std::vector{printable(failure.value().summary())};
    row.insert(row.end(), cells.begin(), cells.end());
    table.add(row);
  }
  return table.str();
}

std::string stopped_line(const sim::Sweep& sweep) {
  if (std::ranges::none_of(sweep.points, &sim::SweepPoint::is_stopped)) return "";
  return "A stopped budget was timed only until it had lost, and ~ marks an estimate; --time-all times each to the "
         "end.\n";
}

std::string same_code_lines(const sim::Arch& arch, const sim::Sweep& sweep) {
  const std::vector<SweepAxis> axes = axes_of(arch, sweep);
  std::string text;
  for (std::size_t index = 0; index < sweep.points.size(); ++index) {
    std::vector<std::string> budgets;
    for (const std::uint32_t budget : sweep.points[index].same_code) budgets.push_back(std::to_string(budget));
    if (budgets.empty()) continue;
    text += fmt::format("A cap of {} gives the same code as {}.\n", fmt::join(budgets, " or "),
                        printable(point_name(axes, index)));
  }
  return text;
}

std::string split_line(const sim::Arch& arch, const sim::Sweep& sweep) {
  const auto point =
      std::ranges::find_if(sweep.points, [](const auto& one) { return !one.options().role_regs.empty(); });
  if (point == sweep.points.end() || point->role_waves.empty()) return "";
  const std::vector<std::uint32_t> written = sim::written_role_budgets(point->request.workload->input);
  std::vector<std::string> roles, passing;
  for (std::size_t i = 0; i < written.size(); ++i) {
    const std::uint32_t waves = point->role_waves[i];
    if (waves == 0) {
      passing.push_back(std::to_string(written[i]));
    } else {
      roles.push_back(fmt::format("the {} with {}", counted(waves, sim::words_of(arch).wave), written[i]));
    }
  }
  std::string text =
      fmt::format("A split gives the registers of {} in the source, whose own is marked *.\n", listed(roles));
  if (!passing.empty())
    text += fmt::format("It keeps {}, which the source sets in the kernel's other phases.\n", listed(passing));
  return text;
}

// Left out where it is too small to bound a sweep.
std::string least_budget_line(const sim::Arch& arch, const sim::Sweep& sweep) {
  constexpr std::uint32_t kUnremarkable = 32;
  const std::vector<isa::LeastBudget> budgets = least_budgets(arch, sweep);
  const std::vector<std::string> phrases = least_budget_phrases(arch, sweep.result(sweep.baseline).build, budgets);
  std::string text;
  for (std::size_t i = 0; i < budgets.size(); ++i) {
    if (budgets[i].registers > kUnremarkable) text += fmt::format("The least budget is {}.\n", phrases[i]);
  }
  return text;
}

std::string sweep_text(const sim::Arch& arch, const sim::Sweep& sweep) {
  const Advice advice = advise(arch, sweep);
  const std::string text = fmt::format(
      "{}{}\nCompiler: {}\n\n{}{}{}\n{}",
      sweep.result(sweep.best).build.is_what_if ? std::string(sim::kWhatIf) + "\n\n" : "",
      printable(sweep_title(arch, sweep)), shared_compiler(results_of(sweep)),
      advice.warning.empty() ? "" : printable(advice.warning) + "\n\n", sweep_table(arch, sweep),
      stopped_line(sweep) + same_code_lines(arch, sweep) + split_line(arch, sweep) + least_budget_line(arch, sweep),
      advice_text(advice));
  return text + printable(provenance_of(arch, results_of(sweep))) + "\n";
}

}  // namespace

std::string_view mark_of(const sim::Sweep& sweep, std::size_t point, const sim::Recommendation& recommended) {
  if (sweep.points[point].is_stopped()) return "stopped";
  if (!recommended.challenger) return verdict_of(sweep, point);
  return point == recommended.point         ? "advised"
         : point == *recommended.challenger ? "unsure"
                                            : verdict_of(sweep, point);
}

std::string_view verdict_of(const sim::Sweep& sweep, std::size_t point) {
  if (!sweep.points[point].result) return "failed";
  return point == sweep.best ? "best" : sweep.ties(point) ? "tie" : "";
}

std::string sweep_title(const sim::Arch& arch, const sim::Sweep& sweep) {
  return fmt::format("{} on {}", short_name(sweep.result(sweep.best).build.kernel().name), arch.target.name);
}

std::vector<const sim::Result*> results_of(const sim::Sweep& sweep) {
  std::vector<const sim::Result*> results{&sweep.result(sweep.baseline)};
  for (const sim::SweepPoint& point : sweep.points) {
    if (point.result) results.push_back(&*point.result);
  }
  return results;
}

std::string shared_compiler(std::span<const sim::Result* const> results) {
  sim::CompilerUsed compiler = results.front()->build.compiler;
  for (const sim::Result* result : results) {
    std::erase_if(compiler.flags,
                  [&](const std::string& flag) { return std::ranges::count(result->build.compiler.flags, flag) == 0; });
  }
  // That flag means nothing without the cap that it goes with.
  if (std::ranges::none_of(compiler.flags, [](const std::string& flag) { return flag.starts_with("--maxrregcount"); }))
    std::erase(compiler.flags, "--override-directive-values");
  return phrase_for(compiler);
}

std::string provenance_of(const sim::Arch& arch, std::span<const sim::Result* const> results) {
  const bool sampled = std::ranges::any_of(
      results, [](const sim::Result* result) { return result->timing.mode == sim::RunMode::Sampled; });
  const bool spills = std::ranges::any_of(
      results, [](const sim::Result* result) { return !result->build.is_real() && spilled_bytes(result->build) > 0; });
  return fmt::format("{}. {}{}", sampled ? "Times come from a sample of the grid" : "The whole grid was timed",
                     how_far_checked(arch),
                     spills ? " Rows that spill are less certain; see docs/design/validation.md." : "");
}

Record sweep_record(const sim::Arch& arch, const sim::Sweep& sweep) {
  const Advice advice = advise(arch, sweep);
  std::vector<Record> points;
  for (std::size_t index = 0; index < sweep.points.size(); ++index) {
    const std::string_view role = index == advice.point        ? "recommended"
                                  : index == advice.challenger ? "challenger"
                                                               : "";
    Record& point = points.emplace_back(point_record(arch, sweep, index).add("role", role));
    point.add("stopped", sweep.points[index].is_stopped());
    if (sweep.points[index].is_stopped()) point.add("speedup_at_most", sim::kLeastContender);
  }
  return whole_record(arch, sweep, points, advice);
}

std::string sweep_report(Format format, const sim::Arch& arch, const sim::Sweep& sweep) {
  if (format == Format::Text) return sweep_text(arch, sweep);
  const Record whole = sweep_record(arch, sweep);
  return to_data(format, whole, std::get<std::vector<Record>>(*whole.find("points")));
}

}  // namespace gpusim::report
