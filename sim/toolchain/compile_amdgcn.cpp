#include "sim/toolchain/compile_amdgcn.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string.hpp>

#include "isa/front/amdgcn/assembly.hpp"
#include "isa/support/digest.hpp"
#include "isa/support/files.hpp"
#include "isa/support/words.hpp"
#include "sim/toolchain/build_cache.hpp"
#include "sim/toolchain/cuda_toolkit.hpp"
#include "sim/toolchain/hip.hpp"
#include "sim/toolchain/rocm.hpp"
#include "sim/toolchain/source_folder.hpp"

namespace gpusim::sim {
namespace {

// Debian 12's HIP headers call functions that its newer clang and device libraries no longer have.
constexpr std::string_view kMissingFunctions = R"(
#if HIP_VERSION_MAJOR == 5 && HIP_VERSION_MINOR <= 2
#define GPUSIM_FENCE(scope_name)                                                          \
  (order == __memory_order_acquire   ? __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, scope_name) \
   : order == __memory_order_release ? __builtin_amdgcn_fence(__ATOMIC_RELEASE, scope_name) \
                                     : __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, scope_name))
extern "C" __device__ inline __attribute__((always_inline, nodebug)) void __atomic_work_item_fence(
    __cl_mem_fence_flags, __memory_order order, __memory_scope scope) {
  scope == __memory_scope_work_group ? GPUSIM_FENCE("workgroup")
  : scope == __memory_scope_device   ? GPUSIM_FENCE("agent")
                                     : GPUSIM_FENCE("");
}
extern "C" __device__ inline _Float16 __llvm_amdgcn_rcp_f16(_Float16 x) { return __builtin_amdgcn_rcph(x); }
#define atomicInc(...) gpusim_atomic_inc(__VA_ARGS__)
#define atomicDec(...) gpusim_atomic_dec(__VA_ARGS__)
__device__ inline unsigned atomicInc(unsigned* at, unsigned top) {
  return __builtin_amdgcn_atomic_inc32(at, top, __ATOMIC_RELAXED, "agent");
}
__device__ inline unsigned atomicDec(unsigned* at, unsigned top) {
  return __builtin_amdgcn_atomic_dec32(at, top, __ATOMIC_RELAXED, "agent");
}
typedef _Float16 gpusim_halves __attribute__((ext_vector_type(2)));
extern "C" __device__ inline gpusim_halves __llvm_amdgcn_rcp_2f16(gpusim_halves x) {
  return {__llvm_amdgcn_rcp_f16(x.x), __llvm_amdgcn_rcp_f16(x.y)};
}
#endif
)";

// With `mark` on either side of each name.
std::string budget_attributes(const AmdCap& cap, std::string_view mark) {
  return fmt::format("{0}amdgpu_waves_per_eu{0}({1})", mark, cap.waves) +
         (cap.num_vgpr ? fmt::format(", {0}amdgpu_num_vgpr{0}({1})", mark, *cap.num_vgpr) : "");
}

// Every kernel gets the cap. Its own attributes turn into one that means nothing for a kernel.
std::string macros_for(const AmdCap& cap) {
  std::string text = fmt::format(
      "#undef __launch_bounds__\n#define __launch_bounds__(...)\n#undef __global__\n"
      "#define __global__ __attribute__((global, __amdgpu_flat_work_group_size__(1, {}), {}))\n",
      cap.threads, budget_attributes(cap, "__"));
  for (const char* own : {"flat_work_group_size", "waves_per_eu", "num_vgpr"})
    text += fmt::format("#define amdgpu_{}(...) disable_tail_calls\n", own);
  // The cap's spelling cannot be taken away, so it gets the cap's figures whoever writes it.
  const auto fixed = [](std::string_view name, const std::string& figures) {
    return fmt::format("#define __amdgpu_{0}__(...) __amdgpu_{0}__({1})\n", name, figures);
  };
  return text + fixed("flat_work_group_size", fmt::format("1, {}", cap.threads)) +
         fixed("waves_per_eu", std::to_string(cap.waves)) + fixed("num_vgpr", std::to_string(cap.num_vgpr.value_or(0)));
}

// Of a line that defines a group of attributes.
void set_attribute(std::string& line, const std::string& name, const std::string& value) {
  const std::string key = fmt::format("\"{}\"=\"", name);
  if (const std::size_t start = line.find(key); start != std::string::npos)
    line.erase(start, line.find('"', start + key.size()) + 1 - start);
  if (const std::size_t end = line.rfind('}'); !value.empty() && end != std::string::npos)
    line.insert(end, key + value + "\" ");
}

