#include "tools/gpusim/report/program_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "isa/support/symbol_names.hpp"
#include "isa/support/words.hpp"
#include "sim/analyse/rates.hpp"
#include "sim/analyse/result_record.hpp"
#include "tools/gpusim/report/data_formats.hpp"
#include "tools/gpusim/report/phrases.hpp"
#include "tools/gpusim/report/resident_waves.hpp"
#include "tools/gpusim/report/sweep_report.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {
namespace {

bool is_timed(const ProgramOutcome& outcome) { return outcome.run.options.simulation.mode != sim::RunMode::Functional; }

double share_of_time(const ProgramOutcome& outcome, const sim::KernelProfile& kernel) {
  return kernel.microseconds > 0 ? kernel.microseconds / outcome.run.profile.microseconds() : 0;
}

// Of all the program's kernel time, if the advice for this kernel is taken.
double share_saved(const ProgramOutcome& outcome, const sim::KernelSweep& swept) {
  const sim::Sweep& sweep = swept.sweep.value();
  const double speedup = sweep.speedup(sim::recommend(*outcome.run.options.arch, sweep).point, sweep.baseline);
  return share_of_time(outcome, *swept.kernel) * (1 - 1 / speedup);
}

// The first of a library kernel's template arguments that is the user's own, such as a functor, or nothing.
std::string users_argument(const std::string& symbol) {
  static const std::regex kName(R"([A-Za-z_]\w*(::\w+)*)");
  static const std::regex kBuiltIn("(un)?signed|void|bool|char|short|int|long|float|double|const|true|false|__.*");
  const std::string name = plain_name(symbol);
  for (std::sregex_iterator word(name.begin(), name.end(), kName); word != std::sregex_iterator(); ++word) {
    const bool is_member =
        word->position() > 0 && (name[word->position() - 1] == ':' || is_digit(name[word->position() - 1]));
    if (!is_member && !sim::is_of_a_library(word->str()) && !std::regex_match(word->str(), kBuiltIn))
      return word->str();
  }
  return "";
}

// A library's namespaces would push the figures off the screen.
std::string name_cell(const std::string& symbol) {
  constexpr std::size_t kWidest = 48;
  std::string name = short_name(symbol);
  if (name.size() <= kWidest) return name;
  const std::string_view scoped = without_template_arguments(name);
  const std::size_t first = scoped.find("::"), last = scoped.rfind("::");
  const std::string bare =
      first == last ? std::string(scoped) : fmt::format("{}::...{}", scoped.substr(0, first), scoped.substr(last));
  std::string whole = bare + name.substr(scoped.size());
  if (name.ends_with("<...>") || (whole.size() > kWidest && scoped.size() < name.size())) {
    const std::string own = sim::is_of_a_library(name) ? users_argument(symbol) : "";
    return own.empty() ? bare + "<...>" : fmt::format("{}<...{}...>", bare, own);
  }
  return whole;
}

// Those of the fullest SM, if the grid is too small to fill the GPU.
std::optional<std::uint64_t> waves_of_small_grid(const sim::Arch& arch, const sim::ClassProfile& launch) {
  const int waves = resident_waves(arch, launch.occupancy, launch.shape.grid.count());
  if (waves == launch.occupancy.waves_per_sm) return std::nullopt;
  return waves;
}

Record kernel_record(const ProgramOutcome& outcome, const sim::KernelProfile& kernel) {
  const sim::Arch& arch = *outcome.run.options.arch;
  const sim::ClassProfile& main = kernel.main_class();
  const auto sizes = [](isa::Dim3 size) { return std::vector<std::int64_t>{size.x, size.y, size.z}; };
  Record record;
  record.add("kernel", plain_name(kernel.symbol))
      .add("symbol", kernel.symbol)
      .add("launches", kernel.launches)
      .add("timed_launches", kernel.timed_launches);
  if (is_timed(outcome)) record.add("time_us", kernel.microseconds).add("share", share_of_time(outcome, kernel));
  record.add("grid", sizes(main.shape.grid)).add("block", sizes(main.shape.block));
  const Record result = sim::result_record(arch, kernel.main_build(), main.timing ? &*main.timing : nullptr);
  for (const std::string_view key : {"compiler", "notes", "allocation", "occupancy", "timing"}) {
    if (const Record::Value* value = result.find(key)) record.set(key, *value);
  }
  const auto swept = std::ranges::find(outcome.sweeps, &kernel, &sim::KernelSweep::kernel);
  if (swept == outcome.sweeps.end()) return record;
  if (!swept->sweep) return record.add("sweep_error", swept->obstacle);
  return record.add("swept_launches", swept->swept_launches)
      .add("share_saved", share_saved(outcome, *swept))
      .add("sweep", sweep_record(arch, *swept->sweep));
}

std::string program_data(Format format, const ProgramOutcome& outcome) {
  const sim::ProgramRun& run = outcome.run;
  std::vector<Record> kernels;
  for (const sim::KernelProfile* kernel : run.profile.kernels()) kernels.push_back(kernel_record(outcome, *kernel));
  Record whole;
  whole.add("schema", kSchema)
      .add("version", GPUSIM_VERSION)
      .add("arch", run.options.arch->target.name)
      .add("command", outcome.command)
      .add("exit_status", outcome.exit_status)
      .add("errors", run.errors)
      .add("launches", run.profile.launches());
  if (is_timed(outcome)) whole.add("time_us", run.profile.microseconds());
  return to_data(format, whole.add("kernels", kernels), kernels);
}

std::string program_text(const ProgramOutcome& outcome) {
  std::string text = fmt::format("\n{}\n", printable(program_title(outcome)));
  for (const std::string& compiler : program_compilers(outcome)) text += fmt::format("Compiler: {}\n", compiler);
  if (outcome.run.profile.launches() > 0) {
    Table table(kKernelTableAlignment);
    for (std::vector<std::string> row : kernel_table(outcome)) {
      row.front() = printable(row.front());
      table.add(std::move(row));
    }
    text += fmt::format("\n{}\n{}\n", table.str(), program_provenance(outcome));
  }
  for (const sim::KernelSweep& swept : outcome.sweeps) {
    if (swept.sweep) text += "\n" + sweep_report(Format::Text, *outcome.run.options.arch, *swept.sweep);
    text += fmt::format("{}{}\n", swept.sweep ? "" : "\n", printable(sweep_summary(outcome, swept)));
  }
  if (const std::size_t errors = outcome.run.errors.size(); errors > 0)
    text += fmt::format("\ngpusim reported {} while the program ran, so its results may be wrong.\n",
                        counted(errors, "error"));
  return text;
}

}  // namespace

