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
#include "sim/toolchain/rocm.hpp"
#include "sim/toolchain/source_folder.hpp"

namespace gpusim::sim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrelude =
#include "prelude.inc"
    ;

// The prelude stands in for these, so they only have to exist.
constexpr std::array kHipHeaders{"hip/hip_runtime.h", "hip/hip_runtime_api.h", "hip/hip_fp16.h"};
constexpr std::array kCudaHeaders{"cuda.h", "cuda_runtime.h", "cuda_runtime_api.h", "cuda_fp16.h",
                                  "device_launch_parameters.h"};
// Where the GPU is not NVIDIA's or the compiler cannot name it: every compiler knows this one, and gpusim runs all of
// it.
constexpr int kUsualSm = 80;
// CUDA 13 has no target below this.
constexpr int kOldestSm = 75;

// HIP for an AMD GPU must mean the same whether or not nvcc is installed.
fs::path choose_compiler(const fs::path& file, std::string wanted, bool needs_clang) {
  if (const char* variable = std::getenv("GPUSIM_CUDA_COMPILER"); wanted.empty() && variable != nullptr)
    wanted = variable;
  if (needs_clang && fs::path(wanted).filename().string().starts_with("nvcc")) wanted.clear();
  if (const std::vector<fs::path> found = find_cuda_tools("nvcc"); wanted.empty() && !found.empty() && !needs_clang)
    return found.front();
  Command names{"clang++", "clang"};
  // Older ones lack types that HIP has, such as _Float16.
  std::ranges::copy(versioned_clangs(), std::inserter(names, needs_clang ? names.begin() : names.end()));
  for (const std::string& name : wanted.empty() ? names : Command{wanted}) {
    if (const auto found = find_program(name)) return *found;
  }
  throw InputError(fmt::format("{}: {}", file.string(),
                               !wanted.empty() ? fmt::format("cannot find the compiler '{}'", wanted)
                               : needs_clang
                                   ? "compiling HIP for an AMD GPU needs clang, which is not on PATH; install it"
                                   : "compiling source needs nvcc or clang, and neither is on PATH; run "
                                     "tools/install-cuda, install clang, or give a .ptx file"));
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
      : file_(file),
        options_(options),
        folder_(file, options),
        is_hip_(is_hip(file, folder_.text())),
        is_for_amd_(is_hip_ && options.gpu.is_amd),
        compiler_(choose_compiler(file, options.compiler, is_for_amd_)) {}

  CompiledSource to_ptx() {
    CompiledSource compiled;
    if (is_for_amd_) {
      if (options_.gpu.wave_size == isa::kWarpLanes &&
          std::ranges::count(options_.flags.words, "-mwavefrontsize64") != 0)
        throw InputError("-mwavefrontsize64 asks for waves of 64 lanes, and this GPU's model has 32");
      // PTX has no place for HIP's attributes, so they are read from LLVM's own form on the way.
      run("-emit-llvm", folder_.path("kernel.ll"));
      compiled.hip_bounds = read_hip_bounds(read_text_file(folder_.path("kernel.ll")));
      run_tool({compiler_.string(), "--target=nvptx64-nvidia-cuda", fmt::format("-march=sm_{}", kUsualSm), "-Xclang",
                "-target-feature", "-Xclang", "+ptx70", "-Xclang", "-disable-llvm-passes", "-O3", "-ffp-contract=fast",
                "-fno-dwarf-directory-asm", "-w", "-S", "kernel.ll", "-o", "kernel.ptx"},
               "write PTX", folder_.path(""));
    } else {
      run(is_nvcc() ? "-ptx" : "-S", folder_.path("kernel.ptx"));
    }
    const std::string ptx = folder_.restore_paths(read_text_file(folder_.path("kernel.ptx")), true);
    compiled.ptx = is_nvcc() ? ptx : with_what_clang_lacks(ptx);
    return compiled;
  }

  // Gives the file, which lasts as long as this does.
  std::string to_link_time_code() {
    if (!is_nvcc())
      throw InputError("optimising several files together needs nvcc; run tools/install-cuda, or give --link separate");
    run("-ltoir", folder_.path("kernel.ltoir"));
    return folder_.path("kernel.ltoir");
  }

  // Such as sm_90, or sm_90a if the user's flags ask for that.
  std::string nvcc_target() const {
    const std::string plain = fmt::format("sm_{}", std::max(sm_.value_or(kUsualSm), kOldestSm));
    return std::ranges::count(options_.flags.targets, plain + "a") != 0 ? plain + "a" : plain;
  }

  const SourceFolder& folder() const { return folder_; }

 private:
  bool is_nvcc() const { return compiler_.filename().string().starts_with("nvcc"); }

  void run(const std::string& kind, const std::string& output) {
    Command command = is_nvcc() ? nvcc_command(kind) : clang_command(kind);
    if (options_.is_relocatable || options_.flags.is_linked_apart())
      command.emplace_back(is_nvcc() ? "-rdc=true" : "-fgpu-rdc");
    write_headers();
    folder_.run(std::move(command), output);
  }

  Command nvcc_command(const std::string& kind) const {
    Command command{compiler_.string(),         kind,       "-arch=" + nvcc_target(), "-lineinfo",
                    "--expt-relaxed-constexpr", "-include", folder_.path("prelude.h")};
    if (kind == "-ltoir") command.emplace_back("-dlto");
    return command;
  }

  Command clang_command(const std::string& kind) const {
    return {compiler_.string(),
            "-x",
            "cuda",
            "--cuda-device-only",
            fmt::format("--cuda-gpu-arch=sm_{}", kUsualSm),
            "-nocudainc",
            "-nocudalib",
            "--cuda-path=" + folder_.path("none"),
            "-Xclang",
            "-target-feature",
            "-Xclang",
            "+ptx70",
            "-S",
            kind,
            "-O3",
            "-gline-tables-only",
            "-fno-dwarf-directory-asm",  // ptxas takes one string after .file
            "-fno-color-diagnostics",
            fmt::format("-fmacro-prefix-map={}={}", folder_.path("kernel.cu"), file_.string()),
            "-include",
            folder_.path("prelude.h")};
  }

  void write_headers() const {
    for (const char* name : kHipHeaders) write_file(folder_.path("include/") + name, "#include <cuda_fp16.h>\n");
    for (const char* name : kCudaHeaders) {
      if (!is_nvcc()) write_file(folder_.path("include/") + name, "");
    }
    std::string prelude = is_hip_ ? "#define GPUSIM_HIP 1\n" : "";
    if (is_for_amd_) prelude += fmt::format("#define GPUSIM_AMD_LANES {}\n", options_.gpu.wave_size);
    prelude += kPrelude;
    // The source sees the chosen GPU even where the compiler was given another.
    if (is_for_amd_) {
      prelude += target_macros(options_.gpu.machine_code);
    } else if (sm_ && (!is_nvcc() || *sm_ < kOldestSm)) {
      prelude += fmt::format("#undef __CUDA_ARCH__\n#define __CUDA_ARCH__ {}0\n", *sm_);
    }
    prelude += folder_.macros();
    if (!options_.launch_bounds.empty()) {
      prelude += fmt::format(
          "#undef __launch_bounds__\n#define __launch_bounds__(...)\n#undef __global__\n"
          "#define __global__ __attribute__((global, launch_bounds({})))\n",
          options_.launch_bounds);
    }
    write_file(folder_.path("prelude.h"), prelude);
  }

  fs::path file_;
  const SourceOptions& options_;
  SourceFolder folder_;
  std::optional<int> sm_ = sm_number(options_.gpu.machine_code);
  bool is_hip_;
  bool is_for_amd_;
  fs::path compiler_;
};

}  // namespace

CompiledSource compile_source(const fs::path& file, const SourceOptions& options) {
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
  for (const Compilation& compilation : compilations) ptx = compilation.folder().restore_paths(std::move(ptx), true);
  return ptx;
}

}  // namespace gpusim::sim
