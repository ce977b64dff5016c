#include "tools/gpusim/report/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/analyse/gain_range.hpp"
#include "sim/analyse/rates.hpp"
#include "sim/analyse/recommendation.hpp"
#include "tools/gpusim/report/contrast.hpp"
#include "tools/gpusim/report/kernel_text.hpp"
#include "tools/gpusim/report/phrases.hpp"
#include "tools/gpusim/report/sweep_axes.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {
namespace {

// A challenger that explains the verdict is named first, and "it" would then seem to mean that one.
bool leads_with_challenger(const sim::Recommendation& recommended) {
  return recommended.challenger && recommended.action == sim::Action::Keep;
}

std::string_view subject_of(const sim::Recommendation& recommended) {
  return leads_with_challenger(recommended) ? "Today's build" : "It";
}

std::string ties_sentence(const sim::Recommendation& recommended, const std::vector<SweepAxis>& axes) {
  constexpr std::size_t kMostNamed = 4;
  std::vector<std::string> names;
  names.reserve(recommended.ties.size());
  for (const std::size_t point : recommended.ties)
    names.push_back(axes.size() == 1 ? point_name(axes, point) : "(" + point_name(axes, point) + ")");
  std::string text = fmt::format("{} ties, within {}, with {}.", subject_of(recommended), percent(sim::kTie),
                                 names.size() > kMostNamed ? counted(names.size(), "other") : listed(names));
  if (recommended.safer_tie) {
    text += fmt::format(" With {} nothing is spilled, which is the safer choice.",
                        point_name(axes, *recommended.safer_tie));
  }
  return text;
}

std::string challenger_sentence(const sim::Sweep& sweep, const sim::Recommendation& recommended,
                                const std::vector<SweepAxis>& axes) {
  const std::size_t challenger = recommended.challenger.value();
  const std::optional<sim::GainRange> likely = sim::likely_gain(sweep, challenger);
  const bool may_lose = likely && likely->low < 1 - sim::kTie;
  return fmt::format(
      "{0} is predicted {1:.2f}x as fast as today's build, but may {4}: the likely range is {2}. "
      "To be sure, time {3} and {0} on the GPU.",
      point_name(axes, challenger), sweep.speedup(challenger, sweep.baseline), likely_range(sweep, challenger),
      point_name(axes, recommended.point), may_lose ? "be slower" : "gain nothing");
}

std::string rival_sentence(const sim::Arch& arch, const sim::Sweep& sweep, const sim::Recommendation& recommended,
                           std::size_t rival, const std::vector<SweepAxis>& axes) {
  const std::size_t winner = recommended.point;
  const std::string range = rival == sweep.baseline ? likely_range(sweep, winner) : "";
  return fmt::format("{} is {:.2f}x as fast as {}{}: {}.", subject_of(recommended), sweep.speedup(winner, rival),
                     point_name(axes, rival), range.empty() ? "" : ", likely " + range,
                     why_it_wins(arch, sweep.result(winner), sweep.result(rival)));
}

std::string verdict_sentence(const sim::Arch& arch, const sim::Recommendation& recommended, const sim::Build& build,
                             const std::vector<SweepAxis>& axes) {
  const std::string registers = fmt::format("{} {}", build.usage.vgprs, sim::words_of(arch).vgprs);
  switch (recommended.action) {
    case sim::Action::Keep:
      return (recommended.challenger ? "Too close to call; keep today's build, with "
                                     : "No change is needed to today's build, with ") +
             registers;
    case sim::Action::Loosen: return fmt::format("Let it have the {} that it wants", registers);
    default:
      return fmt::format("Use {}{}", axes.front().is_constant || axes.front().is_split ? "" : "a budget of ",
                         point_name(axes, recommended.point));
  }
}

// With each vector budget as it took effect, not as it was asked for.
std::vector<SweepAxis> effective_axes(const sim::Arch& arch, const sim::Sweep& sweep) {
  std::vector<SweepAxis> axes = axes_of(arch, sweep);
  SweepAxis& last = axes.back();
  if (last.is_constant || last.name != sim::words_of(arch).vgprs) return axes;
  for (std::size_t point = 0; point < sweep.points.size(); ++point) {
    if (sweep.points[point].result && sweep.points[point].options().max_regs)
      last.values[point] = std::to_string(sweep.result(point).build.max_regs());
  }
  return axes;
}

std::vector<Record> paste_records(const std::vector<PasteLine>& lines) {
  std::vector<Record> records;
  for (const PasteLine& line : lines) records.emplace_back().add("tool", line.tool).add("text", line.text);
  return records;
}

std::string paste_table(const std::vector<PasteLine>& lines) {
  Table table("ll");
  for (const PasteLine& line : lines) table.add({line.tool, printable(line.text)});
  return lines.empty() ? "" : table.str("  ") + "\n";
}

}  // namespace

