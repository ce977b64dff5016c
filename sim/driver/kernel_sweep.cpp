#include "sim/driver/kernel_sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "isa/support/symbol_names.hpp"
#include "sim/analyse/rates.hpp"
#include "sim/analyse/split_points.hpp"
#include "sim/driver/replay.hpp"
#include "sim/run/parallel.hpp"

namespace gpusim::sim {
namespace {

// Kernels are swept, and launches of each, until they stand for this share of the time.
constexpr double kCoveredShare = 0.9;
// A kernel with less of the time has nothing worth gaining.
constexpr double kLeastShare = 0.02;
// Another version of the compiler may change the count of instructions by so much.
constexpr double kMostSourceDrift = 0.15;

struct WeightedLaunch {
  const ClassProfile* alike;
  double microseconds = 0;  // of all the launches that it stands for
};

void weigh(const KernelProfile& kernel, std::vector<WeightedLaunch>& launches) {
  for (WeightedLaunch& launch : launches) launch.microseconds = 0;
  for (const ClassProfile& one : kernel.classes) {
    std::ranges::min_element(launches, {}, [&](const WeightedLaunch& launch) {
      return distance_between(launch.alike->estimate.first(), one.estimate.first());
    })->microseconds += one.microseconds;
  }
}

// The first has the largest block, so that the bound which is advised allows every launch.
std::vector<WeightedLaunch> launches_to_sweep(const KernelProfile& kernel) {
  std::vector<WeightedLaunch> launches;
  for (const ClassProfile& one : kernel.classes) {
    if (one.kept) launches.push_back({&one});
  }
  if (launches.empty()) throw InputError("none of its launches could be timed");
  weigh(kernel, launches);
  std::ranges::stable_sort(launches, std::greater{}, &WeightedLaunch::microseconds);
  const auto largest = std::ranges::max_element(
      launches, {}, [](const WeightedLaunch& launch) { return launch.alike->kept.value().launch.block.count(); });
  std::rotate(launches.begin(), largest, largest + 1);
  std::size_t count = 0;
  for (double covered = 0; count < launches.size() && covered < kCoveredShare * kernel.microseconds; ++count)
    covered += launches[count].microseconds;
  launches.resize(count);
  weigh(kernel, launches);
  return launches;
}

std::vector<SweepPoint> points_of(const RunRequest& request) {
  const Input& input = request.workload->input;
  std::vector<SweepPoint> points{{request}};
  for (const std::uint32_t budget : default_budgets(*request.arch, input, request.build))
    points.emplace_back(SweepPoint{request}).request.build.compile.max_regs = budget;
  return with_role_splits(std::move(points));
}

// For each point of the sweep, its time on another launch; none where it cannot run that.
std::vector<std::optional<Cycles>> times_on(RunRequest other, Sweep& swept, const Progress& progress) {
  const unsigned threads = other.simulation.threads;
  other.census = share_census(other, threads);
  other.simulation.threads = 1;
  std::vector<std::optional<Cycles>> times(swept.points.size());
  std::mutex reporting;
  for_each_index(times.size(), threads, [&](std::size_t index) {
    SweepPoint& point = swept.points[index];
    if (!point.result) return;
    RunRequest request = other;
    request.build = point.request.build;
    request.simulation.progress = [&](double done) {
      if (const std::unique_lock lock(reporting, std::try_to_lock); lock)
        progress((static_cast<double>(index) + done) / static_cast<double>(times.size()));
    };
    try {
      times[index] = run(request).timing.cycles;
    } catch (const InputError& error) {
      if (index == swept.baseline) throw;
      point.result.reset();
      point.failure = error.diagnostic();
    } catch (const Deadlock& deadlock) {
      point.failure = lack_of_room(request, point.result->build.occupancy.blocks_per_sm, deadlock);
      point.result.reset();
    }
  });
  return times;
}

void require_same_kernel(const Result& from_source, const ClassProfile& ran) {
  const double longer = ran.timing ? share_of(from_source.timing.wave_instructions, ran.timing->wave_instructions) : 1;
  if (std::abs(longer - 1) <= kMostSourceDrift) return;
  throw InputError(
      fmt::format("--source does not give the program's kernel: it takes {} registers against {}, and "
                  "executes {:.2f} times the instructions. Give the file and the flags of the program's build",
                  from_source.build.usage.vgprs, ran.usage.vgprs, longer));
}

KernelSweep sweep_kernel(const ProgramRun& run, const KernelProfile& kernel) {
  const std::vector<WeightedLaunch> launches = launches_to_sweep(kernel);
  const auto request_of = [&](std::size_t index) {
    return replay_request(run.options, kernel.symbol, launches[index].alike->kept.value());
  };
  const auto progress_of = [&](std::size_t index) -> Progress {
    return [&, index](double done) {
      const double share = (static_cast<double>(index) + done) / static_cast<double>(launches.size());
      run.listener.on_progress({"sweeping", kernel.symbol, share, run.launches});
    };
  };
  Sweep swept = sweep(points_of(request_of(0)), run.options.simulation.threads, progress_of(0));
  if (!run.options.sources.empty()) require_same_kernel(swept.result(swept.baseline), *launches[0].alike);
  std::vector<double> totals(swept.points.size());
  for (std::size_t point = 0; point < totals.size(); ++point) {
    if (swept.points[point].result) totals[point] = launches[0].microseconds / swept.speedup(point, swept.baseline);
  }
  for (std::size_t index = 1; index < launches.size(); ++index) {
    const std::vector<std::optional<Cycles>> times = times_on(request_of(index), swept, progress_of(index));
    for (std::size_t point = 0; point < totals.size(); ++point)
      totals[point] +=
          launches[index].microseconds * share_of(times[point].value_or(Cycles()), times[swept.baseline].value());
  }
  const double scale = static_cast<double>(swept.result(swept.baseline).timing.cycles.count()) / totals[swept.baseline];
  for (std::size_t point = 0; point < totals.size(); ++point) {
    if (std::optional<Result>& result = swept.points[point].result)
      result->timing.cycles = Cycles(std::llround(totals[point] * scale));
  }
  choose_best(swept);
  swept.offers_pin = true;
  return {&kernel, std::move(swept), launches.size()};
}

}  // namespace

bool is_of_a_library(std::string_view name) {
  constexpr auto kNamespaces =
      std::to_array<std::string_view>({"cub::", "thrust::", "cuda::", "std::", "rocprim::", "hipcub::"});
  return std::ranges::any_of(kNamespaces, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

std::vector<KernelSweep> sweep_kernels(const ProgramRun& run, std::span<const std::string> wanted) {
  const double total = run.profile.microseconds();
  std::vector<KernelSweep> sweeps;
  double covered = 0;
  for (const KernelProfile* kernel : run.profile.kernels()) {
    const auto names_it = [&](const std::string& name) { return is_kernel_named(kernel->symbol, name); };
    const bool matters =
        covered < kCoveredShare * total && (kernel->microseconds >= kLeastShare * total || covered == 0);
    covered += kernel->microseconds;
    if (wanted.empty() ? !matters : std::ranges::none_of(wanted, names_it)) continue;
    try {
      if (wanted.empty() && is_of_a_library(plain_name(kernel->symbol)))
        throw InputError("its bounds are the library's own; --kernel sweeps it even so");
      sweeps.push_back(sweep_kernel(run, *kernel));
    } catch (const InputError& error) {
      sweeps.push_back({.kernel = kernel, .obstacle = error.diagnostic().summary()});
    } catch (const KernelFault& fault) {
      sweeps.push_back(
          {.kernel = kernel, .obstacle = fmt::format("it faults at another budget: {}", line_of(fault.what(), 1))});
    }
  }
  return sweeps;
}

}  // namespace gpusim::sim
