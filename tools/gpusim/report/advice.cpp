#include "tools/gpusim/report/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/analyse/rates.hpp"
#include "tools/gpusim/report/contrast.hpp"
#include "tools/gpusim/report/phrases.hpp"
#include "tools/gpusim/report/sweep_axes.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {
namespace {

bool is_among_fastest(const sim::Sweep& sweep, std::size_t point) {
  return sweep.points[point].result && (point == sweep.best || sweep.ties(point));
}

// The losers that a reader wonders about: the baseline, and the nearest with more waves, or else the runner-up.
std::vector<std::size_t> rivals_of(const sim::Sweep& sweep) {
  const auto loses = [&](std::size_t point) { return sweep.points[point].result && !is_among_fastest(sweep, point); };
  const auto waves = [&](std::size_t point) { return sweep.result(point).build.occupancy.waves_per_sm; };
  std::vector<std::size_t> others;
  for (std::size_t point = 0; point < sweep.points.size(); ++point) {
    if (loses(point) && point != sweep.baseline) others.push_back(point);
  }
  std::vector<std::size_t> rivals;
  if (loses(sweep.baseline)) rivals.push_back(sweep.baseline);
  if (others.empty()) return rivals;
  rivals.push_back(std::ranges::min(others, {}, [&](std::size_t point) {
    return std::pair(waves(point) > waves(sweep.best) ? waves(point) : INT32_MAX, sweep.result(point).timing.cycles);
  }));
  return rivals;
}

std::optional<std::string> ties_sentence(const sim::Sweep& sweep, const std::vector<SweepAxis>& axes,
                                         std::size_t chosen) {
  constexpr std::size_t kMostNamed = 4;
  std::vector<std::string> names;
  std::optional<std::size_t> unspilled;
  for (std::size_t point = 0; point < sweep.points.size(); ++point) {
    if (point == chosen || !is_among_fastest(sweep, point)) continue;
    names.push_back(axes.size() == 1 ? point_name(axes, point) : "(" + point_name(axes, point) + ")");
    if (!unspilled && spilled_bytes(sweep.result(point).build) == 0) unspilled = point;
  }
  if (names.empty()) return std::nullopt;
  std::string text = fmt::format("It ties, within {}, with {}.", percent(sim::kTie),
                                 names.size() > kMostNamed ? counted(names.size(), "other") : listed(names));
  if (unspilled && spilled_bytes(sweep.result(chosen).build) > 0)
    text += fmt::format(" With {} nothing is spilled, which is the safer choice.", point_name(axes, *unspilled));
  return text;
}

// Whether a kernel that took the whole cap would still have as many waves as the build.
bool keeps_waves(const sim::Arch& arch, const sim::Build& build, std::uint32_t cap) {
  return std::ranges::any_of(isa::occupancy_steps(arch.target, build.usage), [&](const isa::OccupancyStep& step) {
    return step.blocks_per_sm >= build.occupancy.blocks_per_sm && std::cmp_less_equal(cap, step.vector_registers);
  });
}

bool is_largest(const sim::Arch& arch, std::uint32_t cap) {
  return std::cmp_equal(cap, isa::largest_vector_budget(arch.target));
}

bool takes_what_it_wants(const sim::Arch& arch, const sim::Build& build) {
  return spilled_bytes(build) == 0 &&
         (is_largest(arch, build.max_regs()) || !keeps_waves(arch, build, build.max_regs()));
}

// The largest cap that holds a compiler to the chosen point's waves, and costs neither time nor spills.
std::optional<std::size_t> pinning_point(const sim::Arch& arch, const sim::Sweep& sweep, std::size_t chosen) {
  const sim::Build& own = sweep.result(chosen).build;
  if (std::ranges::count(own.occupancy.limiters, isa::Resource::Vgprs) == 0) return std::nullopt;
  std::optional<std::size_t> pin;
  for (std::size_t point = 0; point < sweep.points.size(); ++point) {
    if (!is_among_fastest(sweep, point)) continue;
    const sim::Build& build = sweep.result(point).build;
    const std::uint32_t cap = build.max_regs();
    if (build.occupancy.waves_per_sm != own.occupancy.waves_per_sm || spilled_bytes(build) > 0) continue;
    if (is_largest(arch, cap) || !keeps_waves(arch, own, cap)) continue;
    if (!pin || cap > sweep.result(*pin).build.max_regs()) pin = point;
  }
  return pin;
}

std::vector<PasteLine> lines_that_pin(const sim::Arch& arch, sim::SweepPoint point, std::uint32_t cap) {
  point.options.compile.max_regs = cap;
  return paste_lines(arch, point);
}

// With each vector budget as it took effect, not as it was asked for.
std::vector<SweepAxis> effective_axes(const sim::Arch& arch, const sim::Sweep& sweep) {
  std::vector<SweepAxis> axes = axes_of(arch, sweep);
  SweepAxis& last = axes.back();
  if (last.is_constant || last.name != sim::words_of(arch).vgprs) return axes;
  for (std::size_t point = 0; point < sweep.points.size(); ++point) {
    if (sweep.points[point].result && sweep.points[point].options.compile.max_regs)
      last.values[point] = std::to_string(sweep.result(point).build.max_regs());
  }
  return axes;
}

}  // namespace