std::string advice_text(const Advice& advice) {
  std::string text = printable(advice.verdict) + ".\n";
  for (const std::string& reason : advice.reasons) text += "  " + printable(reason) + "\n";
  text += "\n" + paste_table(advice.paste);
  if (!advice.trial.empty()) text += "To build the one to time against it:\n" + paste_table(advice.trial);
  return text;
}

std::string likely_range(const sim::Sweep& sweep, std::size_t point) {
  const std::optional<sim::GainRange> likely = sim::likely_gain(sweep, point);
  return likely ? fmt::format("{:.2f}-{:.2f}x", likely->low, likely->high) : "";
}

Record advice_record(const Advice& advice) {
  Record record;
  record.add("advice", advice.warning.empty() ? advice.verdict : advice.warning + " " + advice.verdict)
      .add("why", advice.reasons)
      .add("paste", paste_records(advice.paste))
      .add("recommended", advice.point);
  if (advice.challenger) record.add("challenger", *advice.challenger).add("trial", paste_records(advice.trial));
  return record;
}

Advice advise(const sim::Arch& arch, const sim::Sweep& sweep) {
  const sim::Recommendation recommended = sim::recommend(arch, sweep);
  const std::vector<SweepAxis> axes = effective_axes(arch, sweep);
  const sim::Result& best = sweep.result(recommended.point);

  Advice advice{fmt::format("{}: {}", verdict_sentence(arch, recommended, best.build, axes),
                            duration(sim::rates_of(arch, best.timing).time_us))};
  advice.point = recommended.point;
  advice.challenger = recommended.challenger;
  const sim::SweepPoint& first = sweep.points.front();
  if (!first.options().max_regs && first.options().role_regs.empty() && first.constants.empty() && first.failure)
    advice.warning = fmt::format("Today's build does not run: {}.", first.failure->cause);
  if (best.timing.stores_nothing) (advice.warning += advice.warning.empty() ? "" : " ") += kStoresNothing;
  if (recommended.setting) advice.paste = paste_lines(arch, sweep.points[*recommended.setting], recommended.cap);
  for (const std::size_t rival : recommended.rivals)
    advice.reasons.push_back(rival_sentence(arch, sweep, recommended, rival, axes));
  if (!recommended.ties.empty()) advice.reasons.push_back(ties_sentence(recommended, axes));
  if (recommended.cap_only_pins) {
    advice.reasons.push_back(fmt::format("A cap of {} {}keeps these {} should {} want more.", recommended.cap.value(),
                                         recommended.action == sim::Action::Keep ? "is optional: it only " : "",
                                         counted(best.build.occupancy.waves_per_sm, sim::words_of(arch).wave),
                                         best.build.is_real() ? "a later build" : "the real compiler"));
  }
  if (const std::optional<std::size_t> challenger = recommended.challenger) {
    advice.reasons.insert(leads_with_challenger(recommended) ? advice.reasons.begin() : advice.reasons.end(),
                          challenger_sentence(sweep, recommended, axes));
    const sim::SweepPoint& trial = sweep.points[*challenger];
    const std::uint32_t cap = sweep.result(*challenger).build.max_regs();
    advice.trial = paste_lines(arch, trial, trial.options().max_regs ? std::optional(cap) : std::nullopt);
  } else if (const std::optional<sim::GainRange> likely = sim::likely_gain(sweep, recommended.point);
             likely && likely->low <= 1) {
    advice.reasons.push_back(fmt::format("Its gain over {} is too close to call. To be sure, time both on the GPU.",
                                         point_name(axes, sweep.baseline)));
  }
  if (first.request.workload && first.request.workload->input.vendor.has_only_machine_code) {
    advice.reasons.emplace_back(
        "Machine code has only the budget that it was built with; give its source, PTX or LLVM IR to try others.");
  } else if (sweep.points.size() == 1) {
    advice.reasons.push_back(
        fmt::format("It is the only one tried: the kernel takes {} {}, and occupancy is limited by {}.",
                    best.build.usage.vgprs, sim::words_of(arch).vgprs, limiter_cell(arch, best)));
  }
  return advice;
}

}  // namespace gpusim::report
