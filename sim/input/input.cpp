#include "sim/input/input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <tuple>

#include "isa/compile.hpp"
#include "isa/front/ptx/ptx.hpp"
#include "isa/front/text/object.hpp"
#include "isa/front/text/parser.hpp"
#include "isa/support/digest.hpp"
#include "isa/support/files.hpp"
#include "isa/support/numbers.hpp"
#include "isa/support/words.hpp"
#include "sim/config/load.hpp"
#include "sim/config/yaml/document.hpp"
#include "sim/input/argument_option.hpp"
#include "sim/input/binary_input.hpp"
#include "sim/input/captured_launch.hpp"
#include "sim/input/kernel_names.hpp"
#include "sim/input/launch_file.hpp"
#include "sim/input/launch_plan.hpp"
#include "sim/toolchain/binaries.hpp"
#include "sim/toolchain/compile_amdgcn.hpp"
#include "sim/toolchain/compile_source.hpp"
#include "sim/toolchain/cuda_toolkit.hpp"
#include "sim/toolchain/hip.hpp"
#include "sim/toolchain/ptx_text.hpp"
#include "sim/toolchain/rocm.hpp"

namespace gpusim::sim {
namespace {

namespace fs = std::filesystem;

class InputLoader {
 public:
  explicit InputLoader(const InputOptions& options, bool is_second_reading = false)
      : options_(options), is_second_reading_(is_second_reading) {}

  Sources load(std::span<const fs::path> files) {
    if (files.empty()) throw InputError("no input; give a .isa, .ptx, .cu or .hip file, or a launch file");
    if (!options_.programs.empty() && std::ranges::none_of(files, is_launch_file))
      throw InputError("--program replaces the program of a launch file, and no launch file is given");
    is_part_ = options_.is_part || std::ranges::count_if(files, std::not_fn(is_launch_file)) > 1;
    for (const fs::path& file : files) add_file(file);
    if (!is_part_ && std::ranges::all_of(units_, [](const isa::Program& unit) { return unit.functions.empty(); }))
      require_a_kernel(units_.front());
    if (InputOptions respelled = with_defines_respelled(); respelled.defines != options_.defines)
      return InputLoader(respelled, true).load(files);
    check_undeclared_arguments();
    if (!vendor_.built_file.empty() && units_.size() > 1)
      throw InputError(fmt::format("{}: machine code is linked already, so give no other program with it{}",
                                   vendor_.built_file,
                                   has_launch_file_ ? "; --program replaces a launch file's own" : ""));
    if (!options_.flags.empty() && source_files_.empty() && vendor_.units.empty())
      notes_.emplace_back("--flag changes nothing, since no input is source or PTX");
    return {std::move(units_), std::move(launch_), std::move(notes_), std::move(vendor_), std::move(source_files_)};
  }

 private:
  void add_file(const fs::path& file) {
    if (!is_launch_file(file)) return add_program(file);
    if (has_launch_file_) throw InputError(fmt::format("{}: only one launch file can be given", file.string()));
    LaunchFile parsed = parse_launch_file(read_yaml_source(file).text, file, options_.programs);
    has_launch_file_ = true;
    is_part_ |= parsed.programs.size() > 1;
    launch_ = std::move(parsed.launch);
    launch_flags_ = std::move(parsed.flags);
    launch_folder_ = file.parent_path();
    try {
      for (const fs::path& program : parsed.programs) add_program(tidy_path(program));
    } catch (const InputError& error) {
      if (launch_.value().captured.empty() || !std::ranges::all_of(parsed.programs, is_machine_code)) throw;
      Diagnostic why = error.diagnostic();
      why.text += "\n--program gives a capture another binary, or the kernel's source";
      throw InputError(why);
    }
  }

