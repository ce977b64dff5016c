#include "tools/gpusim/cli/pictures.hpp"

#include <fmt/format.h>

#include "isa/support/files.hpp"
#include "sim/analyse/recommendation.hpp"
#include "tools/gpusim/cli/common_options.hpp"
#include "tools/gpusim/report/html_report.hpp"
#include "tools/gpusim/report/timeline_text.hpp"

namespace gpusim::cli {

OptionGroup picture_options() {
  return {"Pictures",
          {writing({"html", "FILE", "write a report that opens in a browser"}),
           writing({"trace", "FILE", "write a timeline for ui.perfetto.dev"}),
           {"timeline", "", "print a timeline of one SIMD's waves"}}};
}

Pictures::Pictures(const Arguments& arguments, sim::RunMode mode)
    : html_file_(arguments.text("html")),
      trace_file_(arguments.text("trace")),
      has_timeline_(arguments.has("timeline")),
      prints_text_(read_format(arguments) == report::Format::Text) {
  if (mode == sim::RunMode::Functional && (html_file_ || trace_file_ || has_timeline_)) {
    throw InputError("--html, --trace and --timeline show where time went; --mode functional has none");
  }
}

void Pictures::watch(sim::Observers& run) {
  if (html_file_ || has_timeline_) run.add(*(profile_ = std::make_shared<sim::Profile>()));
  if (trace_file_) run.add(trace_);
}

void Pictures::show_run(const sim::Arch& arch, const sim::Result& result, Console& console) const {
  if (html_file_) write_file(*html_file_, report::run_page(arch, result, *profile_));
  show_timelines(arch, result.build, profile_.get(), console);
}

void Pictures::watch(std::vector<sim::SweepPoint>& points) const {
  if (!html_file_ && !has_timeline_) return;
  if (points.size() > report::kMostPagePoints) {
    throw InputError(fmt::format("--html and --timeline take a sweep of up to {} points, not {}",
                                 report::kMostPagePoints, points.size()));
  }
  for (sim::SweepPoint& point : points) point.profile = std::make_shared<sim::Profile>();
}

void Pictures::show_sweep(const sim::Arch& arch, const sim::Sweep& sweep, Console& console) {
  if (html_file_) write_file(*html_file_, report::sweep_page(arch, sweep));
  show_winner(arch, sweep.points[sim::recommend(arch, sweep).point], console);
}

void Pictures::watch(std::vector<sim::Variant>& variants) const {
  if (!html_file_ && !has_timeline_) return;
  for (sim::Variant& variant : variants) variant.point.profile = std::make_shared<sim::Profile>();
}

void Pictures::show_search(const sim::Arch& arch, const sim::Search& search, Console& console) {
  if (html_file_) write_file(*html_file_, report::search_page(arch, search));
  show_winner(arch, search.variants[search.best()].point, console);
}

void Pictures::show_winner(const sim::Arch& arch, const sim::SweepPoint& chosen, Console& console) {
  const sim::Build& build = chosen.result.value().build;
  if (trace_file_) {
    sim::RunRequest again = chosen.request;
    again.simulation.observer = &trace_;
    sim::run(again, build);
  }
  show_timelines(arch, build, chosen.profile.get(), console);
}

void Pictures::show_timelines(const sim::Arch& arch, const sim::Build& build, const sim::Profile* profile,
                              Console& console) const {
  if (has_timeline_) {
    const std::string text = report::timeline_text(arch, *profile);
    prints_text_ ? console.print(text) : console.print_aside(text);
  }
  if (!trace_file_) return;
  write_file(*trace_file_, trace_.json(arch, build.compiled.program));
  if (trace_.is_cut()) console.note("the trace is full, and holds only the start of the run");
}

}  // namespace gpusim::cli
