#include "tools/report/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/study/rates.hpp"
#include "tools/report/phrases.hpp"
#include "tools/report/text.hpp"

namespace gpusim::report {
namespace {

using sim::Activity;

// A difference in a count that is worth naming as a cause.
constexpr double kNotable = 1.05;
constexpr double kNearPeak = 0.75;

Activity longest_but(const sim::Timing& timing, std::initializer_list<Activity> others) {
  for (const Activity activity : sim::activities_by_time(timing.counters)) {
    if (std::ranges::count(others, activity) == 0) return activity;
  }
  return Activity::Issue;
}

// One point, as the sentences see it.
struct Contender {
  Contender(const sim::Arch& arch, const sim::Result& result)
      : build(result.build), timing(result.timing), rates(sim::rates_of(arch, timing)), waves(build.occupancy.waves_per_sm), spilled(spilled_bytes(build)) {}

  double share(Activity activity) const { return rates.activity_shares[static_cast<std::size_t>(activity)]; }
  std::uint64_t dram_bytes() const { return timing.counters.memory.dram_read_bytes + timing.counters.memory.dram_write_bytes; }

  bool spills_in_a_loop() const {
    return std::ranges::any_of(build.compiled.program.functions, [](const isa::Function& function) {
      return std::ranges::any_of(function.spills, [](const isa::SpilledValue& value) {
        return value.loop_depth > 0 && (value.route == isa::SpillRoute::Scratch || value.route == isa::SpillRoute::Shared);
      });
    });
  }

  bool spills_to_agprs() const { return std::ranges::count(build.kernel().spills, isa::SpillRoute::Accumulator, &isa::SpilledValue::route) > 0; }

  const sim::Build& build;
  const sim::Timing& timing;
  sim::Rates rates;
  int waves;
  std::uint32_t spilled;
};

// Says why one point beats another.
class Contrast {
 public:
  Contrast(const sim::Arch& arch, const sim::Result& winner, const sim::Result& loser) : arch_(arch), winner_(arch, winner), loser_(arch, loser) {}

  std::string reason() const {
    if (winner_.waves > loser_.waves && !does_more_work(loser_, winner_)) {
      return fmt::format("{} hide{} {}{}", more_waves(), winner_.waves == loser_.waves + 1 ? "s" : "", hidden_latency(), winners_spills());
    }
    if (loser_.waves <= winner_.waves) return "that one " + losers_cost();
    return fmt::format("for {}, that one {}", more_waves(), losers_cost());
  }

 private:
  static bool does_more_work(const Contender& one, const Contender& other) {
    return sim::share_of(one.timing.wave_instructions, other.timing.wave_instructions) > kNotable;
  }

  std::string more_waves() const {
    return counted(std::abs(winner_.waves - loser_.waves), fmt::format("more {}", sim::words_of(arch_).wave));
  }

  std::string hidden_latency() const {
    const Activity stall = longest_but(loser_.timing, {Activity::Issue, Activity::NotSelected, Activity::PipeBusy, Activity::RegisterBank});
    switch (stall) {
      case Activity::Memory: return loser_.rates.l1_hit_rate < 0.8 && loser_.rates.l2_hit_rate < 0.8 ? "DRAM latency" : "cache latency";
      case Activity::Shared: return fmt::format("{} latency", sim::words_of(arch_).shared);
      case Activity::Dependency: return "arithmetic latency";
      case Activity::Barrier: return "the waits at barriers";
      default: return fmt::format("the main stall ({})", phrase_for(arch_, stall));
    }
  }

  std::string winners_spills() const {
    if (winner_.spilled == 0) return ", and nothing is spilled";
    if (!winner_.spills_in_a_loop()) return fmt::format("; the {} spilled bytes are outside any loop", winner_.spilled);
    return fmt::format("; the {} spilled bytes cost less, with {} of the cycles", winner_.spilled, percent(winner_.share(Activity::Spill)));
  }

  std::string losers_cost() const {
    const double instructions = sim::share_of(loser_.timing.wave_instructions, winner_.timing.wave_instructions);
    const double traffic = sim::share_of(loser_.dram_bytes(), winner_.dram_bytes());
    std::vector<std::string> costs;
    if (loser_.spilled > winner_.spilled) {
      costs.push_back(fmt::format("spills {} bytes{}", loser_.spilled, loser_.spills_in_a_loop() ? " (some inside a loop)" : ""));
      if (loser_.share(Activity::Spill) > kNotable - 1) return fmt::format("{} and waits for them in {} of its cycles", costs[0], percent(loser_.share(Activity::Spill)));
    }
    if (loser_.spills_to_agprs() && !winner_.spills_to_agprs()) costs.emplace_back("parks values in AGPRs");
    if (instructions > kNotable) costs.push_back(fmt::format("issues {} more instructions", percent(instructions - 1)));
    if (traffic > kNotable) costs.push_back(fmt::format("moves {} more through DRAM", percent(traffic - 1)));
    if (!costs.empty()) return listed(costs);
    const double bandwidth = winner_.rates.dram_gb_per_s / arch_.dram.gb_per_s;
    if (bandwidth > kNearPeak && loser_.waves > winner_.waves) return fmt::format("gains nothing, since DRAM is at {} of its peak already", percent(bandwidth));
    const Activity stall = stall_that_grows();
    return fmt::format("loses {} of its cycles ({}), against {}", percent(loser_.share(stall)), phrase_for(arch_, stall), percent(winner_.share(stall)));
  }

