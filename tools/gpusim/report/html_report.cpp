#include "tools/gpusim/report/html_report.hpp"

#include "sim/analyse/rates.hpp"
#include "sim/analyse/result_record.hpp"
#include "tools/gpusim/report/advice.hpp"
#include "tools/gpusim/report/code_profile.hpp"
#include "tools/gpusim/report/contrast.hpp"
#include "tools/gpusim/report/data_formats.hpp"
#include "tools/gpusim/report/occupancy_report.hpp"
#include "tools/gpusim/report/phrases.hpp"
#include "tools/gpusim/report/resident_waves.hpp"
#include "tools/gpusim/report/search_advice.hpp"
#include "tools/gpusim/report/search_chart.hpp"
#include "tools/gpusim/report/search_rows.hpp"
#include "tools/gpusim/report/spill_code.hpp"
#include "tools/gpusim/report/staircase.hpp"
#include "tools/gpusim/report/sweep_axes.hpp"
#include "tools/gpusim/report/sweep_chart.hpp"
#include "tools/gpusim/report/sweep_report.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {
namespace {

constexpr std::string_view kPage{
#include "page.inc"
};

// Of the listing, for one point and for all together.
constexpr std::size_t kMostRows = 5'000;
constexpr std::size_t kMostRowsInAll = 40'000;

// A row is a string with a base-36 digit for each bin and phase: its share of the bin, in 35ths.
Record timeline_record(const sim::Timeline& timeline) {
  constexpr std::string_view kDigits = "0123456789abcdefghijklmnopqrstuvwxyz";
  const auto in_35ths = [&](sim::Cycles cycles) {
    return std::min<std::uint64_t>(35, (cycles * 35 + timeline.bin_cycles / 2) / timeline.bin_cycles);
  };
  std::vector<std::string> rows;
  std::vector<std::int64_t> issuing(timeline.bins());
  for (const std::vector<sim::PhaseCycles>& bins : timeline.rows) {
    std::string& row = rows.emplace_back();
    for (std::size_t bin = 0; bin < bins.size(); ++bin) {
      issuing[bin] += static_cast<std::int64_t>(bins[bin][static_cast<std::size_t>(sim::Phase::Issue)].count());
      // Rounding the running sum keeps a full bin full.
      sim::Cycles sum;
      for (const sim::Cycles cycles : bins[bin]) {
        row += kDigits[in_35ths(sum + cycles) - in_35ths(sum)];
        sum += cycles;
      }
    }
  }
  return Record()
      .add("from", sim::cycle_number(timeline.from))
      .add("bin_cycles", timeline.bin_cycles.count())
      .add("rows", rows)
      .add("issuing", issuing);
}

Record point_record(const sim::Arch& arch, const sim::Result& result, const sim::Profile& profile,
                    std::size_t most_rows) {
  const auto& [build, timing] = result;
  const sim::Rates rates = sim::rates_of(arch, timing);
  std::vector<Record> activities;
  for (const sim::Activity activity : sim::activities_by_time(timing.counters)) {
    activities.emplace_back()
        .add("name", phrase_for(arch, activity))
        .add("phase", static_cast<int>(sim::phase_of(activity)))
        .add("share", rates.share(activity));
  }
  return sim::result_record(arch, build, &timing)
      .add("time", duration(rates.time_us))
      .add("budget", budget_phrase(build))
      .add("used_vgprs", build.usage.vgprs)
      .add("charged_vgprs", build.occupancy.charged_vgprs)
      .add("resident_waves", resident_waves(arch, result))
      .add("spilled_bytes", spilled_bytes(build))
      .append(spill_code_record(arch, result))
      .add("limiters", limiters_of(arch, build.occupancy))
      .add("next_step", next_step_sentence(arch, build.usage))
      .add("staircase", staircase_record(arch, build.usage).add("achieved_waves", rates.achieved_waves_per_sm))
      .add("activities", activities)
      .add("whole_run", timeline_record(profile.whole_run()))
      .add("close_up", timeline_record(profile.close_up()))
      .append(code_profile(build.compiled.program, profile, most_rows));
}

Record machine_record(const sim::Arch& arch) {
  const sim::Words& words = sim::words_of(arch);
  const isa::Target& target = arch.target;
  std::vector<std::string> phases;
  for (std::size_t phase = 0; phase < sim::kPhases; ++phase)
    phases.push_back(phrase_for(arch, static_cast<sim::Phase>(phase)));
  return Record()
      .add("wave", words.wave)
      .add("sm", words.sm)
      .add("simd", words.simd)
      .add("vgprs", words.vgprs)
      .add("phases", phases)
      .add("registers", target.vector.registers)
      .add("simds", target.simds)
      .add("waves_per_simd", target.slots.waves_per_simd)
      .add("has_split_agprs", target.vector.agpr_file == isa::AgprFile::Split)
      .add("dram_gb_per_s", arch.dram.gb_per_s);
}

std::string caveat_of(const sim::Build& build) { return std::string(build.is_what_if ? sim::kWhatIf : ""); }

// The user's text reaches the page only as JSON, in which no tag can start.
std::string page_of(const sim::Arch& arch, Record data) {
  constexpr std::string_view kSlot = "{{data}}";
  std::string json;
  for (const char letter : to_json(data.add("version", GPUSIM_VERSION).add("machine", machine_record(arch)), 0)) {
    letter == '<' ? json += "\\u003c" : json += letter;
  }
  return std::string(kPage).replace(kPage.find(kSlot), kSlot.size(), json);
}

}  // namespace

