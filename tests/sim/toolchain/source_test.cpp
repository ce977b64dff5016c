// CUDA and HIP source, through whichever of nvcc and clang is installed, and Triton's PTX.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "isa/front/ptx/ptx.hpp"
#include "isa/support/files.hpp"
#include "sim/config/load.hpp"
#include "sim/run/build.hpp"
#include "sim/toolchain/compile_source.hpp"
#include "tests/support/kernel_run.hpp"

namespace gpusim::sim::testing {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

KernelRun run_in_frame(const isa::Program& program, const std::string& kernel, const RunOptions& options) {
  return KernelRun(with_launch(program, kernel, 4, 128, {"in:u32[4096],init=random,seed=1", "out:u32[512]"}), options);
}

class Source : public ::testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    if (!find_program(GetParam())) GTEST_SKIP() << GetParam() << " is not installed";
  }
  static isa::Program compiled(const std::filesystem::path& file, SourceOptions options = {}) {
    options.compiler = GetParam();
    return isa::parse_ptx(compile_source(file, options).ptx, "source.ptx");
  }

  Files files_;
};

INSTANTIATE_TEST_SUITE_P(Compilers, Source, ::testing::Values("nvcc", "clang++"));

// Two compilers with two libraries agree on these hashes.
TEST_P(Source, RunsEverydayKernels) {
  const isa::Program program = compiled(data_file("kernels/everyday.cu"));
  const std::map<std::string, std::uint32_t> hashes{{"integers", 0x9118ac59},
                                                    {"floats", 0xc516aee2},
                                                    {"cooperation", 0xf188f762},
                                                    {"calls", 0x2adb3d22},
                                                    {"control", 0xbdc45b1a}};
  for (const RunOptions& options : {RunOptions{"h100", 24}, RunOptions{"mi100", 64}}) {
    for (const auto& [kernel, hash] : hashes) {
      EXPECT_EQ(crc32(run_in_frame(program, kernel, options).bytes("out")), hash) << kernel << " on " << options.arch;
    }
  }
}

TEST_P(Source, TakesACapOnAKernel) {
  const isa::Program program = compiled(files_.write("k.cu", R"(
      __global__ void __maxnreg__(100) capped(int* out) { *out = 1; }
      __global__ void __launch_bounds__(1000) bounded(int* out) { *out = 1; })"));
  EXPECT_EQ(program.functions[0].directives.max_regs, 100);
  EXPECT_EQ(program.functions[0].directives.max_threads, std::nullopt);
  EXPECT_EQ(program.functions[1].directives.max_threads, 1000);
}

TEST_P(Source, TakesTheSizeOfACluster) {
  const isa::Program program = compiled(files_.write("k.cu", R"(
      constexpr int kWide = 2;
      __global__ void __cluster_dims__(kWide, 3) __launch_bounds__(64) first(int* out) { *out = 1; }
      __global__ void __cluster_dims__(4) second(int* out) { *out = 1; })"),
                                        {.gpu = GpuForCode(load_arch("h100"))});
  EXPECT_EQ(program.functions[0].directives.required_cluster, isa::Dim3({2, 3, 1}));
  EXPECT_EQ(program.functions[0].directives.max_threads, 64);
  EXPECT_EQ(program.functions[1].directives.required_cluster, isa::Dim3({4, 1, 1}));
}

TEST_P(Source, SeesHoppersOwnFeatures) {
  const std::filesystem::path file = files_.write("k.cu", R"(__global__ void k() {
      #ifdef __CUDA_ARCH_FEAT_SM90_ALL
        asm volatile("wgmma.fence.sync.aligned;");
      #endif
      })");
  SourceOptions options{.compiler = GetParam(), .gpu = GpuForCode(load_arch("h100"))};
  EXPECT_THAT(compile_source(file, options).ptx, HasSubstr(".target sm_90a\n"));
  options.flags.targets = {"sm_90"};
  EXPECT_THAT(compile_source(file, options).ptx, HasSubstr(".target sm_90\n"));
}

TEST(Toolkit, LibrariesAgreeWithPlainCode) {
  if (!find_program("nvcc")) GTEST_SKIP() << "nvcc is not installed";
  const isa::Program program =
      isa::parse_ptx(compile_source(data_file("kernels/libraries.cu"), {.compiler = "nvcc"}).ptx, "libraries.ptx");
  for (const isa::Function& function : program.functions) {
    if (!function.is_kernel) continue;
    for (const RunOptions& options : {RunOptions{"h100", 32}, RunOptions{"mi300x", 128}}) {
      if (function.name == "group_of_warps" && options.arch != "h100") continue;
      SCOPED_TRACE(function.name + " on " + options.arch);
      try {
        EXPECT_THAT(run_in_frame(program, function.name, options).values<std::uint32_t>("out"), Each(1));
      } catch (const std::exception& error) {
        ADD_FAILURE() << error.what();
      }
    }
  }
}

