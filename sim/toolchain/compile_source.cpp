#include "sim/toolchain/compile_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <cstdlib>
#include <list>

#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "isa/support/numbers.hpp"
#include "sim/toolchain/compiler_report.hpp"
#include "sim/toolchain/cuda_toolkit.hpp"
#include "sim/toolchain/hip.hpp"
#include "sim/toolchain/process.hpp"
#include "sim/toolchain/ptx_text.hpp"

namespace gpusim::sim {
namespace {

namespace fs = std::filesystem;
using Command = std::vector<std::string>;

constexpr std::string_view kPrelude =
#include "prelude.inc"
    ;

// The prelude stands in for these, so they only have to exist.
constexpr std::array kHipHeaders{"hip/hip_runtime.h", "hip/hip_runtime_api.h", "hip/hip_fp16.h"};
constexpr std::array kCudaHeaders{"cuda.h", "cuda_runtime.h", "cuda_runtime_api.h", "cuda_fp16.h",
                                  "device_launch_parameters.h"};
constexpr int kOldestClang = 14, kNewestClang = 30;
// Where the GPU is not NVIDIA's or the compiler cannot name it: every compiler knows this one, and gpusim runs all of
// it.
constexpr int kUsualSm = 80;
// CUDA 13 has no target below this.
constexpr int kOldestSm = 75;

fs::path choose_compiler(const fs::path& file, std::string wanted) {
  if (const char* variable = std::getenv("GPUSIM_CUDA_COMPILER"); wanted.empty() && variable != nullptr)
    wanted = variable;
  if (const std::vector<fs::path> found = find_cuda_tools("nvcc"); wanted.empty() && !found.empty())
    return found.front();
  Command names{"clang++", "clang"};
  for (int version = kNewestClang; version >= kOldestClang; --version)
    names.push_back(fmt::format("clang++-{}", version));
  for (const std::string& name : wanted.empty() ? names : Command{wanted}) {
    if (const auto found = find_program(name)) return *found;
  }
  throw InputError(wanted.empty() ? fmt::format("{}: compiling source needs nvcc or clang, and neither is on PATH; run "
                                                "tools/install-cuda, install clang, or give a .ptx file",
                                                file.string())
                                  : fmt::format("{}: cannot find the compiler '{}'", file.string(), wanted));
}

// nvcc hands its arguments to a shell, inside double quotes at best. Nothing that a shell would act on may reach it.
bool is_shell_safe(std::string_view argument) {
  return std::ranges::none_of(argument,
                              [](char c) { return std::string_view("$`\\\"\n").find(c) != std::string_view::npos; });
}

// Restores the prelude's __maxnreg__, and raises the version to the one that has the pragma for spills.
std::string with_what_clang_lacks(std::string ptx) {
  constexpr std::string_view kBound = ".maxntid ";
  constexpr WideInt kCapAsBound = 1'000'000;
  for (std::size_t at = 0; (at = ptx.find(kBound, at)) != std::string::npos; ++at) {
    const std::size_t first = at + kBound.size();
    const WideInt bound = parse_integer(ptx.substr(first, ptx.find_first_of(",\n", first) - first)).value_or(0);
    if (bound > kCapAsBound) ptx.replace(at, ptx.find('\n', at) - at, fmt::format(".maxnreg {}", bound - kCapAsBound));
  }
  if (boost::contains(ptx, "enable_smem_spilling")) boost::replace_first(ptx, ".version 7.0", ".version 8.7");
  return ptx;
}

class Compilation {
 public:
  Compilation(const fs::path& file, const SourceOptions& options)
      : file_(file), options_(options), compiler_(choose_compiler(file, options.compiler)) {}

  std::string to_ptx() {
    run("-ptx", scratch_path("kernel.ptx"));
    const std::string ptx = restore_paths(read_text_file(scratch_path("kernel.ptx")), true);
    return is_nvcc() ? ptx : with_what_clang_lacks(ptx);
  }

  // Gives the file, which lasts as long as this does.
  std::string to_link_time_code() {
    if (!is_nvcc())
      throw InputError("optimising several files together needs nvcc; run tools/install-cuda, or give --link separate");
    run("-ltoir", scratch_path("kernel.ltoir"));
    return scratch_path("kernel.ltoir");
  }