std::string run_page(const sim::Arch& arch, const sim::Result& result, const sim::Profile& profile) {
  sim::Sweep alone;
  alone.points.emplace_back().result = result;
  return page_of(arch, Record()
                           .add("title", sweep_title(arch, alone))
                           .add("caveat", caveat_of(result.build))
                           .add("compiler", shared_compiler(results_of(alone)))
                           .add("provenance", provenance_of(arch, results_of(alone)))
                           .add("best", 0)
                           .add("points", std::vector{point_record(arch, result, profile, kMostRows)}));
}

std::string sweep_page(const sim::Arch& arch, const sim::Sweep& sweep) {
  const std::vector<SweepAxis> axes = axes_of(arch, sweep);
  const sim::Recommendation recommended = sim::recommend(arch, sweep);
  std::vector<Record> points;
  for (std::size_t index = 0; index < sweep.points.size(); ++index) {
    const sim::SweepPoint& point = sweep.points[index];
    points.push_back(point.result ? point_record(arch, *point.result, *point.profile,
                                                 std::min(kMostRows, kMostRowsInAll / sweep.points.size()))
                                  : Record().add("error", point.failure.value().text));
    points.back()
        .add("name", point_name(axes, index))
        .add("mark", mark_of(sweep, index, recommended))
        .add("stopped", point.is_stopped())
        .add("likely", likely_range(sweep, index));
  }
  const Advice advice = advise(arch, sweep);
  return page_of(arch, Record()
                           .add("title", sweep_title(arch, sweep))
                           .add("caveat", caveat_of(sweep.result(sweep.best).build))
                           .add("compiler", shared_compiler(results_of(sweep)))
                           .add("provenance", provenance_of(arch, results_of(sweep)))
                           .add("best", sweep.best)
                           .add("points", points)
                           .append(advice_record(advice))
                           .add("chart", sweep_chart(arch, sweep, ChartWidth::Least)));
}

std::string search_page(const sim::Arch& arch, const sim::Search& search) {
  const std::vector<std::size_t> shown = charted_variants(search);
  std::vector<Record> points(search.variants.size());
  for (const std::size_t index : shown) {
    const sim::SweepPoint& point = search.variants[index].point;
    points[index] =
        point_record(arch, search.result(index), *point.profile, std::min(kMostRows, kMostRowsInAll / shown.size()))
            .add("name", variant_name(search, index))
            .add("mark", verdict_of(search, index));
  }
  return page_of(arch, Record()
                           .add("title", search_title(arch, search))
                           .add("caveat", caveat_of(search.result(search.best()).build))
                           .add("compiler", shared_compiler(results_of(search)))
                           .add("provenance", provenance_of(arch, results_of(search)))
                           .add("best", search.best())
                           .add("points", points)
                           .append(advice_record(advise(arch, search)))
                           .add("chart", search_chart(arch, search)));
}

}  // namespace gpusim::report