bool fills_the_gpu(const sim::Arch& arch, const sim::Result& result) {
  return result.timing.grid.count() >= static_cast<std::uint64_t>(arch.sms) * result.build.occupancy.blocks_per_sm;
}

Record advice_record(const Advice& advice) {
  std::vector<Record> paste;
  for (const PasteLine& line : advice.paste) paste.emplace_back().add("tool", line.tool).add("text", line.text);
  return Record().add("advice", advice.verdict).add("why", advice.reasons).add("paste", paste);
}

Advice advise(const sim::Arch& arch, const sim::Sweep& sweep) {
  const sim::Words& words = sim::words_of(arch);
  const std::vector<SweepAxis> axes = effective_axes(arch, sweep);
  const bool only_budgets = axes.size() == 1 && !axes.front().is_constant && axes.front().name == words.vgprs;
  const bool has_todays = only_budgets && !sweep.points[sweep.baseline].options.compile.max_regs;
  const bool stays = has_todays && is_among_fastest(sweep, sweep.baseline);
  const std::size_t chosen = stays ? sweep.baseline : sweep.best;
  const sim::Result& best = sweep.result(chosen);
  const bool is_loose = only_budgets && !stays && takes_what_it_wants(arch, best.build);

  Advice advice{fmt::format("Use {}{}", axes.front().is_constant ? "" : "a budget of ", point_name(axes, chosen)),
                {},
                paste_lines(arch, sweep.points[chosen])};
  if (stays) {
    advice.verdict =
        fmt::format("No change is needed to today's build, with {} {}", best.build.usage.vgprs, words.vgprs);
  } else if (is_loose) {
    advice.verdict = fmt::format("Let it have the {} {} that it wants", best.build.usage.vgprs, words.vgprs);
    if (!has_todays && !is_largest(arch, best.build.max_regs())) advice.paste.clear();
  }
  advice.verdict += ": " + duration(sim::rates_of(arch, best.timing).time_us);
  for (const std::size_t rival : rivals_of(sweep)) {
    advice.reasons.push_back(fmt::format("It is {:.2f}x as fast as {}: {}.", sweep.speedup(chosen, rival),
                                         point_name(axes, rival), why_it_wins(arch, best, sweep.result(rival))));
  }
  if (const std::optional<std::string> ties = ties_sentence(sweep, axes, chosen)) advice.reasons.push_back(*ties);
  const bool may_pin = is_loose || (stays && fills_the_gpu(arch, best));
  if (const std::optional<std::size_t> pin = may_pin ? pinning_point(arch, sweep, chosen) : std::nullopt) {
    const std::uint32_t cap = sweep.result(*pin).build.max_regs();
    advice.reasons.push_back(fmt::format("A cap of {} {}keeps these {} should the real compiler want more.", cap,
                                         stays ? "is optional: it only " : "",
                                         counted(best.build.occupancy.waves_per_sm, words.wave)));
    advice.paste = lines_that_pin(arch, sweep.points[*pin], cap);
  }
  if (sweep.points.size() == 1) {
    advice.reasons.push_back(
        fmt::format("It is the only one tried: the kernel takes {} {}, and occupancy is limited by {}.",
                    best.build.usage.vgprs, sim::words_of(arch).vgprs, limiters_of(arch, best.build.occupancy)));
  }
  return advice;
}

}  // namespace gpusim::report