// The hashes are those of the same computations done on the host.
TEST(Triton, RunsScansRandomNumbersAndAttention) {
  const std::map<std::string, std::uint32_t> hashes{
      {"triton_scan_sort", 0xd1e1e832}, {"triton_dropout_norm", 0x38866278}, {"triton_attention", 0x248fdb85}};
  for (const auto& [kernel, hash] : hashes) {
    Input input = with_launch(isa::parse_ptx(read_text_file(data_file("kernels/" + kernel + ".ptx")), kernel), kernel,
                              4, 128, {"in:u32[4096],init=random,seed=1", "out:u32[512]", "0", "0"});
    input.launch.shared_bytes = 16384;
    for (const RunOptions& options : {RunOptions{"h100", 255}, RunOptions{"mi100", 24}}) {
      EXPECT_EQ(crc32(KernelRun(input, options).bytes("out")), hash) << kernel << " on " << options.arch;
    }
  }
}

struct MathCase {
  std::string call;
  double (*on_host)(double);
  double least, most;
};

#define MATH(call, least, most)                                      \
  MathCase {                                                         \
#call, [](double x) -> double { return std::call; }, least, most \
  }

TEST_P(Source, MathLibraryAgreesWithTheHosts) {
  const std::vector<MathCase> cases{
      MATH(sin(x), -100, 100),      MATH(sin(x), 1e5, 1e12),  MATH(cos(x), -100, 100),
      MATH(tan(x), -9, 9),          MATH(exp(x), -80, 80),    MATH(exp2(x), -99, 99),
      MATH(expm1(x), -2, 2),        MATH(log(x), 0, 4),       MATH(log2(x), 0, 1e9),
      MATH(log10(x), 0, 9),         MATH(log1p(x), -1, 1),    MATH(asin(x), -1, 1),
      MATH(acos(x), -1, 1),         MATH(atan(x), -9, 9),     MATH(sinh(x), -9, 9),
      MATH(cosh(x), -9, 9),         MATH(tanh(x), -9, 9),     MATH(asinh(x), -9, 9),
      MATH(acosh(x), 1, 9),         MATH(atanh(x), -1, 1),    MATH(cbrt(x), -99, 99),
      MATH(erf(x), -4, 4),          MATH(erfc(x), -4, 8),     MATH(tgamma(x), -3, 9),
      MATH(lgamma(x), 3, 99),       MATH(pow(x, x), 0, 20),   MATH(round(x), -99, 99),
      MATH(atan2(x, x - 1), -2, 2), MATH(hypot(x, x), -9, 9), MATH(fmod(x * 1024, x - 8), 8, 16)};
  constexpr int kThreads = 128;
  std::string source = "#include <cmath>\ntemplate <class T> __device__ void all(double* out) {\n  T x;\n";
  for (const MathCase& each : cases) {
    source += fmt::format("  x = float({} + (threadIdx.x + 0.5) / {} * {}); *out++ = x; *out++ = std::{};\n",
                          each.least, kThreads, each.most - each.least, each.call);
  }
  source += fmt::format(
      "}}\n__global__ void math(double* wide, double* narrow) {{ all<double>(wide + {0} * threadIdx.x); "
      "all<float>(narrow + {0} * threadIdx.x); }}",
      2 * cases.size());
  const KernelRun run(with_launch(compiled(files_.write("math.cu", source)), "math", 1, kThreads,
                                  {"wide:f64[8192]", "narrow:f64[8192]"}));
  for (const auto& [name, tolerance] : {std::pair{"wide", 5e-14}, std::pair{"narrow", 1e-6}}) {
    const std::vector<double> pairs = run.values<double>(name);
    for (std::size_t i = 0; i < kThreads * cases.size(); ++i) {
      const MathCase& each = cases[i % cases.size()];
      const double wanted = each.on_host(pairs[2 * i]);
      EXPECT_NEAR(pairs[2 * i + 1], wanted, tolerance * std::abs(wanted))
          << name << ' ' << each.call << " at " << pairs[2 * i];
    }
  }
}