  Activity stall_that_grows() const {
    return std::ranges::max(sim::activities_by_time(loser_.timing.counters), {}, [&](Activity activity) {
      return activity == Activity::Issue ? -1 : loser_.share(activity) - winner_.share(activity);
    });
  }

  const sim::Arch& arch_;
  Contender winner_;
  Contender loser_;
};

// The losers that a reader wonders about: the baseline, and the nearest with more waves, or else the runner-up.
std::vector<std::size_t> rivals_of(const sim::Sweep& sweep) {
  const auto loses = [&](std::size_t point) { return sweep.points[point].result && point != sweep.best && !sweep.ties(point); };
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
  std::string text = fmt::format("It ties, within {}, with {}.", percent(sim::kTie), names.size() > kMostNamed ? counted(names.size(), "other") : listed(names));
  if (unspilled && spilled_bytes(sweep.result(sweep.best).build) > 0) text += fmt::format(" With {} nothing is spilled, which is the safer choice.", point_name(axes, *unspilled));
  return text;
}

std::string or_automatic(const std::optional<std::uint32_t>& budget) { return budget ? std::to_string(*budget) : "auto"; }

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
    vectors.values.push_back(or_automatic(budget || !point.result || sweep.points.size() > 1 ? budget : point.result->build.max_regs()));
  }
  const auto varies = [](const SweepAxis& axis) { return std::ranges::adjacent_find(axis.values, std::not_equal_to{}) != axis.values.end(); };
  if (varies(scalars)) axes.push_back(scalars);
  if (varies(vectors) || axes.empty()) axes.push_back(vectors);
  return axes;
}

std::string point_name(const std::vector<SweepAxis>& axes, std::size_t point) {
  std::vector<std::string> parts;
  parts.reserve(axes.size());
  for (const SweepAxis& axis : axes) parts.push_back(axis.is_constant ? axis.name + "=" + axis.values[point] : axis.values[point] + " " + axis.name);
  return fmt::to_string(fmt::join(parts, ", "));
}

Activity main_stall(const sim::Timing& timing) { return longest_but(timing, {Activity::Issue}); }

std::uint32_t spilled_bytes(const sim::Build& build) {
  const isa::AllocationSummary& summary = build.compiled.summary;
  const std::uint32_t in_shared = summary.shared_spill_bytes / build.usage.block_threads;
  return in_shared + (summary.spill_store_bytes == 0 ? 0 : summary.scratch_bytes - summary.array_bytes);
}

Record advice_record(const Advice& advice) {
  std::vector<Record> paste;
  for (const PasteLine& line : advice.paste) paste.emplace_back().add("tool", line.tool).add("text", line.text);
  return Record().add("advice", advice.verdict).add("why", advice.reasons).add("paste", paste);
}

Advice advise(const sim::Arch& arch, const sim::Sweep& sweep) {
  const std::vector<SweepAxis> axes = axes_of(arch, sweep);
  const sim::Result& best = sweep.result(sweep.best);
  Advice advice{fmt::format("Use {}{}: {}", axes.front().is_constant ? "" : "a budget of ", point_name(axes, sweep.best), duration(sim::rates_of(arch, best.timing).time_us)), {}, paste_lines(arch, sweep.points[sweep.best])};
  const int largest = isa::largest_vector_budget(arch.target);
  if (axes.size() == 1 && !axes.front().is_constant && std::cmp_equal(sweep.points[sweep.best].options.compile.max_regs.value_or(0), largest)) {
    advice.verdict = fmt::format("Let it have the {} {} that it wants: {}", best.build.usage.vgprs, sim::words_of(arch).vgprs, duration(sim::rates_of(arch, best.timing).time_us));
  }
  for (const std::size_t rival : rivals_of(sweep)) {
    advice.reasons.push_back(fmt::format("It is {:.2f}x as fast as {}: {}.", sweep.speedup(sweep.best, rival), point_name(axes, rival), Contrast(arch, best, sweep.result(rival)).reason()));
  }
  if (const std::optional<std::string> ties = ties_sentence(sweep, axes)) advice.reasons.push_back(*ties);
  if (sweep.points.size() == 1) {
    advice.reasons.push_back(fmt::format("It is the only one tried: the kernel takes {} {}, and occupancy is limited by {}.", best.build.usage.vgprs, sim::words_of(arch).vgprs, limiters_of(arch, best.build.occupancy)));
  }
  return advice;
}

}  // namespace gpusim::report
