// Users' own builds, through a real toolkit.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <future>

#include "isa/support/files.hpp"
#include "sim/input/npy.hpp"
#include "sim/toolchain/cuda_toolkit.hpp"
#include "sim/toolchain/source_flags.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/program.hpp"
#include "tests/support/variable.hpp"

namespace gpusim::cli {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

// Keeps 64 values live, so that it takes over 64 registers unless it is capped.
constexpr const char* kHungry = R"(
__global__ void BOUNDS hungry(float* out) {
  float kept[64];
#pragma unroll
  for (int k = 0; k < 64; ++k) kept[k] = out[k * 1024 + threadIdx.x];
#pragma unroll 1
  for (int round = 0; round < 8; ++round) {
    float sum = out[round];
#pragma unroll
    for (int k = 0; k < 64; ++k) sum = sum * sum + kept[k];
    out[threadIdx.x] = sum;
  }
})";

class RealBuilds : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!sim::testing::has_cuda_tools()) GTEST_SKIP();
  }

  std::string path(const std::string& name) const { return (files_.folder() / name).string(); }
  std::string write(const std::string& name, const std::string& text) const { return files_.write(name, text); }

  void nvcc(const std::string& line) const {
    std::vector<std::string> command = sim::split_command(line);
    command.insert(command.begin(), sim::require_cuda_tool("nvcc"));
    sim::run_tool(command, "compile", files_.folder());
  }

  // What one thread leaves in out[0].
  int output(const std::string& line) const {
    const Outcome outcome = gpusim("run --grid 1 --block 1 --arg out:i32[1] --dump out=" + path("o.npy ") + line);
    EXPECT_EQ(outcome.status, 0) << outcome.log;
    EXPECT_THAT(outcome.log, Not(HasSubstr("built-in")));
    int value = 0;
    std::memcpy(&value, sim::read_npy(path("o.npy")).bytes.data(), sizeof value);
    return value;
  }

  std::string sweep_of_hungry(const std::string& bounds, const std::string& options) const {
    return "sweep -a h100 --grid 4 --arg out:f32[65536] " + write("h.cu", "#define BOUNDS " + bounds + kHungry) +
           options;
  }

  sim::testing::Files files_;
  ScopedVariable compiler_{"GPUSIM_COMPILER", ""};
};

TEST_F(RealBuilds, SourceSeesTheChosenGpuOnBothPaths) {
  const std::string file =
      write("k.cu", "__global__ void k(int* out) {\n#ifdef __CUDA_ARCH__\n*out = __CUDA_ARCH__;\n#endif\n}");
  EXPECT_EQ(output("-a h100 " + file), 900);
  EXPECT_EQ(output("-a rtx4090 " + file), 890);
  EXPECT_EQ(output("-a h100 --compiler built-in " + file), 900);
  EXPECT_EQ(output("-a gtx1080 --compiler built-in " + file), 610);
}

TEST_F(RealBuilds, FlagsComeFromOptionsLaunchFilesAndDatabases) {
  fs::create_directory(path("inc"));
  write("inc/base.h", "#define BASE 100\n");
  const std::string file = write("k.cu", "#include \"base.h\"\n__global__ void k(int* out) { *out = BASE + MORE; }");
  EXPECT_EQ(output("-a h100 --flag=-DMORE=1 --flag=-I" + path("inc ") + file), 101);
  EXPECT_EQ(output("-a h100 " + write("k.yaml", "program: k.cu\nflags: [-DMORE=2, -Iinc]\n")), 102);
  const json entry{{"directory", path("")},
                   {"file", "k.cu"},
                   {"command",
                    "ccache nvcc -forward-unknown-to-host-compiler -DMORE=3 -Iinc -O3 -std=c++20 -Xptxas=-O2 "
                    "\"--generate-code=arch=compute_80,code=[compute_80,sm_80]\" -x cu -c k.cu -o k.o"}};
  write("compile_commands.json", json::array({entry}).dump());
  const std::string from_database = "-a h100 --compile-commands " + path(" ");
  EXPECT_EQ(output(from_database + file), 103);
  EXPECT_EQ(as_json("compile " + from_database + file)["compiler"]["flags"], json::array({"-arch=sm_90", "-O2"}));
  EXPECT_THAT(refusal("compile " + from_database + write("other.cu", "")), HasSubstr("no entry"));
}

