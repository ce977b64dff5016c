#include "tools/report/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/study/rates.hpp"
#include "tools/report/phrases.hpp"
#include "tools/report/text.hpp"

namespace gpusim::report {
namespace {

// The losers that a reader wonders about: the baseline, and the nearest with more waves, or else the runner-up.
std::vector<std::size_t> rivals_of(const sim::Sweep& sweep) {
  const auto loses = [&](std::size_t point) {
    return sweep.points[point].result && point != sweep.best && !sweep.ties(point);
  };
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

std::optional<std::string> ties_sentence(const sim::Sweep& sweep, const std::vector<SweepAxis>& axes) {
  constexpr std::size_t kMostNamed = 4;
  std::vector<std::string> names;
  std::optional<std::size_t> unspilled;
  for (std::size_t point = 0; point < sweep.points.size(); ++point) {
    if (!sweep.points[point].result || !sweep.ties(point)) continue;
    names.push_back(axes.size() == 1 ? point_name(axes, point) : "(" + point_name(axes, point) + ")");
    if (!unspilled && spilled_bytes(sweep.result(point).build) == 0) unspilled = point;
  }
  if (names.empty()) return std::nullopt;
  std::string text = fmt::format("It ties, within {}, with {}.", percent(sim::kTie),
                                 names.size() > kMostNamed ? counted(names.size(), "other") : listed(names));
  if (unspilled && spilled_bytes(sweep.result(sweep.best).build) > 0)
    text += fmt::format(" With {} nothing is spilled, which is the safer choice.", point_name(axes, *unspilled));
  return text;
}

// Where the uncapped kernel wins: the tie whose budget holds a compiler to the same waves, without spilling.
std::optional<std::size_t> pinning_point(const sim::Sweep& sweep) {
  const isa::Occupancy& best = sweep.result(sweep.best).build.occupancy;
  if (std::ranges::count(best.limiters, isa::Resource::Vgprs) == 0) return std::nullopt;
  for (std::size_t point = 0; point < sweep.points.size(); ++point) {
    if (!sweep.points[point].result || !sweep.ties(point)) continue;
    const sim::Build& build = sweep.result(point).build;
    if (build.occupancy.waves_per_sm == best.waves_per_sm && spilled_bytes(build) == 0) return point;
  }
  return std::nullopt;
}

std::string or_automatic(const std::optional<std::uint32_t>& budget) {
  return budget ? std::to_string(*budget) : "auto";
}

}  // namespace

std::vector<SweepAxis> axes_of(const sim::Arch& arch, const sim::Sweep& sweep) {
  std::vector<SweepAxis> axes;
  for (const auto& constant : sweep.points.front().constants) {
    SweepAxis& axis = axes.emplace_back(SweepAxis{constant.first, {}, true});
    for (const sim::SweepPoint& point : sweep.points) axis.values.push_back(point.constants.at(constant.first));
  }
  SweepAxis scalars{std::string(sim::words_of(arch).sgprs)};
  SweepAxis vectors{std::string(sim::words_of(arch).vgprs)};
  for (const sim::SweepPoint& point : sweep.points) {
    scalars.values.push_back(or_automatic(point.options.compile.max_sgprs));
    const std::optional<std::uint32_t> budget = point.options.compile.max_regs;
    vectors.values.push_back(
        or_automatic(budget || !point.result || sweep.points.size() > 1 ? budget : point.result->build.max_regs()));
  }
  const auto varies = [](const SweepAxis& axis) {
    return std::ranges::adjacent_find(axis.values, std::not_equal_to{}) != axis.values.end();
  };
  if (varies(scalars)) axes.push_back(scalars);
  if (varies(vectors) || axes.empty()) axes.push_back(vectors);
  return axes;
}

std::string point_name(const std::vector<SweepAxis>& axes, std::size_t point) {
  std::vector<std::string> parts;
  parts.reserve(axes.size());
  for (const SweepAxis& axis : axes)
    parts.push_back(axis.is_constant ? axis.name + "=" + axis.values[point] : axis.values[point] + " " + axis.name);
  return fmt::to_string(fmt::join(parts, ", "));
}

Record advice_record(const Advice& advice) {
  std::vector<Record> paste;
  for (const PasteLine& line : advice.paste) paste.emplace_back().add("tool", line.tool).add("text", line.text);
  return Record().add("advice", advice.verdict).add("why", advice.reasons).add("paste", paste);
}

Advice advise(const sim::Arch& arch, const sim::Sweep& sweep) {
  const std::vector<SweepAxis> axes = axes_of(arch, sweep);
  const sim::Result& best = sweep.result(sweep.best);
  Advice advice{fmt::format("Use {}{}: {}", axes.front().is_constant ? "" : "a budget of ",
                            point_name(axes, sweep.best), duration(sim::rates_of(arch, best.timing).time_us)),
                {},
                paste_lines(arch, sweep.points[sweep.best])};
  std::optional<std::size_t> pin;
  const int largest = isa::largest_vector_budget(arch.target);
  if (axes.size() == 1 && !axes.front().is_constant &&
      std::cmp_equal(sweep.points[sweep.best].options.compile.max_regs.value_or(0), largest)) {
    pin = pinning_point(sweep);
    advice.verdict = fmt::format("Let it have the {} {} that it wants: {}", best.build.usage.vgprs,
                                 sim::words_of(arch).vgprs, duration(sim::rates_of(arch, best.timing).time_us));
  }
  for (const std::size_t rival : rivals_of(sweep)) {
    advice.reasons.push_back(fmt::format("It is {:.2f}x as fast as {}: {}.", sweep.speedup(sweep.best, rival),
                                         point_name(axes, rival), why_it_wins(arch, best, sweep.result(rival))));
  }
  if (const std::optional<std::string> ties = ties_sentence(sweep, axes)) advice.reasons.push_back(*ties);
  if (pin) {
    advice.reasons.push_back(fmt::format("A cap of {} keeps these {} should the real compiler want more.",
                                         sweep.result(*pin).build.max_regs(),
                                         counted(best.build.occupancy.waves_per_sm, sim::words_of(arch).wave)));
    advice.paste = paste_lines(arch, sweep.points[*pin]);
  }
  if (sweep.points.size() == 1) {
    advice.reasons.push_back(
        fmt::format("It is the only one tried: the kernel takes {} {}, and occupancy is limited by {}.",
                    best.build.usage.vgprs, sim::words_of(arch).vgprs, limiters_of(arch, best.build.occupancy)));
  }
  return advice;
}

}  // namespace gpusim::report