  void add_program(const fs::path& file) {
    if (const fs::path within = file / "launch.yaml"; is_readable(within))
      throw InputError(fmt::format("{} is a folder; give {}", file.string(), within.string()));
    if (const auto problem = check_program_name(file)) {
      throw InputError(fmt::format("{}: {}{}, or for a launch file in .yaml", file.string(),
                                   is_readable(file) ? "" : "no such file can be read; ", *problem));
    }
    const std::string extension = lower_case(file.extension().string());
    const std::string ptx = extension == ".ptx" ? read_text_file(file) : "";
    if (extension == ".ptx" && !is_ptx_listing(ptx)) {
      add_ptx(file, ptx);
    } else if (extension == ".cu" || extension == ".hip" || extension == ".cpp") {
      add_source(file);
    } else if (extension == ".ptx" || is_machine_code(file)) {
      const std::string kernel = options_.kernel.value_or(launch_ ? launch_->kernel : "");
      const std::size_t earlier_units = vendor_.units.size();
      units_.push_back(read_machine_code(file, kernel, options_.gpu.value_or(GpuForCode()), vendor_));
      for (PtxUnit& unit : std::span(vendor_.units).subspan(earlier_units))
        std::ranges::move(ptxas_flags(flags_for(file, false)), std::back_inserter(unit.flags));
    } else {
      vendor_.obstacle = "the input is not PTX or CUDA";
      const std::string text = read_text_file(file);
      isa::ParsedIsa parsed = extension == ".isa"
                                  ? isa::parse_isa(text, file, {options_.defines, options_.include_folders})
                                  : isa::parse_object(text, file);
      units_.push_back(std::move(parsed.program));
      if (!launch_) launch_ = std::move(parsed.launch);
      constants_.insert(constants_.end(), parsed.constants.begin(), parsed.constants.end());
      if (extension == ".isa") std::ranges::move(parsed.undeclared, std::back_inserter(undeclared_));
      arguments_.merge(parsed.arguments);
    }
  }

  void add_ptx(const fs::path& file, const std::string& text) {
    units_.push_back(isa::parse_ptx(text, file.string()));
    vendor_.units.push_back(
        {file, with_own_lines(text, units_.back()), ptxas_flags(flags_for(file, false)), long_digest_of(text)});
  }

  void add_source(const fs::path& file) {
    SourceToLink source{file,
                        {options_.defines,
                         options_.include_folders,
                         {},
                         is_part_,
                         options_.gpu.value_or(GpuForCode()),
                         flags_for(file, true)}};
    try {
      add_compiled(source);
    } catch (const InputError& error) {
      if (!is_hip(file, read_text_file(file)) || (options_.gpu && !options_.gpu->is_amd)) throw;
      options_.gpu ? add_for_amd_only(source, error) : add_for_any_amd_gpu(source, error);
    }
    source_files_.push_back(std::move(source));
  }

  void add_compiled(const SourceToLink& source) {
    CompiledSource compiled = compile_source(source.file, source.options);
    units_.push_back(isa::parse_ptx(compiled.ptx, source.file.string() + " (as PTX)"));
    if (compiled.hip_bounds) apply_hip_bounds(*compiled.hip_bounds, source.options.gpu, units_.back());
    vendor_.is_hip_for_amd |= compiled.hip_bounds.has_value();
    vendor_.units.push_back({source.file, std::move(compiled.ptx), ptxas_flags(source.options.flags)});
  }

  // HIP's own headers have more than the prelude, and inline assembly is for AMD's compiler alone.
  void add_for_amd_only(const SourceToLink& source, const InputError& of_prelude) {
    if (is_part_ || !source.options.gpu.machine_code.starts_with("gfx") || !has_hip_compiler()) throw of_prelude;
    units_.push_back(declare_amdgcn(compile_hip(source, std::nullopt).assembly, source.file.string()));
    vendor_.is_hip_for_amd = true;
    Diagnostic why = of_prelude.diagnostic();
    why.text += "\nThis source needs AMD's compiler, which builds it: give --compiler real";
    vendor_.lacks_virtual_code = std::move(why);
  }

  // Where no GPU is named, HIP that is not also CUDA still has kernels and parameters to show.
  void add_for_any_amd_gpu(SourceToLink& source, const InputError& as_cuda) {
    source.options.gpu = GpuForCode(load_arch("mi300x"));
    try {
      add_compiled(source);
    } catch (const InputError&) {
      add_for_amd_only(source, as_cuda);
    }
  }