TEST_F(RealBuilds, FilesAreLinkedApartOrOptimisedTogether) {
  const std::string files =
      write("a.cu", "__device__ int twice(int);\n__global__ void k(int* out) { *out = twice(*out + 21); }") + " " +
      write("b.cu", "__device__ int twice(int x) { return 2 * x; }");
  for (const std::string link : {"separate", "lto"}) {
    if (link == "lto" && std::getenv("GPUSIM_TEST_CUDA") == nullptr) GTEST_SKIP() << "some toolkits lack libnvvm";
    const std::string options = fmt::format("-a h100 --link {} {}", link, files);
    EXPECT_EQ(output(options), 42);
    EXPECT_EQ(gpusim("compile --explain listing " + options).out.find("CALL") != std::string::npos, link == "separate");
  }
}

TEST_F(RealBuilds, FlagsMeanWhatTheyMeanToNvcc) {
  const std::string file = write("k.cu", "#ifndef N\n#define N 1\n#endif\n__global__ void k(int* out) { *out = N; }");
  EXPECT_EQ(output("-a h100 --flag=-DM=2,N=5 " + file), 5);
  EXPECT_EQ(output("-a h100 --flag=-DN=5 --flag=-UN " + file), 1);
  EXPECT_EQ(output("-a h100 --flag=-DN=5 -D N=6 " + file), 6);
  EXPECT_EQ(output("-a h100 --flag=-DN=(3|4) " + file), 7);
  const auto flags = [&](const std::string& options) {
    return as_json("compile -a h100 " + options + " " + file)["compiler"]["flags"];
  };
  EXPECT_EQ(flags("--flag=-Xptxas --flag=-v --flag=-O0"), json::array({"-arch=sm_90"}));
  EXPECT_EQ(flags("--flag=-rdc=true"), json::array({"-arch=sm_90", "--compile-only"}));
}

TEST_F(RealBuilds, ABinarysOtherBudgetsKeepItsFlags) {
  write("k.cu", "__global__ void k(int* out) { *out = 7; }");
  nvcc("-c -arch=sm_90 -Xptxas -O0 -maxrregcount=40 k.cu");
  EXPECT_EQ(as_json("compile -a h100 --max-regs 64 " + path("k.o"))["compiler"]["flags"],
            json::array({"-arch=sm_90", "-O0", "--maxrregcount=64", "--override-directive-values"}));
}

TEST_F(RealBuilds, KernelsOfOneNameMustBeTheSame) {
  for (const std::string name : {"a", "b"}) {
    write(name + ".cu", fmt::format(R"(static __global__ void own(int* out) {{ *out = '{0}'; }}
        static __global__ void common(int* out) {{ *out = 3; }}
        void {0}() {{ own<<<1, 1>>>(0); common<<<1, 1>>>(0); }})",
                                    name));
  }
  nvcc("-arch=sm_80 -shared -Xcompiler -fPIC -cudart none a.cu b.cu -o libk.so");
  for (const std::string arch : {"a100", "h100"}) {
    EXPECT_EQ(output("-a " + arch + " --kernel common " + path("libk.so")), 3);
    EXPECT_THAT(refusal("compile -a " + arch + " --kernel own " + path("libk.so")), HasSubstr("2 different kernels"));
  }
}

TEST_F(RealBuilds, CodeWithoutItsAttributesIsRefused) {
  write("k.cu", "__global__ void k(int* out) { *out = 7; }");
  nvcc("-cubin -arch=sm_90 k.cu");
  const std::string code = sim::run_tool({sim::require_cuda_tool("nvdisasm"), "-c", "-hex", path("k.cubin")}, "read");
  EXPECT_THAT(refusal("compile -a h100 " + write("k.sass", code)), HasSubstr("without -c"));
}

