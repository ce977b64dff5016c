#include "tools/gpusim/report/compare_report.hpp"

#include <fmt/format.h>

#include "isa/support/symbol_names.hpp"
#include "sim/analyse/rates.hpp"
#include "sim/analyse/result_record.hpp"
#include "sim/analyse/sweep.hpp"
#include "tools/gpusim/report/contrast.hpp"
#include "tools/gpusim/report/kernel_text.hpp"
#include "tools/gpusim/report/phrases.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {
namespace {

std::vector<std::string> comparison_row(const sim::Arch& arch, const sim::Result& result) {
  const auto& [build, timing] = result;
  const sim::Rates rates = sim::rates_of(arch, timing);
  return {build.is_real() ? build.compiler.name : "built-in best",
          grouped(build.usage.vgprs),
          spilled_bytes(build) == 0 ? "-" : grouped(spilled_bytes(build)) + " B",
          rough_count(timing.counters.memory[sim::Traffic::Spill].all_accesses()),
          waves_cell(arch, result),
          rough_count(timing.wave_instructions),
          duration(rates.time_us),
          fmt::format("{} {}", phrase_for(arch, main_stall(timing)), percent(rates.share(main_stall(timing))))};
}

std::string comparison_verdict(const sim::Arch& arch, const sim::CompilerComparison& comparison) {
  const auto& [real, own] = comparison;
  const double gain = comparison.speedup();
  if (gain > 1 + sim::kTie)
    return fmt::format("The built-in allocator's code is {:.2f}x as fast: {}.", gain, why_it_wins(arch, own, real));
  if (gain * (1 + sim::kTie) < 1)
    return fmt::format("{}'s code is {:.2f}x as fast: {}.", real.build.compiler.name, 1 / gain,
                       why_it_wins(arch, real, own));
  return fmt::format("They tie, within {}.", percent(sim::kTie));
}

}  // namespace

std::string compare_report(Format format, const sim::Arch& arch, const sim::CompilerComparison& comparison) {
  const auto& [real, own] = comparison;
  const std::string verdict = comparison_verdict(arch, comparison);
  if (format != Format::Text) {
    const std::vector rows{sim::result_record(arch, real), sim::result_record(arch, own)};
    return to_data(format,
                   Record()
                       .add("schema", kSchema)
                       .add("real", rows[0])
                       .add("built_in", rows[1])
                       .add("speedup", comparison.speedup())
                       .add("verdict", verdict),
                   rows);
  }
  const sim::Words& words = sim::words_of(arch);
  Table table("lrrrrrrl");
  table.add({"compiler", std::string(words.vgprs), "spills", "spill accesses",
             fmt::format("{}s/{}", words.wave, words.sm), "instructions", "time", "main stall"});
  table.add(comparison_row(arch, real));
  table.add(comparison_row(arch, own));
  return fmt::format(
      "{} on {}, at a budget of {}\nCompiler: {}\n\n{}{}\n{}\nThe two also choose and order instructions differently, "
      "so "
      "not all of a gap is allocation.\n",
      printable(short_name(real.build.kernel().name)), printable(arch.target.name), own.build.max_regs(),
      phrase_for(real.build.compiler), real.timing.stores_nothing ? std::string(kStoresNothing) + "\n\n" : "",
      table.str(), verdict);
}

}  // namespace gpusim::report