  SourceFlags flags_for(const fs::path& file, bool is_source) const {
    SourceFlags flags;
    if (const auto& database = options_.flags_by_file; database && is_source) {
      const auto found = database->find(fs::weakly_canonical(file));
      if (found == database->end())
        throw InputError(fmt::format("{}: compile_commands.json has no entry for this file", file.string()));
      flags = found->second;
    }
    add_flags(flags, launch_flags_, launch_folder_);
    add_flags(flags, options_.flags, ".");
    return flags;
  }

  void check_undeclared_arguments() {
    for (const isa::UndeclaredArgument& argument : undeclared_) {
      const auto types = arguments_.find(argument.callee);
      // Where the function is in PTX, or in a file that is not given, nothing tells an integer from a float.
      const bool is_known = types != arguments_.end() && argument.index < types->second.size();
      if (is_known ? !isa::is_float(types->second[argument.index]) : !is_part_) continue;
      const std::string problem = fmt::format(
          "this file does not declare '{}', so the constant would be passed as an integer; declare the function, or "
          "give a type, as in 2:f32 or 2:i32",
          argument.callee);
      if (is_known) throw error_in_file(argument.file, argument.at, problem);
      notes_.push_back(fmt::format("{}:{}:{}: {}", argument.file, argument.at.line, argument.at.column, problem));
    }
  }

  // Which constant a name in another letter case means is known only when all the files have been read.
  InputOptions with_defines_respelled() const {
    InputOptions respelled = options_;
    if (!source_files_.empty()) return respelled;
    respelled.defines.clear();
    for (const auto& [name, value] : options_.defines) {
      const std::optional<std::size_t> found = match_name(name, constants_);
      if (!found && std::ranges::count(options_.optional_defines, name) != 0) continue;
      if (!found || (is_second_reading_ && constants_[*found] != name)) {
        throw InputError(fmt::format("-D {}: the input has no such constant{}", name,
                                     constants_.empty() ? "" : "; " + suggest(name, constants_)));
      }
      if (!respelled.defines.emplace(constants_[*found], value).second)
        throw InputError(fmt::format("-D {} is given twice", constants_[*found]));
    }
    return respelled;
  }