TEST_F(RealBuilds, BinariesAreInputs) {
  write("k.cu", "__global__ void k(int* out) { *out = 7; }\nint main() {}");
  nvcc("-cubin -arch=sm_90 k.cu");
  nvcc("-fatbin -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 k.cu");
  nvcc("-arch=sm_80 -shared -Xcompiler -fPIC -cudart none k.cu -o libk.so");
  for (const char* name : {"k.cubin", "k.fatbin", "libk.so"}) EXPECT_EQ(output("-a h100 " + path(name)), 7) << name;
  EXPECT_EQ(output("-a rtx4090 " + path("k.fatbin")), 7);
  EXPECT_EQ(output("-a a100 --max-regs 32 " + path("libk.so")), 7) << "its PTX serves other budgets";
  EXPECT_THAT(refusal("compile -a v100 " + path("k.fatbin")), HasSubstr("has code for sm_80, sm_90"));
  EXPECT_THAT(refusal("compile -a h100 --compiler built-in " + path("k.cubin")), HasSubstr("only machine code"));
  EXPECT_THAT(refusal("compile -a h100 " GPUSIM_PROGRAM), HasSubstr("device code"));
}

TEST_F(RealBuilds, TheUpperHalfOfAConstantBankIsRead) {
  const std::string file = write("k.cu", R"(struct Tables { int low[9000], high[2]; };
      __constant__ Tables tables{{1}, {20, 300}};
      __global__ void k(int* out) { *out = tables.low[*out] + tables.high[*out] + tables.high[1]; })");
  EXPECT_EQ(output("-a h100 " + file), 321);
  EXPECT_EQ(output("-a a100 " + file), 321);
}

// ptxas fuses the several PTX instructions of each into one, in a form that no single one gives.
TEST_F(RealBuilds, FusedIntrinsicsKeepTheirValues) {
  const auto value_of = [&](const std::string& body) {
    return output("-a h100 " + write("k.cu", "#include <cuda_fp16.h>\n__global__ void k(int* out) {" + body + "}"));
  };
  EXPECT_EQ(value_of(R"(const auto pair = [&](int real) { return __floats2half2_rn(*out + real, *out + real + 1); };
      const __half2 sum = __hcmadd(pair(1), pair(3), pair(6));
      *out = 100 * __low2float(sum) + __high2float(sum);)"),
            117);
  EXPECT_EQ(value_of("*out = __vsub2(*out + 0x50001, 2 * *out + 0x10002);"), 0x4FFFF);
  EXPECT_EQ(value_of(R"(bool high, low;
      const unsigned most = __vibmax_s16x2(*out + 0x50001, 2 * *out + 0x10002, &high, &low);
      *out = most + 0x100 * high + 0x10 * low;)"),
            0x50102);
}

TEST_F(RealBuilds, ABudgetThatPtxasRefusesIsARowWithItsReason) {
  const std::string file = write("k.cu", R"(#include <mma.h>
      using namespace nvcuda::wmma;
      __global__ void k(half* in, float* out) {
        fragment<matrix_a, 32, 8, 16, half, col_major> a;
        fragment<matrix_b, 32, 8, 16, half, row_major> b;
        fragment<accumulator, 32, 8, 16, float> sum;
        load_matrix_sync(a, in, 32), load_matrix_sync(b, in, 8), load_matrix_sync(sum, out, 8, mem_row_major);
        mma_sync(sum, a, b, sum);
        store_matrix_sync(out, sum, 8, mem_row_major);
      })");
  const json points = as_json(
      "sweep -a h100 --grid 1 --block 32 --arg in:f16[512] --arg out:f32[256] --max-regs auto,24 " + file)["points"];
  EXPECT_EQ(points[0]["compiler"]["name"], "ptxas");
  EXPECT_THAT(points[1].value("error", ""), HasSubstr("a budget of at least"));
  const Outcome alone = gpusim("compile -a h100 --max-regs 24 " + file);
  EXPECT_EQ(alone.status, 0);
  EXPECT_THAT(alone.log, AllOf(HasSubstr("built-in"), HasSubstr("within 24 registers")));
}

