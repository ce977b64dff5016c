#include "tools/gpusim/study/point_runner.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <fstream>

#include "isa/front/text/text.hpp"
#include "sim/config/load.hpp"
#include "tools/gpusim/cli/common_options.hpp"
#include "tools/gpusim/cli/compile_options.hpp"
#include "tools/gpusim/cli/sweep_points.hpp"
#include "tools/gpusim/report/failure_line.hpp"
#include "tools/gpusim/report/kernel_report.hpp"

namespace gpusim::study {
namespace {

using report::Record;

// Another build may give other results under the same version number.
Digest digest_of_gpusim() {
  std::ifstream program("/proc/self/exe", std::ios::binary);
  std::string digests = GPUSIM_VERSION;
  for (std::string chunk(1 << 16, '\0'); program.read(chunk.data(), std::ssize(chunk)).gcount() > 0;)
    digests += std::to_string(digest_of(chunk));
  return digest_of(digests);
}

std::string as_key(const Parameters& parameters) {
  std::string key;
  for (const auto& [name, value] : parameters) key += fmt::format("{}={}\n", name, value);
  return key;
}

// Those that stand for one of the group's options, or are called `also`.
Parameters part_of(Parameters parameters, const cli::OptionGroup& group, std::string_view also = "") {
  std::erase_if(parameters, [&](const auto& parameter) {
    std::string name = parameter.first.substr(0, parameter.first.find('.'));
    std::ranges::replace(name, '_', '-');
    return name != also && std::ranges::count(group.options, name, &cli::Option::name) == 0;
  });
  return parameters;
}

// The program after includes and macros, its launch, and the data that came from files.
std::string contents_of(const Workload& workload) {
  std::string text = isa::print_isa(workload.input.program, workload.input.launch);
  for (const auto* plans : {&workload.launch.buffers, &workload.launch.globals}) {
    for (const sim::BufferPlan& plan : *plans) {
      if (const auto* bytes = std::get_if<sim::FileBytes>(&plan.contents)) text += std::to_string(digest_of(**bytes));
    }
  }
  return text;
}

std::string shape(isa::Dim3 size) { return fmt::format("{}x{}x{}", size.x, size.y, size.z); }

Record result_row(const Record& result, const sim::Launch& launch, const isa::CompileOptions& options) {
  Record row;
  row.add("status", "ok").add("strategy", isa::kStrategyNames[static_cast<std::size_t>(options.strategy)]);
  row.add("launch.grid", shape(launch.grid)).add("launch.block", shape(launch.block));
  const Record flat = report::flattened(result);
  for (const Record::Field& field : flat.fields()) {
    if (field.key == "arch" || field.key == "schema" || field.key == "version" ||
        field.key.starts_with("occupancy.limits."))
      continue;
    row.add(field.key == "max_regs" ? "budget" : field.key, field.value);
  }
  return row;
}

}  // namespace

PointRunner::PointRunner(const Study& study) : study_(study), own_digest_(digest_of_gpusim()) {}

template <class T, class Read>
std::shared_ptr<const Loaded<T>> PointRunner::load_part(Recent<Loaded<T>>& recent, const Parameters& parameters,
                                                        const Read& read) const {
  return recent.get(as_key(parameters), [&] {
    Loaded<T> loaded;
    try {
      loaded.digest = digest_of(without_folder(read(arguments_of(study_, parameters), loaded.value)));
    } catch (const InputError& error) {
      loaded = {std::nullopt, error.what(), digest_of(without_folder(error.what()))};
    }
    return loaded;
  });
}

LoadedPoint PointRunner::load(std::size_t index) {
  LoadedPoint point{study_.point(index).parameters};
  point.arch = load_part(archs_, part_of(point.parameters, cli::arch_options()),
                         [](const cli::Arguments& arguments, std::optional<sim::Arch>& arch) {
                           arch = cli::read_arch(arguments);
                           return sim::resolved_arch_yaml(arguments.text("arch").value(), arguments.texts("set"));
                         });
  point.workload = load_part(workloads_, part_of(point.parameters, cli::input_options(), "workload"),
                             [](const cli::Arguments& arguments, std::optional<Workload>& workload) {
                               workload = {cli::read_input(arguments), {}};
                               workload->launch = sim::resolve_launch(workload->input.program, workload->input.launch);
                               return contents_of(*workload);
                             });
  point.key = {digest_of(as_key(point.parameters)),
               digest_of(fmt::format("{} {} {}", own_digest_, point.arch->digest, point.workload->digest))};
  return point;
}

std::vector<Record> PointRunner::run(const LoadedPoint& point, unsigned threads, const sim::Progress& progress) const {
  if (!point.arch->value) return {failure_row("refused", point.arch->failure)};
  if (!point.workload->value) return {failure_row("refused", point.workload->failure)};
  const cli::Arguments arguments = arguments_of(study_, point.parameters);
  if (arguments.text("max-regs") != cli::kSteps) return {run_once(point, arguments, threads, progress)};
  std::vector<Record> rows;
  try {
    const sim::BuildOptions options{cli::read_compile_options(arguments.with("max-regs", {}))};
    for (const std::uint32_t budget : sim::default_budgets(*point.arch->value, point.workload->value->input, options)) {
      rows.push_back(run_once(point, arguments.with("max-regs", {std::to_string(budget)}), threads, progress)
                         .add("max_regs", budget));
    }
  } catch (const InputError& error) {
    return {failure_row("refused", error.what())};
  } catch (const std::logic_error& error) {
    return {failure_row("internal_error", error.what())};
  }
  return rows;
}

std::vector<std::string> PointRunner::result_columns(const LoadedPoint& point) const {
  if (!point.arch->value || !point.workload->value) return {};
  const sim::Arch& arch = *point.arch->value;
  const Workload& workload = *point.workload->value;
  std::vector<std::string> columns;
  try {
    const sim::Timing blank;
    const Record row =
        result_row(report::kernel_record(arch, sim::build_kernel(arch, workload.input), &blank), workload.launch, {});
    for (const Record::Field& field : row.fields()) columns.push_back(field.key);
  } catch (const InputError&) {
    return {};
  } catch (const std::logic_error&) {
    return {};
  }
  return columns;
}

Record PointRunner::run_once(const LoadedPoint& point, const cli::Arguments& arguments, unsigned threads,
                             const sim::Progress& progress) const {
  const sim::Arch& arch = point.arch->value.value();
  const auto& [input, launch] = point.workload->value.value();
  try {
    const sim::BuildOptions options{cli::read_compile_options(arguments)};
    sim::SimulateOptions simulation = cli::read_simulation_options(arguments);
    simulation.threads = threads;
    simulation.progress = progress;
    const sim::Build build = sim::build_kernel(arch, input, options);
    const sim::Timing timing = sim::simulate(arch, build, launch, simulation);
    return result_row(report::kernel_record(arch, build, &timing), launch, options.compile);
  } catch (const InputError& error) {
    return failure_row("refused", error.what());
  } catch (const KernelFault& fault) {
    return failure_row("fault", fault.what());
  } catch (const std::logic_error& error) {
    return failure_row("internal_error", error.what());
  }
}

Record PointRunner::failure_row(std::string_view status, const std::string& message) const {
  return Record().add("status", status).add("error", without_folder(report::failure_line(message)));
}

std::string PointRunner::without_folder(std::string text) const {
  const std::string folder = (study_.file.parent_path() / "").string();
  if (folder != "/") boost::replace_all(text, folder, "");
  return text;
}

}  // namespace gpusim::study
