#include "tools/report/sweep_report.hpp"

#include <fmt/core.h>

#include "sim/launch/kernel_names.hpp"
#include "sim/study/rates.hpp"
#include "tools/report/kernel_report.hpp"
#include "tools/report/phrases.hpp"
#include "tools/report/text.hpp"

namespace gpusim::report {
namespace {

Record point_record(const sim::Arch& arch, const sim::SweepPoint& point) {
  if (point.result) return kernel_record(arch, point.result->build, &point.result->timing);
  return Record()
      .add("schema", kSchema)
      .add("arch", arch.target.name)
      .add("max_regs", point.options.compile.max_regs.value_or(0))
      .add("error", point.failure);
}

std::string sweep_text(const sim::Arch& arch, const sim::Sweep& sweep) {
  const sim::Words& words = sim::words_of(arch);
  const sim::Result& best = sweep.points[sweep.best].result.value();
  Table table("rrrrlrrl");
  table.add({"budget", std::string(words.vgprs), std::string(words.scratch), fmt::format("{}s", words.wave),
             "limited by", "time", "vs best", "main activity"});
  for (const sim::SweepPoint& point : sweep.points) {
    if (!point.result) {
      table.add({grouped(point.options.compile.max_regs.value_or(0)), point.failure});
      continue;
    }
    const auto& [build, timing] = *point.result;
    table.add({grouped(build.max_regs()), grouped(build.usage.vgprs),
               grouped(build.compiled.summary.scratch_bytes) + " B", grouped(build.occupancy.waves_per_sm),
               limiters_of(arch, build.occupancy), duration(sim::rates_of(arch, timing).time_us),
               fmt::format("{:.2f}x", sim::share_of(timing.cycles, best.timing.cycles)),
               phrase_for(arch, sim::activities_by_time(timing.counters).at(0))});
  }
  return fmt::format("{} on {}: fastest with a budget of {} {}\n\n{}",
                     printable(sim::plain_name(best.build.kernel().name)), printable(arch.target.name),
                     best.build.max_regs(), words.vgprs, table.str());
}

}  // namespace

std::string sweep_report(Format format, const sim::Arch& arch, const sim::Sweep& sweep) {
  if (format == Format::Text) return sweep_text(arch, sweep);
  std::vector<Record> points;
  for (const sim::SweepPoint& point : sweep.points) points.push_back(point_record(arch, point));
  return to_data(format, Record().add("schema", kSchema).add("points", points).add("best", sweep.best), points);
}

}  // namespace gpusim::report