constexpr const char* kRoles = R"(
__global__ void BOUNDS roles(int* out) {
  if (threadIdx.x >= 128) asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
  *out = 7;
})";

TEST_F(RealBuilds, SourceGetsSm90aOnlyWhereItNeedsIt) {
  const std::string plain = write("plain.cu", "__global__ void __cluster_dims__(2) k(int* out) { *out = 7; }");
  EXPECT_THAT(gpusim("compile -a h100 " + plain).out, HasSubstr("-arch=sm_90\n"));
  const std::string roles = write("roles.cu", std::string("#define BOUNDS __maxnreg__(32)") + kRoles);
  EXPECT_THAT(gpusim("compile -a h100 " + roles).out, HasSubstr("-arch=sm_90a\n"));
  EXPECT_THAT(refusal("compile -a a100 --compiler real " + roles), HasSubstr("setmaxnreg"));
  nvcc("-fatbin -gencode arch=compute_90a,code=[sm_90a,compute_90a] roles.cu");
  EXPECT_THAT(gpusim("compile -a h100 --max-regs 40 " + path("roles.fatbin")).out, HasSubstr("-arch=sm_90a"));
  EXPECT_THAT(refusal("compile -a a100 " + path("roles.fatbin")), HasSubstr("sm_90a"));
}

TEST_F(RealBuilds, WhatPtxasIgnoresIsANote) {
  const std::string file = write("roles.cu", std::string("#define BOUNDS") + kRoles);
  EXPECT_THAT(gpusim("compile -a h100 " + file).log, HasSubstr("note: ptxas: 'setmaxnreg' ignored"));
}

TEST_F(RealBuilds, AParameterIsWherePtxasAlignsIt) {
  const std::string file = write("k.cu", R"(struct alignas(64) Wide { int value[16]; };
      __global__ void k(int* out, Wide wide, int last) { *out = wide.value[15] * 10 + last; })");
  std::string fields;
  for (int index = 0; index < 16; ++index) fields += fmt::format(" --arg wide.v{0}:i32={0}", index);
  EXPECT_EQ(output("-a h100 " + file + fields + " --arg last:i32=7"), 157);
}

TEST_F(RealBuilds, CudasBarrierWorksOnAmpereAndOnHopper) {
  const std::string file = write("k.cu", R"(#include <cuda/barrier>
      __device__ int table[4] = {1, 20, 300, 4000};
      __global__ void k(int* out) {
        __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
        __shared__ int staged;
        init(&barrier, 1);
        for (int& entry : table) {
          cuda::memcpy_async(&staged, &entry, cuda::aligned_size_t<4>(4), barrier);
          barrier.arrive_and_wait();
          *out += staged;
        }
      })");
  EXPECT_EQ(output("-a a100 " + file), 4321);
  EXPECT_EQ(output("-a h100 " + file), 4321);
}

TEST_F(RealBuilds, BlackwellIsRefusedByName) {
  const std::string file =
      write("k.cu", R"(__global__ void k() { asm volatile("tcgen05.fence::before_thread_sync;"); })");
  EXPECT_THAT(refusal("compile -a h100 " + file), HasSubstr("tcgen05"));
  EXPECT_THAT(refusal("compile -a h100 --compiler real " + file), HasSubstr("tcgen05"));
}

TEST_F(RealBuilds, ClustersNeedAGpuThatHasThem) {
  const std::string file = write("k.cu", "__global__ void __cluster_dims__(2) k(int* out) { *out = 7; }");
  EXPECT_EQ(as_json("compile -a h100 --compiler real " + file)["occupancy"]["clusters"]["blocks"], 2);
  EXPECT_THAT(refusal("compile -a h100 --set isa.clusters=false " + file), HasSubstr("clusters"));
}

