#include "tools/gpusim/cli/run_search.hpp"

#include <fmt/format.h>

#include <cmath>

#include "isa/support/files.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"
#include "sim/analyse/result_record.hpp"
#include "sim/analyse/shared_progress.hpp"
#include "tools/gpusim/cli/common_options.hpp"
#include "tools/gpusim/cli/limit_options.hpp"
#include "tools/gpusim/cli/pictures.hpp"
#include "tools/gpusim/report/search_chart.hpp"
#include "tools/gpusim/report/search_report.hpp"

namespace gpusim::cli {
namespace {

constexpr std::string_view kNoPruning = "none";

std::optional<double> read_real(const Arguments& arguments, std::string_view option, double least) {
  const std::optional<std::string> text = arguments.text(option);
  if (!text) return std::nullopt;
  const std::optional<double> value = parse_real(*text);
  if (value && std::isfinite(*value) && *value >= least) return value;
  throw InputError(fmt::format("--{} takes a number of at least {}{}, not '{}'", option, least,
                               option == "prune" ? ", or none" : "", *text));
}

}  // namespace

OptionGroup ranking_options() {
  return {"Ranking (each of these makes the sweep a search)",
          {{"prune", "FACTOR|none", "drop what a quick estimate puts at over so many times the best (default: 1.6)"},
           offering({"verify", "WHICH", "the variants whose output is checked: auto (the default), all or none"},
                    names_in<sim::kVerifyNames>),
           {"outputs", "NAME,...", "the buffers to compare (default: those that the kernel writes)", 0, true},
           {"rtol", "X", "how far floats may differ, as a share of their value (default: by their type)"},
           {"atol", "X", "and by how much more (default: that share of the buffer's typical magnitude)"}}};
}

sim::SearchOptions read_search_options(const Arguments& arguments, const RunSettings& settings) {
  if (settings.simulation.mode == sim::RunMode::Functional)
    throw InputError("a search compares times; --mode functional has none");
  sim::SearchOptions options{
      .verify = arguments.choice("verify", sim::kVerifyNames, sim::Verify::Auto),
      .check = {arguments.items("outputs"), {read_real(arguments, "rtol", 0), read_real(arguments, "atol", 0)}},
      .threads = settings.simulation.threads,
      .progress = sim::part_of(settings.simulation.progress, kLoadingShare, 1)};
  if (const std::optional<std::string> prune = arguments.text("prune"))
    options.margin = same_letters(*prune, kNoPruning) ? std::nullopt : read_real(arguments, "prune", 1);
  return options;
}

int run_search(const Arguments& arguments, std::vector<sim::Variant> variants, const sim::SearchOptions& options,
               Console& console) {
  const std::vector<report::Limit> limits = read_limits(arguments);
  Pictures pictures(arguments, sim::RunMode::Auto);
  pictures.watch(variants);
  const sim::Search found = sim::search(std::move(variants), options);
  const sim::Arch& arch = *found.variants[found.best()].point.request.arch;
  const sim::Result& best = found.result(found.best());
  for (const std::string& note : best.build.compiled.notes) console.note(note);
  if (!found.doubt.empty()) console.note(found.doubt);
  console.show(
      read_format(arguments), [&](report::Format as) { return report::search_report(as, arch, found); },
      [&] { return report::search_chart(arch, found); });
  if (const auto file = arguments.text("svg")) write_file(*file, report::search_chart(arch, found));
  pictures.show_search(arch, found, console);
  return enforce(limits, console, sim::result_record(arch, best));
}

}  // namespace gpusim::cli