  const InputOptions& options_;
  bool is_second_reading_;
  std::vector<isa::Program> units_;
  std::optional<isa::LaunchSpec> launch_;
  std::vector<std::string> constants_;
  std::vector<std::string> notes_;
  bool has_launch_file_ = false;
  bool is_part_ = false;
  std::vector<std::string> launch_flags_;
  fs::path launch_folder_;
  std::vector<isa::UndeclaredArgument> undeclared_;
  std::map<std::string, std::vector<isa::Type>> arguments_;
  VendorInput vendor_;
  std::vector<SourceToLink> source_files_;
};

const isa::Function& kernel_of(const isa::Program& program, const isa::LaunchSpec& launch) {
  require_a_kernel(program, launch.kernel);
  try {
    return choose_kernel(program, launch.kernel);
  } catch (const InputError& error) {
    refuse_launch(launch, launch.kernel.empty() ? launch.position : launch.kernel_at, error.diagnostic());
  }
}

// Done before allocation drops variables, after which a name in another letter case could meet the wrong one.
void respell_globals(const isa::Program& program, std::vector<isa::DataSpec>& globals) {
  if (program.allocated || globals.empty()) return;
  std::vector<std::string> symbols;
  for (const isa::Variable& variable : program.variables) symbols.push_back(variable.name);
  for (isa::DataSpec& global : globals) {
    const std::optional<std::size_t> found = match_symbol(global.name, symbols);
    if (found && !answers_to(symbols[*found], global.name)) global.name = plain_name(symbols[*found]);
  }
}

void plan_optimising(std::vector<SourceToLink> sources, VendorInput& vendor) {
  if (sources.size() < vendor.units.size()) {
    vendor.obstacle = "ptxas cannot optimise across PTX files; give --link separate";
    return;
  }
  PtxUnit first = vendor.units.front();
  std::erase(first.flags, kCompileOnly);
  vendor.optimised =
      std::async(std::launch::deferred, [all = std::move(sources), file = first.file, flags = first.flags] {
        return PtxUnit{file, optimise_together(all), flags};
      });
}

// nvcc gives these another symbol each time that it compiles their file.
bool names_private_symbol(const Input& input) {
  const auto is_private = [&](const isa::DataSpec& global) {
    const isa::Variable* variable = find_variable(input.program, global.name);
    return variable != nullptr && variable->name.starts_with(kStaticPrefix);
  };
  return input.launch.kernel.starts_with(kStaticPrefix) || std::ranges::any_of(input.launch.globals, is_private);
}

void plan_linking(Input& input, std::optional<LinkMode> wanted) {
  VendorInput& vendor = input.vendor;
  const bool has_several = vendor.units.size() > 1;
  const bool names_private = has_several && names_private_symbol(input);
  const auto asks_for_apart = [](const SourceToLink& source) { return source.options.flags.is_linked_apart(); };
  const bool is_apart = std::ranges::any_of(input.source_files, asks_for_apart) ||
                        (has_several && !vendor.built_file.empty()) ||
                        (names_private && !input.launch.captured.empty());
  const LinkMode link = wanted.value_or(is_apart ? LinkMode::Separate : LinkMode::Lto);
  if (!has_several && !input.source_files.empty()) vendor.source = input.source_files.front();
  if (has_several && vendor.is_hip_for_amd) {
    vendor.obstacle = "gpusim does not link AMD's code; give one file, or the linked code object";
  } else if (names_private && link != LinkMode::Separate) {
    vendor.obstacle =
        "the launch names a static kernel or variable, which nvcc renames when it optimises files together; give "
        "--link separate";
  } else if (has_several && link != LinkMode::Separate) {
    plan_optimising(input.source_files, vendor);
  }
  for (isa::Function& function : input.program.functions) {
    if (link != LinkMode::Lto) function.linkage.is_separate = link == LinkMode::Separate;
  }
}

}  // namespace

std::optional<std::string> check_program_name(const fs::path& file) {
  constexpr auto kEndings =
      std::to_array<std::string_view>({".isa", ".ptx", ".cu", ".hip", ".cpp", isa::kObjectExtension});
  if (std::ranges::count(kEndings, lower_case(file.extension().string())) != 0 || is_machine_code(file))
    return std::nullopt;
  return "expected a cubin, a fatbin, a code object, an executable or a library, or a name that ends in .isa, .ptx, "
         ".cu, .hip, .cpp, .sass, .s, .amdgcn, .llir, .ll or .gobj";
}

Sources read_sources(std::span<const fs::path> files, const InputOptions& options) {
  return InputLoader(options).load(files);
}

Input link_sources(Sources sources, const InputOptions& options) {
  Input input{isa::link(std::move(sources.units)), sources.launch.value_or(isa::LaunchSpec{}), std::move(sources.notes),
              std::move(sources.vendor), std::move(sources.source_files)};
  isa::LaunchSpec& launch = input.launch;
  if (options.kernel) std::tie(launch.kernel, launch.kernel_at) = std::pair(*options.kernel, Position{});
  if (options.grid) std::tie(launch.grid, launch.grid_at) = std::pair(options.grid, Position{});
  if (options.block) std::tie(launch.block, launch.block_at) = std::pair(options.block, Position{});
  if (options.cluster) std::tie(launch.cluster, launch.cluster_at) = std::pair(options.cluster, Position{});
  launch.kernel = kernel_of(input.program, launch).name;
  respell_globals(input.program, launch.globals);
  launch.shared_bytes = options.shared_bytes.value_or(launch.shared_bytes);
  apply_arguments(launch, options.arguments);
  if (options.complete_launch) options.complete_launch(input);
  fit_capture(input);
  plan_linking(input, options.link);
  pin_variables(input);
  return input;
}

Input load_input(std::span<const fs::path> files, const InputOptions& options) {
  return link_sources(read_sources(files, options), options);
}

}  // namespace gpusim::sim