  // Such as sm_90, or sm_90a if the user's flags ask for that.
  std::string nvcc_target() const {
    const std::string plain = fmt::format("sm_{}", std::max(options_.sm.value_or(kUsualSm), kOldestSm));
    return std::ranges::count(options_.flags.targets, plain + "a") != 0 ? plain + "a" : plain;
  }

  // Replaces the scratch folder's paths by the user's own.
  std::string restore_paths(std::string text, bool in_quotes) const {
    auto names = aliases_;
    names.emplace_back(scratch_path("kernel.cu"), file_.string());
    names.emplace_back(scratch_path("prelude.h"), "gpusim's prelude");
    for (const auto& [ours, path] : names) boost::replace_all(text, ours, in_quotes ? escape_for_ptx(path) : path);
    return text;
  }

 private:
  bool is_nvcc() const { return compiler_.filename().string().starts_with("nvcc"); }

  void run(const std::string& kind, const std::string& output) {
    const bool with_nvcc = is_nvcc();
    Command command = with_nvcc ? nvcc_command(kind) : clang_command();
    if (options_.is_relocatable || options_.flags.is_linked_apart())
      command.emplace_back(with_nvcc ? "-rdc=true" : "-fgpu-rdc");
    write_headers(with_nvcc);
    if (!options_.flags.sets_standard) command.emplace_back("-std=c++17");
    command.insert(command.end(), {"-I", scratch_path("include")});
    // Users' folders are reached through symbolic links, so that their names stay out of nvcc's shell.
    add_include_link(command, fs::absolute(file_).parent_path());
    for (const fs::path& folder : options_.include_folders) add_include_link(command, fs::absolute(folder));
    for (const fs::path& folder : options_.flags.include_folders) add_include_link(command, fs::absolute(folder));
    command.insert(command.end(), {"-o", output, scratch_path("kernel.cu")});
    if (with_nvcc && !std::ranges::all_of(command, is_shell_safe))
      throw InputError("nvcc cannot work in this TMPDIR; choose a plainer name");
    add_users_flags(command);

    if (!run_program(command, scratch_path("log"))) {
      const std::string heading =
          fmt::format("{} could not compile {}:", compiler_.filename().string(), file_.string());
      const std::string log = restore_paths(read_text_file(scratch_path("log")), false);
      throw InputError({heading + "\n" + log, heading + " " + first_error(log)});
    }
  }

  void add_users_flags(Command& command) const {
    for (const std::string& word : options_.flags.words) {
      if (is_unplain_macro(word)) continue;
      if (is_nvcc() && !is_shell_safe(word))
        throw InputError(
            fmt::format("nvcc would hand the flag {} to a shell; write it without $, `, \\ and quotes", word));
      command.push_back(word);
    }
  }

  // Plain macros are the compiler's to read, as lists and with -U. A string or an expression goes into the prelude.
  static bool is_unplain_macro(const std::string& word) {
    return word.starts_with("-D") && !boost::all(word, boost::is_alnum() || boost::is_any_of("_=,.+-"));
  }

  std::string scratch_path(std::string_view name) const { return (folder_.path() / name).string(); }

  Command nvcc_command(const std::string& kind) const {
    Command command{compiler_.string(),         kind,       "-arch=" + nvcc_target(), "-lineinfo",
                    "--expt-relaxed-constexpr", "-include", scratch_path("prelude.h")};
    if (kind == "-ltoir") command.emplace_back("-dlto");
    return command;
  }

  Command clang_command() const {
    return {compiler_.string(),
            "-x",
            "cuda",
            "--cuda-device-only",
            fmt::format("--cuda-gpu-arch=sm_{}", kUsualSm),
            "-nocudainc",
            "-nocudalib",
            "--cuda-path=" + scratch_path("none"),
            "-Xclang",
            "-target-feature",
            "-Xclang",
            "+ptx70",
            "-S",
            "-O3",
            "-gline-tables-only",
            "-fno-dwarf-directory-asm",  // ptxas takes one string after .file
            "-fno-color-diagnostics",
            "-include",
            scratch_path("prelude.h")};
  }