std::string program_title(const ProgramOutcome& outcome) {
  const sim::ProgramRun& run = outcome.run;
  const std::string what = run.processes == 0 ? "it never called the GPU's runtime"
                           : run.profile.launches() == 0
                               ? (run.launches == 0 ? "no kernel ran" : "no kernel ran to its end")
                               : fmt::format("{} of {}", counted_launches(run.profile.launches()),
                                             counted(run.profile.kernels().size(), "kernel"));
  const bool has_time = is_timed(outcome) && run.profile.launches() > 0;
  return fmt::format("{} on {}: {}{}", std::filesystem::path(outcome.command.front()).filename().string(),
                     run.options.arch->target.name, what, has_time ? ", " + duration(run.profile.microseconds()) : "");
}

std::vector<std::string> program_compilers(const ProgramOutcome& outcome) {
  std::vector<std::string> compilers;
  for (const sim::KernelProfile* kernel : outcome.run.profile.kernels()) {
    const std::string phrase = phrase_for(kernel->main_class().build->compiler);
    if (std::ranges::count(compilers, phrase) == 0) compilers.push_back(phrase);
  }
  return compilers;
}

std::vector<std::vector<std::string>> kernel_table(const ProgramOutcome& outcome) {
  const sim::Arch& arch = *outcome.run.options.arch;
  const sim::Words& words = sim::words_of(arch);
  std::vector<std::vector<std::string>> rows{{"kernel", "launches", "time", "share", std::string(words.vgprs), "spills",
                                              fmt::format("{}s/{}", words.wave, words.sm), "limiter", "main stall"}};
  for (const sim::KernelProfile* kernel : outcome.run.profile.kernels()) {
    const sim::ClassProfile& main = kernel->main_class();
    const sim::Build build = kernel->main_build();
    const std::optional<std::uint64_t> fewer = waves_of_small_grid(arch, main);
    rows.push_back({name_cell(kernel->symbol), grouped(kernel->launches),
                    is_timed(outcome) ? duration(kernel->microseconds) : "-",
                    is_timed(outcome) ? percent(share_of_time(outcome, *kernel)) : "-", registers_cell(build.usage),
                    spills_cell(build), (fewer ? grouped(*fewer) + " of " : "") + grouped(main.occupancy.waves_per_sm),
                    fewer ? "the grid" : limiters_of(arch, main.occupancy),
                    main.timing ? main_stall_cell(arch, *main.timing) : "-"});
  }
  return rows;
}

std::string program_provenance(const ProgramOutcome& outcome) {
  if (!is_timed(outcome)) return "Every launch was executed, and none was timed.";
  std::uint64_t timed = 0;
  for (const sim::KernelProfile* kernel : outcome.run.profile.kernels()) timed += kernel->timed_launches;
  return fmt::format(
      "Every launch was executed{}. {}",
      timed == outcome.run.profile.launches() ? " and timed" : fmt::format(", and {} timed", grouped(timed)),
      how_far_checked(*outcome.run.options.arch));
}

std::string sweep_summary(const ProgramOutcome& outcome, const sim::KernelSweep& swept) {
  const sim::KernelProfile& kernel = *swept.kernel;
  if (!swept.sweep) return fmt::format("{} was not swept: {}", short_name(kernel.symbol), swept.obstacle);
  const double saved = share_saved(outcome, swept);
  const bool fills = sim::fills_the_gpu(*outcome.run.options.arch, swept.sweep->result(swept.sweep->baseline));
  const std::string weighing =
      kernel.launches == 1 ? ""
                           : fmt::format("Times are for one launch; speed-ups are over all {}, for which {} stood. ",
                                         grouped(kernel.launches), grouped(swept.swept_launches));
  return fmt::format("{}The kernel takes {} of all kernels' time{}.{}", weighing,
                     percent(share_of_time(outcome, kernel)),
                     saved > 0 ? fmt::format(", and the advice saves {} of that whole", percent(saved)) : "",
                     fills ? "" : " Its grid does not fill the GPU, so a larger run may want another budget.");
}

std::string program_report(Format format, const ProgramOutcome& outcome) {
  return format == Format::Text ? program_text(outcome) : program_data(format, outcome);
}

}  // namespace gpusim::report
