#include "sim/toolchain/compile_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <cstdlib>
#include <list>

#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "sim/toolchain/clang_ptx.hpp"
#include "sim/toolchain/compile_amdgcn.hpp"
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
// The prelude's error where a source has __grid_constant__ or __cluster_dims__, which take more than the usual run of
// clang.
constexpr std::string_view kAsksForAttributes = "gpusim enables this attribute on request";
// What clang 14 says of `__shared__ alignas(128) float buffer[]`, which nvcc and later versions take.
constexpr std::string_view kOldClangsComplaint = "an attribute list cannot appear here";

// HIP for an AMD GPU must mean the same whether or not nvcc is installed.
fs::path choose_compiler(const fs::path& file, std::string wanted, bool needs_clang, bool prefers_newest) {
  if (const char* variable = std::getenv("GPUSIM_CUDA_COMPILER"); wanted.empty() && variable != nullptr)
    wanted = variable;
  if (needs_clang && fs::path(wanted).filename().string().starts_with("nvcc")) wanted.clear();
  if (const std::vector<fs::path> found = find_cuda_tools("nvcc"); wanted.empty() && !found.empty() && !needs_clang)
    return found.front();
  Command names{"clang++", "clang"};
  // Older ones lack types that HIP has, such as _Float16.
  std::ranges::copy(versioned_clangs(),
                    std::inserter(names, needs_clang || prefers_newest ? names.begin() : names.end()));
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

class Compilation {
 public:
  Compilation(const fs::path& file, const SourceOptions& options, bool has_attributes = false)
      : file_(file),
        options_(options),
        folder_(file, options),
        is_hip_(is_hip(file, folder_.text())),
        is_for_amd_(is_hip_ && options.gpu.is_amd),
        has_attributes_(has_attributes),
        compiler_(choose_compiler(file, options.compiler, is_for_amd_, has_attributes)) {}

  CompiledSource to_ptx() {
    CompiledSource compiled;
    if (is_for_amd_) {
      if (options_.gpu.wave_size == isa::kWarpLanes &&
          std::ranges::count(options_.flags.words, "-mwavefrontsize64") != 0)
        throw InputError("-mwavefrontsize64 asks for waves of 64 lanes, and this GPU's model has 32");
      compiled.hip_bounds = read_annotations();
      run_tool({compiler_.string(), "--target=nvptx64-nvidia-cuda", fmt::format("-march=sm_{}", kUsualSm), "-Xclang",
                "-target-feature", "-Xclang", "+ptx70", "-Xclang", "-disable-llvm-passes", "-O3", "-ffp-contract=fast",
                "-fno-dwarf-directory-asm", "-w", "-S", "kernel.ll", "-o", "kernel.ptx"},
               "write PTX", folder_.path(""));
    } else {
      run(is_nvcc() ? "-ptx" : "-S", folder_.path("kernel.ptx"));
    }
    std::string ptx = folder_.restore_paths(read_text_file(folder_.path("kernel.ptx")), true);
    if (!is_nvcc())
      ptx = with_what_clang_lacks(std::move(ptx), has_attributes_ ? read_annotations() : HipBounds(), sm_);
    compiled.ptx = with_final_target(std::move(ptx));
    return compiled;
  }

  // Gives the file, which lasts as long as this does.
  std::string to_link_time_code() {
    if (!is_nvcc())
      throw InputError("optimising several files together needs nvcc; run tools/install-cuda, or give --link separate");
    run("-ltoir", folder_.path("kernel.ltoir"));
    return folder_.path("kernel.ltoir");
  }

  bool to_debug_info(DebugBuild build, const std::string& output) {
    const bool is_cubin = build == DebugBuild::Cubin;
    if (is_cubin && !is_nvcc()) return false;
    Command command = is_nvcc() ? nvcc_command(is_cubin ? "-cubin" : "-c") : clang_command("-c");
    const auto replace = [&](const std::string& word, const std::string& by) {
      std::ranges::replace(command, word, by);
    };
    if (is_nvcc()) {
      replace("-lineinfo", is_cubin ? "-G" : "-g");
      // With a virtual target, ptxas does not run.
      if (!is_cubin) replace("-arch=" + nvcc_target(), "-arch=compute" + nvcc_target().substr(2));
    } else {
      replace("--cuda-device-only", "--cuda-host-only");
      replace("-S", "-fstandalone-debug");
      replace("-O3", "-O0");
      replace("-gline-tables-only", "-g");
    }
    run(std::move(command), output);
    return true;
  }

  // Libraries such as CUTLASS hide their kernels from plain sm_90, so Hopper's source sees sm_90a unless flags say not.
  std::string nvcc_target() const {
    const std::string plain = fmt::format("sm_{}", std::max(sm_.value_or(kUsualSm), kOldestSm));
    return asks_for(plain + "a") || (sm_ == kHopperSm && !asks_for(plain)) ? plain + "a" : plain;
  }

  // Code keeps the target sm_90a only if it needs that, or the flags ask for it.
  std::string with_final_target(std::string ptx) const {
    if (sm_ != kHopperSm) return ptx;
    const std::string target = asks_for("sm_90a") ? "sm_90a" : least_hopper_target(ptx);
    return with_target(std::move(ptx), target);
  }

  const SourceFolder& folder() const { return folder_; }

 private:
  bool is_nvcc() const { return compiler_.filename().string().starts_with("nvcc"); }

  bool asks_for(const std::string& target) const { return std::ranges::count(options_.flags.targets, target) != 0; }

  // Clang's PTX has no place for some attributes, so they are read from LLVM's own form.
  HipBounds read_annotations() {
    run("-emit-llvm", folder_.path("kernel.ll"));
    return read_hip_bounds(read_text_file(folder_.path("kernel.ll")));
  }

  void run(const std::string& kind, const std::string& output) {
    run(is_nvcc() ? nvcc_command(kind) : clang_command(kind), output);
  }

  void run(Command command, const std::string& output) {
    // cvta.param, for __grid_constant__. An older clang does not know this version, and only warns.
    if (has_attributes_) command.insert(command.end(), {"-Xclang", "-target-feature", "-Xclang", "+ptx77"});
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
    prelude += has_attributes_ ? "#define GPUSIM_ATTRIBUTES 1\n"
                               : fmt::format("#define GPUSIM_ASK GCC error \"{}\"\n", kAsksForAttributes);
    prelude += kPrelude;
    // The source sees the chosen GPU even where the compiler was given another.
    if (is_for_amd_) {
      prelude += target_macros(options_.gpu.machine_code);
    } else if (sm_ && (!is_nvcc() || *sm_ < kOldestSm)) {
      prelude += fmt::format("#undef __CUDA_ARCH__\n#define __CUDA_ARCH__ {}0\n", *sm_);
      if (nvcc_target() == "sm_90a") prelude += "#define __CUDA_ARCH_FEAT_SM90_ALL 1\n";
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
  bool has_attributes_;
  fs::path compiler_;
};

// Takes a step of a compilation, again with clang's rarer attributes if the source asks for them.
template <class Step>
auto compile_with(const fs::path& file, const SourceOptions& options, const Step& step) {
  try {
    return step(Compilation(file, options));
  } catch (const InputError& error) {
    const std::string& log = error.diagnostic().text;
    if (!boost::contains(log, kAsksForAttributes) && !boost::contains(log, kOldClangsComplaint)) throw;
    return step(Compilation(file, options, true));
  }
}

void compile_code_object_with_debug_info(SourceToLink source, const fs::path& output) {
  source.options.flags.words.insert(source.options.flags.words.end(), {"-g", "-fstandalone-debug"});
  const std::string assembly = output.string() + ".s";
  write_file(assembly, compile_hip(source, std::nullopt).assembly);
  run_tool({require_amd_clang().string(), "--target=amdgcn-amd-amdhsa", "-mcpu=" + source.options.gpu.machine_code,
            "-nogpulib", assembly, "-o", output.string()},
           "link a code object");
}

}  // namespace

CompiledSource compile_source(const fs::path& file, const SourceOptions& options) {
  return compile_with(file, options, [](Compilation&& compilation) { return compilation.to_ptx(); });
}

bool compile_debug_info(const SourceToLink& source, DebugBuild build, const fs::path& output) {
  try {
    if (build != DebugBuild::CodeObject) {
      return compile_with(source.file, source.options,
                          [&](Compilation&& compilation) { return compilation.to_debug_info(build, output); });
    }
    if (source.options.gpu.is_amd) compile_code_object_with_debug_info(source, output);
    return source.options.gpu.is_amd;
  } catch (const InputError&) {
    return false;
  }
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
  return compilations.front().with_final_target(std::move(ptx));
}

}  // namespace gpusim::sim