TEST_F(RealBuilds, ACubinDoesNotMisreadNumPysDefault) {
  write("k.cu", R"(__global__ void typed(const float* in, int* out) { *out = *in; }
      extern "C" __global__ void plain(const double* in, int* out) { *out = *in; })");
  nvcc("-cubin -arch=sm_90 k.cu");
  const std::string array = write("in.npy", sim::format_npy(isa::Type::F64, std::vector<std::uint8_t>(8)));
  const auto run = [&](const std::string& kernel, const std::string& in) {
    return fmt::format("run -a h100 --grid 1 --block 1 --kernel {} --arg {} --arg out:i32[1] {}", kernel, in,
                       path("k.cubin"));
  };
  EXPECT_THAT(refusal(run("typed", "in=" + array)), HasSubstr("holds f64, but the kernel reads f32"));
  EXPECT_THAT(refusal(run("plain", "in=" + array)), HasSubstr("give it the type f64"));
  EXPECT_EQ(gpusim(run("plain", "in:f64=" + array)).status, 0);
}

TEST_F(RealBuilds, PrintfAndAssertWork) {
  const std::string file = write("k.cu", R"(#include <cassert>
      #include <cstdio>
      __global__ void k(int n) { printf("%d and %.1f\n", n, n / 2.0); assert(n < 9); })");
  const std::string run = "run -a h100 --compiler real --grid 1 --block 1 --mode functional " + file + " --arg n=";
  const Outcome quiet = gpusim(run + "3"), failed = gpusim(run + "9");
  EXPECT_THAT(quiet.out + quiet.log, HasSubstr("3 and 1.5\n"));
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.log, AllOf(HasSubstr("n < 9"), HasSubstr("k.cu:3")));
}

TEST_F(RealBuilds, ASweepSaysFirstThatTodaysBuildCannotLaunch) {
  const Outcome outcome = gpusim(sweep_of_hungry("", " --block 1024"));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_LT(outcome.out.find("Today's build does not run"), outcome.out.find("budget  registers"));
  EXPECT_THAT(outcome.out, HasSubstr("Use a budget of 64 registers"));
}

TEST_F(RealBuilds, OnlyLinesThatGiveTheCodeAreOffered) {
  const std::string options = " --block 128 --max-regs 32";
  EXPECT_THAT(as_json(sweep_of_hungry("", options))["paste"].dump(),
              AllOf(HasSubstr("__maxnreg__(32)"), HasSubstr("\"-maxrregcount=32")));
  EXPECT_THAT(
      as_json(sweep_of_hungry("__launch_bounds__(128, 2)", options))["paste"].dump(),
      AllOf(HasSubstr("__launch_bounds__(128, 16)"), Not(HasSubstr("maxnreg")), Not(HasSubstr("maxrregcount"))));
}

TEST_F(RealBuilds, RunsShareTheCacheAndMendIt) {
  const ScopedVariable cache("GPUSIM_CACHE", path("cache"));
  const auto compile = [&](const std::string& log) {
    const std::string ptx = GPUSIM_SOURCE_DIR "/workloads/cuda/selective_scan.ptx";
    EXPECT_TRUE(sim::run_program({GPUSIM_PROGRAM, "compile", "-a", "a100", "--compiler", "real", ptx}, path(log)));
    return read_text_file(path(log));
  };
  std::future<std::string> other = std::async(std::launch::async, compile, "other");
  const std::string first = compile("first");
  EXPECT_EQ(other.get(), first);
  const std::vector<fs::path> entries{fs::directory_iterator(path("cache")), fs::directory_iterator()};
  ASSERT_EQ(entries.size(), 1);
  const std::uintmax_t size = fs::file_size(entries[0]);
  fs::resize_file(entries[0], size / 2);
  EXPECT_EQ(compile("mended"), first);
  EXPECT_EQ(fs::file_size(entries[0]), size);
}

}  // namespace
}  // namespace gpusim::cli