  void write_headers(bool with_nvcc) const {
    fs::create_directories(scratch_path("include/hip"));
    for (const char* name : kHipHeaders) write_file(folder_.path() / "include" / name, "#include <cuda_fp16.h>\n");
    for (const char* name : kCudaHeaders) {
      if (!with_nvcc) write_file(folder_.path() / "include" / name, "");
    }
    const std::string text = read_text_file(file_);
    std::string prelude;
    if (is_hip(file_, text)) {
      refuse_fixed_wave_size(file_, text);
      prelude = "#define GPUSIM_HIP 1\n";
    }
    prelude += kPrelude;
    // The source sees the chosen GPU even where the compiler was given another.
    if (options_.sm && (!with_nvcc || *options_.sm < kOldestSm))
      prelude += fmt::format("#undef __CUDA_ARCH__\n#define __CUDA_ARCH__ {}0\n", *options_.sm);
    for (const std::string& word : options_.flags.words) {
      const std::size_t equals = std::min(word.find('='), word.size());
      if (is_unplain_macro(word) && !options_.defines.contains(word.substr(2, equals - 2)))
        prelude += fmt::format("#define {} {}\n", word.substr(2, equals - 2),
                               equals == word.size() ? "1" : word.substr(equals + 1));
    }
    for (const auto& [name, value] : options_.defines)
      prelude +=
          fmt::format("#undef {}\n#define {} {}\n", name.substr(0, name.find('(')), name, value.empty() ? "1" : value);
    if (!options_.launch_bounds.empty()) {
      prelude += fmt::format(
          "#undef __launch_bounds__\n#define __launch_bounds__(...)\n#undef __global__\n"
          "#define __global__ __attribute__((global, launch_bounds({})))\n",
          options_.launch_bounds);
    }
    write_file(scratch_path("prelude.h"), prelude);
    // The compiler gets the decoded text, since it may not read UTF-16.
    write_file(scratch_path("kernel.cu"), text);
  }

  void add_include_link(Command& command, const fs::path& folder) {
    const std::string link = scratch_path(fmt::format("folder{}", aliases_.size()));
    fs::create_directory_symlink(folder, link);
    aliases_.emplace_back(link + "/", (folder / "").lexically_normal().string());
    command.insert(command.end(), {"-I", link});
  }

  const fs::path& file_;
  const SourceOptions& options_;
  fs::path compiler_;
  TemporaryFolder folder_;
  std::vector<std::pair<std::string, std::string>> aliases_;  // a scratch path, and the user's path for it
};

}  // namespace

std::string compile_source(const fs::path& file, const SourceOptions& options) {
  return Compilation(file, options).to_ptx();
}

std::string optimise_together(std::span<const SourceToLink> sources) {
  std::list<Compilation> compilations;
  Command inputs;
  for (const SourceToLink& source : sources)
    inputs.push_back(compilations.emplace_back(source.file, source.options).to_link_time_code());
  // Some toolkits come without the library that nvlink needs for this.
  const std::vector<fs::path> linkers = find_cuda_tools("nvlink");
  const auto nvvm_of = [](const fs::path& linker) { return linker.parent_path().parent_path() / "nvvm"; };
  const auto linker =
      std::ranges::find_if(linkers, [&](const fs::path& one) { return fs::exists(nvvm_of(one) / "lib64"); });
  if (linker == linkers.end())
    throw InputError(
        "optimising several files together needs nvlink and libnvvm; run tools/install-cuda, or give --link separate");
  const TemporaryFolder folder;
  Command command{linker->string(),
                  "-m64",
                  "-arch=" + compilations.front().nvcc_target(),
                  "-dlto",
                  "--emit-ptx",
                  "-nvvmpath=" + nvvm_of(*linker).string(),
                  "-o",
                  "linked.ptx"};
  command.insert(command.end(), inputs.begin(), inputs.end());
  run_tool(command, "optimise the files together", folder.path());
  std::string ptx = read_text_file(folder.path() / "linked.ptx");
  for (const Compilation& compilation : compilations) ptx = compilation.restore_paths(std::move(ptx), true);
  return ptx;
}

}  // namespace gpusim::sim