std::string with_cap(const std::string& llvm_ir, const AmdCap& cap) {
  std::vector<std::string> lines = split(llvm_ir, '\n'), groups;
  for (std::string& line : lines) {
    if (const std::size_t mark = line.rfind(" #");
        line.starts_with("define ") && boost::contains(line, " amdgpu_kernel ") && mark != std::string::npos)
      groups.push_back("attributes" + line.substr(mark, line.find(' ', mark + 1) - mark) + " ");
    if (std::ranges::none_of(groups, [&](const std::string& start) { return line.starts_with(start); })) continue;
    set_attribute(line, "amdgpu-waves-per-eu", fmt::format(fmt::runtime(cap.num_vgpr ? "{0}" : "{0},{0}"), cap.waves));
    set_attribute(line, "amdgpu-num-vgpr", cap.num_vgpr ? std::to_string(*cap.num_vgpr) : "");
  }
  return boost::join(lines, "\n");
}

}  // namespace

std::string AmdCap::as_hip() const {
  return fmt::format("__launch_bounds__({}) __attribute__(({}))", threads, budget_attributes(*this, ""));
}

AmdgcnBuild compile_hip(const SourceToLink& source, const std::optional<AmdCap>& cap) {
  const HipCompiler compiler = require_hip_compiler();
  const GpuForCode& gpu = source.options.gpu;
  const SourceFolder folder(source.file, source.options);
  // The cap comes just after HIP's header, which defines the macros that it replaces.
  write_file(folder.path("include/hip/hip_runtime.h"),
             fmt::format("#pragma once\n#include_next <hip/hip_runtime.h>\n{}{}",
                         compiler.flags.empty() ? "" : kMissingFunctions, cap ? macros_for(*cap) : ""));
  write_file(folder.path("prelude.h"),
             folder.macros() + (includes_hip_runtime(folder.text()) ? "" : "#include <hip/hip_runtime.h>\n"));

  AmdgcnBuild build{.flags = {"--offload-arch=" + gpu.machine_code, "-O3"}};
  if (gpu.wave_size != isa::kWarpLanes && gpu.machine_code.starts_with("gfx11"))
    build.flags.emplace_back("-mwavefrontsize64");
  Command command{compiler.program.string(),
                  "-x",
                  "hip",
                  "--cuda-device-only",
                  "-fuse-cuid=none",
                  "-gline-tables-only",
                  "-fno-dwarf-directory-asm",
                  "-fdebug-compilation-dir=/",
                  "-fno-color-diagnostics",
                  "-w",
                  "-include",
                  folder.path("prelude.h")};
  command.insert(command.end(), build.flags.begin(), build.flags.end());
  command.insert(command.end(), compiler.flags.begin(), compiler.flags.end());
  std::ranges::copy(folder.macro_prefix_maps(), std::back_inserter(command));
  // Older headers expect the compiler to define it.
  if (!compiler.flags.empty()) command.push_back(fmt::format("-D__AMDGCN_WAVEFRONT_SIZE={}", gpu.wave_size));
  const auto output_of = [&](const std::string& stage) {
    Command whole = command;
    whole.push_back(stage);
    folder.run(whole, folder.path("output"));
    return folder.restore_paths(read_text_file(folder.path("output")), true);
  };
  build.flags.insert(build.flags.end(), source.options.flags.words.begin(), source.options.flags.words.end());
  build.assembly =
      cached({"hip source", identity_of(compiler.program),
              fmt::format("{} {}", fmt::join(compiler.flags, " "), fmt::join(build.flags, " ")), output_of("-E")},
             [&] { return output_of("-S"); });
  if (cap) build.flags.push_back(cap->as_hip());
  return build;
}

std::string digest_of_hip(const SourceToLink& source) {
  try {
    const std::string assembly = compile_hip(source, std::nullopt).assembly;
    std::string code;
    for (const isa::amdgcn::CodeLine& line : isa::amdgcn::parse_assembly(assembly, source.file.string()).code)
      code += line.text;
    return long_digest_of(code);
  } catch (const InputError&) {
    return "";
  }
}

AmdgcnBuild compile_llvm_ir(const std::string& text, const std::string& name, const std::string& processor,
                            const std::optional<AmdCap>& cap) {
  const std::filesystem::path clang = require_amd_clang();
  const std::string capped = cap ? with_cap(text, *cap) : text;
  AmdgcnBuild build{.flags = {"-mcpu=" + processor, "-O3"}};
  build.assembly = cached({"llvm-ir", identity_of(clang), processor, capped}, [&] {
    const TemporaryFolder folder;
    write_file(folder.path() / "kernel.ll", capped);
    run_tool({clang.string(), "--target=amdgcn-amd-amdhsa", build.flags[0], build.flags[1], "-nogpulib", "-Xclang",
              "-disable-llvm-passes", "-w", "-S", "kernel.ll", "-o", "kernel.s"},
             "compile " + name, folder.path());
    return read_text_file(folder.path() / "kernel.s");
  });
  if (cap)
    build.flags.push_back(cap->num_vgpr ? fmt::format("amdgpu-num-vgpr={}", *cap->num_vgpr)
                                        : fmt::format("waves_per_eu={}", cap->waves));
  return build;
}

}  // namespace gpusim::sim
