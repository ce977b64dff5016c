// The names and types that `init` gives to arguments, and that what it writes runs.
#include <gmock/gmock.h>

#include "isa/support/symbol_names.hpp"
#include "sim/input/launch_template.hpp"
#include "sim/input/parameter_names.hpp"
#include "sim/toolchain/rocm.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/variable.hpp"

namespace gpusim::sim::testing::description {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const std::string kSource = R"(
struct Sizes { int rows; unsigned long columns; };
struct Point { double x, y; };
enum Mode { kFast = 3, kExact };
struct Problem : Sizes { Mode mode; float2 scale; const Point* points; short steps[3]; int* counts[2]; };
struct Flags { int low : 3; union { int whole; float real; } either; };
__constant__ int table[4];
namespace demo {
template <class T>
__global__ void solve(Problem problem, /* (, */ T* __restrict__ out, Flags flags, const float* const* rows) {
  out[threadIdx.x] = problem.points[problem.rows].y + problem.mode + *problem.counts[1] + rows[1][table[2]] + flags.low;
}
template __global__ void solve<double>(Problem, double*, Flags, const float* const*);
}
#define FILL(T) extern "C" __global__ void fill_##T(T* values, T value) { values[0] = value; }
FILL(short)
)";

class Init : public ::testing::Test {
 protected:
  // Runs it too.
  std::string template_for(const std::string& name, const std::string& text, const InputOptions& options = {}) const {
    std::string launch = launch_template(load_input(std::array{files_.write(name, text)}, options), {&name, 1});
    const KernelRun run(load_input(std::array{files_.write("launch.yaml", launch)}, options));
    return launch;
  }

  void expect_names_from_source(const std::string& name) const {
    const std::string solve = template_for(name, kSource, {.kernel = "solve"});
    for (const char* entry : {"problem.rows, type: i32, value: 256", "problem.columns, type: u64, value",
                              "problem.mode, type: i32, value: 3", "problem.scale.y, type: f32",
                              "problem.points, type: f64, count", "problem.steps, type: i16, value: [256, 256, 256]",
                              "problem.counts.1, type: i32, count", "out, type: f64, count", "flags.either, type: u8",
                              "rows, type: ptr, count", "rows.target, type: f32", "table, type: i32, count: 4"})
      EXPECT_THAT(solve, HasSubstr(entry));
    EXPECT_THAT(template_for(name, kSource, {.kernel = "fill_short"}), HasSubstr("values, type: i16, count"));
  }

  Files files_;
};

TEST_F(Init, NamesAndTypesComeFromSourceWithNvcc) {
  if (!has_cuda_tools()) GTEST_SKIP();
  expect_names_from_source("k.cu");
}

TEST_F(Init, NamesAndTypesComeFromSourceWithClangAlone) {
  const std::vector<std::string> clangs = versioned_clangs();
  const auto clang =
      std::ranges::find_if(clangs, [](const std::string& name) { return find_program(name).has_value(); });
  if (clang == clangs.end()) GTEST_SKIP();
  const ScopedVariable compiler("GPUSIM_CUDA_COMPILER", *clang);
  expect_names_from_source("k.hip");
}

TEST_F(Init, TypesComeFromTheSymbolWithoutSource) {
  const std::string launch = template_for(
      "k.ptx",
      ".version 8.0 .target sm_80 .address_size 64 .entry _Z1kPK6uchar4PPd4dim3P8interval(.param .u64 k_param_0, "
      ".param .u64 k_param_1, .param .align 4 .b8 k_param_2[12], .param .u64 k_param_3) { ret; }");
  for (const char* entry : {"schema: 2", "arg0, type: u8, count: 16777216, init: random", "arg1.target, type: f64",
                            "arg2.z, type: u32, value", "arg3, type: f32"})
    EXPECT_THAT(launch, HasSubstr(entry));
}

TEST_F(Init, AnIntegerThatOnlyChoosesAmongCasesTakesOne) {
  const std::string launch = template_for("k.ptx", R"(.version 8.0 .target sm_80 .address_size 64
    .entry k(.param .u32 mode, .param .u32 size) { .reg .b32 %m, %n; .reg .pred %p;
      ld.param.u32 %m, [mode]; setp.eq.s32 %p, %m, 4; setp.ne.s32 %p, %m, 2;
      ld.param.u32 %n, [size]; setp.eq.s32 %p, %n, 4; setp.ne.s32 %p, %n, 2; add.s32 %m, %n, 1; ret; })");
  EXPECT_THAT(launch,
              ::testing::AllOf(HasSubstr("mode, type: i32, value: 2}"), HasSubstr("size, type: i32, value: 256}")));
}

TEST_F(Init, NamesComeFromTheSourceThatLineInformationGives) {
  const std::string source = files_.write("k.cu", "\n__global__ void k(int count) {}").string();
  EXPECT_THAT(template_for("k.ptx",
                           ".version 8.0 .target sm_80 .address_size 64 .entry _Z1ki(.param .u32 k_param_0) {\n.loc 1 "
                           "2 0\nret; }\n.file 1 \"" +
                               source + "\"\n"),
              HasSubstr("name: count"));
}

TEST(ParameterNames, AreTheLastWordOfEachDeclaration) {
  EXPECT_THAT(
      parameter_names("void k(int a);\n__launch_bounds__(32) void k<P<1, 2>>(Map<int, 2> m, // x, y\n"
                      "  const float* __restrict__, unsigned int, ns::T, const T, float v[2][N], int n = f(1, 2)) {",
                      2, "k"),
      ElementsAre("m", "", "", "", "", "v", "n"));
  EXPECT_THAT(parameter_names("void k(int a,\n#if B\nint b,\n#endif\nint c)", 1, "k"), IsEmpty());
  EXPECT_THAT(parameter_names("\nvoid k(int a)", 1, "k"), IsEmpty());
}

TEST(Symbols, LoseTheIdentityOfTheirFile) {
  EXPECT_EQ(demangled("__nv_static_18__ba9e07e6_4_k_cu_c__Z2sti"), "st(int)");
  EXPECT_EQ(demangled("__nv_static_18__ba9e07e6_4_k_cu_c_count"), "count");
  EXPECT_EQ(demangled("_ZN27_INTERNAL_ba9e07e6_4_k_cu_c4demo5countE"), "demo::count");
  EXPECT_EQ(demangled("__nv_static_99_x"), "__nv_static_99_x");
}

}  // namespace
}  // namespace gpusim::sim::testing::description