TEST_P(Source, RunsHipWithDefinesAndIncludesFromAwkwardPaths) {
  const auto header = files_.write("my $HOME; 头/scale.h", "constexpr int kScale = SCALE;");
  const auto file = files_.write("a `b` \"c\"/sum.hip", R"(#include <hip/hip_runtime.h>
#include "scale.h"
__global__ void sum(int* out) {
  int total = hipThreadIdx_x * kScale;
  for (int offset = warpSize / 2; offset > 0; offset /= 2) total += __shfl_down(total, offset);
  if (__lane_id() == 0) atomicAdd(out, total);
  if (threadIdx.x == 63) printf("%d %5.2f %s\n", 7, 0.5, "done");
}
int main() {
  int* out;
  hipMalloc(&out, 4);
  hipLaunchKernelGGL(sum, dim3(1), dim3(64), 0, 0, out);
  return hipDeviceSynchronize() != hipSuccess;
})");
  const KernelRun run(
      with_launch(compiled(file, {{{"SCALE", "(1 + 2)"}}, {header.parent_path()}}), "sum", 1, 64, {"out:i32[1]"}),
      {"mi100"});
  EXPECT_THAT(run.values<int>("out"), ElementsAre(3 * 63 * 64 / 2));
  EXPECT_EQ(run.printed(), "7  0.50 done\n");
}

TEST(HipSource, KeepsItsBudgetAttributes) {
  if (!find_program("clang++")) GTEST_SKIP() << "clang++ is not installed";
  Files files;
  const std::array paths{files.write(
      "capped.hip",
      "#ifdef __AMDGCN__\n__attribute__((amdgpu_num_vgpr(32)))\n#endif\n__global__ void k(int* out) { *out = 1; }")};
  const Arch arch = load_arch("mi100");
  const Input input = load_input(paths, {.gpu = GpuForCode(arch)});
  EXPECT_EQ(build_kernel(arch, input, {.compiler = Compiler::BuiltIn}).max_regs(), 32);
}

TEST_P(Source, NamesTheUsersLineInErrorsAndFaults) {
  const auto wrong = files_.write("wrong.cu", "__global__ void k() {\n  nonsense();\n}");
  EXPECT_THAT(message_of<InputError>([&] { compiled(wrong); }),
              AllOf(HasSubstr(wrong.string()), HasSubstr("nonsense")));
  const auto file = files_.write("check.cu",
                                 "#include <cassert>\n__global__ void k(int* out) {\n  assert(threadIdx.x != 40);\n  "
                                 "atomicAdd(out + threadIdx.x, 1);\n}");
  const isa::Program program = compiled(file);
  const auto fault = [&](std::uint32_t threads) {
    return message_of<KernelFault>([&] { KernelRun(with_launch(program, "k", 1, threads, {"out:i32[8]"})); });
  };
  EXPECT_THAT(fault(9), AllOf(HasSubstr("check.cu:4"), HasSubstr("thread 8"), HasSubstr("past the end of 'out'")));
  EXPECT_THAT(message_of<KernelFault>([&] { KernelRun(with_launch(program, "k", 1, 64, {"out:i32[64]"})); }),
              AllOf(HasSubstr("threadIdx.x != 40"), HasSubstr("check.cu:3"), HasSubstr("thread 40")));
}

TEST_P(Source, FetchesTextures) {
  const auto file = files_.write("fetch.cu", R"(
__global__ void fetch(cudaTextureObject_t line, cudaTextureObject_t image, cudaTextureObject_t volume, float* out) {
  out[0] = tex1Dfetch<int2>(line, 2).y;
  out[1] = tex1Dfetch<int2>(line, 4).x;
  out[2] = tex2D<float>(image, 1.375f, -0.625f) * 255;
  out[3] = tex3D<float>(volume, 1.0f, 1.0f, 0.75f);
  out[4] = tex3D<float>(volume, 9.0f, -9.0f, 9.0f);
})");
  const KernelRun run(with_launch(
      compiled(file), "fetch", 1, 1,
      {"i32[8],init=iota,texture.channels=2",
       "u8[16],init=iota,texture.height=4,texture.read=normalized,texture.address=wrap,texture.coordinates=normalized",
       "f32[8],init=iota,texture.height=2,texture.depth=2,texture.filter=linear", "out:f32[5]"}));
  EXPECT_THAT(run.values<float>("out"), ElementsAre(5, 0, ::testing::FloatEq(5), 2.5, 5));
}

}  // namespace
}  // namespace gpusim::sim::testing
