#include "tools/gpusim/study/point_runner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>
#include <fstream>

#include "isa/front/text/printer.hpp"
#include "sim/analyse/result_record.hpp"
#include "sim/analyse/sweep.hpp"
#include "sim/config/load.hpp"
#include "sim/toolchain/compile_amdgcn.hpp"
#include "sim/toolchain/cuda_toolkit.hpp"
#include "sim/toolchain/rocm.hpp"

namespace gpusim::study {
namespace {

using report::Record;

// Another build may give other results under the same version number.
Digest digest_of_gpusim() {
  std::ifstream program("/proc/self/exe", std::ios::binary);
  const char* compiler = std::getenv(sim::kCompilerVariable);
  std::string digests = std::string(GPUSIM_VERSION) + (compiler != nullptr ? compiler : "");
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
Parameters part_of(Parameters parameters, const RunOptionGroup& group, std::string_view also = "") {
  std::erase_if(parameters, [&](const auto& parameter) {
    return parameter.first != also && option_for(group, parameter.first) == nullptr;
  });
  return parameters;
}

// The program after includes and macros, its launch, and the data that came from files.
std::string contents_of(const sim::Workload& workload) {
  std::string text = isa::print_isa(workload.input.program, workload.input.launch);
  const auto add_file = [&](const sim::BufferPlan& plan) {
    if (const auto* bytes = std::get_if<sim::FileBytes>(&plan.contents)) text += std::to_string(digest_of(**bytes));
  };
  for (const sim::BufferArgument& buffer : workload.launch.buffers) add_file(buffer.plan);
  std::ranges::for_each(workload.launch.globals, add_file);
  for (const sim::PiecesPlan& plan : workload.launch.pieces)
    text += fmt::format("{} {}", plan.pieces, digest_of(*plan.contents));
  const sim::VendorInput& vendor = workload.input.vendor;
  if (vendor.built) text += *vendor.built;
  if (!vendor.llvm_ir.empty()) text += vendor.llvm_ir + sim::identity_of(sim::require_amd_clang());
  // HIP's own headers decide that code, as the prelude decides the rest.
  if (vendor.is_hip_for_amd && vendor.source) text += sim::digest_of_hip(*vendor.source);
  for (const sim::PtxUnit& unit : vendor.units)
    text += fmt::format("{} {} {}", unit.text, fmt::join(unit.flags, " "), sim::identity_of_assembler());
  return text;
}

std::string shape(isa::Dim3 size) { return fmt::format("{}x{}x{}", size.x, size.y, size.z); }

Record result_row(const Record& result, const sim::LaunchPlan& launch, const isa::CompileOptions& options) {
  Record row;
  row.add("status", "ok").add("strategy", isa::kStrategyNames[static_cast<std::size_t>(options.strategy)]);
  row.add("launch.grid", shape(launch.grid)).add("launch.block", shape(launch.block));
  if (launch.cluster) row.add("launch.cluster", shape(*launch.cluster));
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
                                                        const Read& read, const std::string& variant) const {
  return recent.get(as_key(parameters) + variant, [&] {
    Loaded<T> loaded;
    try {
      loaded.digest = digest_of(without_folder(read(settings_of(study_, parameters), loaded.value)));
    } catch (const InputError& error) {
      loaded = {nullptr, error.diagnostic(), digest_of(without_folder(error.what()))};
    }
    return loaded;
  });
}

LoadedPoint PointRunner::load(std::size_t index) {
  LoadedPoint point{study_.point(index).parameters};
  point.arch = load_part(archs_, part_of(point.parameters, arch_options()),
                         [](const RunSettings& settings, std::shared_ptr<const sim::Arch>& arch) {
                           arch = std::make_shared<const sim::Arch>(load_arch(settings));
                           return sim::resolved_arch_yaml(settings.arch.value(), settings.arch_overrides);
                         });
  const sim::GpuForCode gpu = point.arch->value ? sim::GpuForCode(*point.arch->value) : sim::GpuForCode();
  point.workload = load_part(
      workloads_, part_of(point.parameters, input_options(), "workload"),
      [&](RunSettings settings, std::shared_ptr<const sim::Workload>& workload) {
        settings.input.gpu = gpu;
        workload = sim::make_workload(load_input(settings));
        return contents_of(*workload);
      },
      fmt::format("{} {} {}", gpu.machine_code, gpu.wave_size, gpu.is_amd));
  point.key = {digest_of(as_key(point.parameters)),
               digest_of(fmt::format("{} {} {}", own_digest_, point.arch->digest, point.workload->digest))};
  return point;
}

std::vector<Record> PointRunner::run(const LoadedPoint& point, unsigned threads, const sim::Progress& progress) const {
  if (!point.arch->value) return {failure_row("refused", point.arch->failure.value())};
  if (!point.workload->value) return {failure_row("refused", point.workload->failure.value())};
  std::vector<Record> rows;
  try {
    const RunSettings settings = settings_of(study_, point.parameters);
    sim::RunRequest request{point.arch->value, point.workload->value, settings.build, settings.simulation};
    request.simulation.threads = threads;
    request.simulation.progress = progress;
    const auto budget = point.parameters.find("max_regs");
    if (budget == point.parameters.end() || budget->second != kSteps ||
        request.workload->input.vendor.has_only_machine_code)
      return {run_once(request)};
    request.census = sim::share_census(request, threads);
    for (const std::uint32_t step : sim::default_budgets(*request.arch, request.workload->input, request.build)) {
      request.build.compile.max_regs = step;
      rows.push_back(run_once(request).add("max_regs", step));
    }
  } catch (const InputError& error) {
    return {failure_row("refused", error.diagnostic())};
  } catch (const std::logic_error& error) {
    return {failure_row("internal_error", error.what())};
  }
  return rows;
}

std::vector<std::string> PointRunner::result_columns(const LoadedPoint& point) const {
  if (!point.arch->value || !point.workload->value) return {};
  const sim::Arch& arch = *point.arch->value;
  const sim::Workload& workload = *point.workload->value;
  std::vector<std::string> columns;
  try {
    const sim::Timing blank;
    const Record row =
        result_row(sim::result_record(arch, sim::build_kernel(arch, workload.input), &blank), workload.launch, {});
    for (const Record::Field& field : row.fields()) columns.push_back(field.key);
  } catch (const InputError&) {
    return {};
  } catch (const std::logic_error&) {
    return {};
  }
  return columns;
}

Record PointRunner::run_once(const sim::RunRequest& request) const {
  try {
    return result_row(sim::result_record(*request.arch, sim::run(request)), request.workload->launch,
                      request.build.compile);
  } catch (const InputError& error) {
    return failure_row("refused", error.diagnostic());
  } catch (const KernelFault& fault) {
    return failure_row("fault", fault.what());
  } catch (const std::logic_error& error) {
    return failure_row("internal_error", error.what());
  }
}

Record PointRunner::failure_row(std::string_view status, const Diagnostic& why) const {
  return Record().add("status", status).add("error", without_folder(why.summary()));
}

std::string PointRunner::without_folder(std::string text) const {
  const std::string folder = (study_.file.parent_path() / "").string();
  if (folder != "/") boost::replace_all(text, folder, "");
  return text;
}

}  // namespace gpusim::study
