#include "tools/gpusim/cli/sweep_points.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/trim.hpp>
#include <iterator>
#include <utility>

#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"
#include "sim/analyse/split_points.hpp"
#include "tools/gpusim/cli/real_registers.hpp"

namespace gpusim::cli {
namespace {

using Constants = std::map<std::string, std::string>;
using Budgets = std::vector<std::optional<std::uint32_t>>;

constexpr std::size_t kMostPoints = 1024;

void require_few(std::size_t points) {
  if (points > kMostPoints)
    throw InputError(fmt::format("a sweep may have {} points; `gpusim study` runs more", kMostPoints));
}

std::vector<Constants> swept_constants(const Constants& given) {
  std::vector<Constants> combinations(1);
  for (const auto& [name, text] : given) {
    const std::vector<std::string> values = listed_values(text, "-D " + name);
    if (values == std::vector{text}) continue;
    require_few(combinations.size() * values.size());
    for (const Constants& earlier : std::exchange(combinations, {})) {
      for (const std::string& value : values) combinations.emplace_back(earlier)[name] = value;
    }
  }
  return combinations;
}

bool asks_for_steps(const Arguments& arguments, std::string_view option) {
  return lower_case(arguments.text(option).value_or("")) == kSteps;
}

Budgets as_budgets(const std::vector<std::uint32_t>& counts) { return {counts.begin(), counts.end()}; }

Budgets vector_budgets(const std::string& list) {
  std::vector<std::string> numbers = split(list, ',');
  const bool has_uncapped =
      std::erase_if(numbers, [](const std::string& item) { return same_letters(boost::trim_copy(item), kNoCap); }) != 0;
  Budgets budgets =
      numbers.empty()
          ? Budgets()
          : as_budgets(parse_counts(fmt::to_string(fmt::join(numbers, ",")), "max-regs", 1, kMostRegisters));
  if (has_uncapped) budgets.insert(budgets.begin(), std::nullopt);
  return budgets;
}

Budgets scalar_budgets(const Arguments& arguments, const sim::Arch& arch) {
  if (asks_for_steps(arguments, "max-sgprs")) return as_budgets(sim::default_scalar_budgets(arch));
  const std::optional<std::string> listed = arguments.text("max-sgprs");
  return listed ? as_budgets(parse_counts(*listed, "max-sgprs", 0, kMostRegisters)) : Budgets(1);
}

// Adds a copy of `point` for each vector budget, and each way to split that between roles.
void add_budgets(const Arguments& arguments, sim::SweepPoint point, bool others_vary,
                 std::vector<sim::SweepPoint>& points) {
  const sim::Input& input = point.request.workload->input;
  sim::BuildOptions& build = point.request.build;
  const std::vector<sim::RealRegisters> real = read_real_registers(arguments, input.launch.kernel);
  if (real.size() == 1) build.real_registers = real.front();
  const std::optional<std::string> listed = arguments.text("max-regs");
  Budgets budgets;
  if (listed && !asks_for_steps(arguments, "max-regs")) {
    budgets = vector_budgets(*listed);
  } else if (real.size() > 1) {
    for (const sim::RealRegisters& registers : real) budgets.emplace_back(registers.vgprs);
  } else {
    if (listed || !others_vary) budgets = as_budgets(sim::default_budgets(*point.request.arch, input, build));
    // The kernel as it builds today.
    if (!listed || budgets.empty()) budgets.insert(budgets.begin(), std::nullopt);
  }
  if (real.size() > 1 && real.size() != budgets.size()) {
    throw InputError(
        fmt::format("there are {} budgets but {} counts from the real compiler; give one for each budget, "
                    "or only that of the uncapped build",
                    budgets.size(), real.size()));
  }
  require_few(points.size() + budgets.size());
  std::vector<sim::SweepPoint> added;
  for (std::size_t i = 0; i < budgets.size(); ++i) {
    build.compile.max_regs = budgets[i];
    if (real.size() > 1) build.real_registers = real[i];
    added.push_back(point);
  }
  if (listed || !others_vary) added = sim::with_role_splits(std::move(added));
  require_few(points.size() + added.size());
  std::ranges::move(added, std::back_inserter(points));
}

// A launch that is wrong fails the point at each of its budgets, and leaves the input to find them by.
void read_workload(RunSettings settings, sim::SweepPoint& point) {
  for (const auto& [name, value] : point.constants) settings.input.defines[name] = value;
  try {
    const auto workload = std::make_shared<sim::Workload>(sim::Workload{load_input(settings)});
    point.request.workload = workload;
    workload->launch = sim::resolve_launch(workload->input.program, workload->input.launch);
  } catch (const InputError& error) {
    point.failure = error.diagnostic();
  }
}

}  // namespace

Arguments without_budget_lists(const Arguments& arguments) {
  return arguments.with("max-regs", {}).with("max-sgprs", {});
}

void add_budget_points(const Arguments& arguments, sim::SweepPoint point, bool others_vary,
                       std::vector<sim::SweepPoint>& points) {
  const Budgets scalars = scalar_budgets(arguments, *point.request.arch);
  if (!point.request.workload) return points.push_back(std::move(point));
  for (const std::optional<std::uint32_t>& budget : scalars) {
    point.request.build.compile.max_sgprs = budget;
    if (budget) ask_for_built_in(point.request.build, "--max-sgprs");
    add_budgets(arguments, point, others_vary || scalars.size() > 1, points);
  }
}

std::vector<sim::SweepPoint> read_sweep_points(const Arguments& arguments, const RunSettings& shared) {
  const auto arch = std::make_shared<const sim::Arch>(load_arch(shared));
  const std::vector<Constants> combinations = swept_constants(shared.input.defines);

  std::vector<sim::SweepPoint> points;
  for (const Constants& constants : combinations) {
    sim::SweepPoint point{{arch, nullptr, shared.build, shared.simulation}, constants};
    read_workload(shared, point);
    add_budget_points(arguments, std::move(point), combinations.size() > 1, points);
  }
  return points;
}

}  // namespace gpusim::cli
