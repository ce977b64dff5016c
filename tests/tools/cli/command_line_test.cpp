// The program as users and their scripts see it.
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "sim/toolchain/process.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/program.hpp"
#include "tools/gpusim/report/data_formats.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::cli {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST(Run, ReportsInTheVendorsWords) {
  EXPECT_THAT(gpusim("--arch h100 @corpus/small/keccak.yaml --max-regs 32").out,
              AllOf(StartsWith("keccak on h100: "), HasSubstr("warps per SM"), HasSubstr("local memory"),
                    HasSubstr("waiting for spills"), HasSubstr("measured against real hardware")));
  EXPECT_THAT(gpusim("run --arch mi100.yaml @corpus/small/sgemm_4x4.yaml").out,
              AllOf(StartsWith("What if: "), HasSubstr("waves per CU"), HasSubstr("LDS")));
  EXPECT_THAT(as_json("compile -a mi100 @corpus/small/sgemm_4x4.yaml")["notes"][0], StartsWith("What if: "));
}

TEST(Run, JsonHasThePublicFields) {
  const json report = as_json("run --arch mi100 @corpus/small/lbm.yaml --maxrregcount 64");
  for (const char* field : {"/schema",
                            "/arch",
                            "/kernel",
                            "/allocation/vgprs",
                            "/allocation/agprs",
                            "/allocation/sgprs",
                            "/allocation/scratch_bytes",
                            "/allocation/spill_store_bytes",
                            "/allocation/spill_load_bytes",
                            "/allocation/shared_spill_bytes",
                            "/occupancy/blocks_per_sm",
                            "/occupancy/waves_per_sm",
                            "/occupancy/waves_per_simd",
                            "/occupancy/compiler_waves_per_simd",
                            "/occupancy/limiters",
                            "/timing/mode",
                            "/timing/cycles",
                            "/timing/time_us",
                            "/timing/wave_instructions",
                            "/timing/gflops",
                            "/timing/dram_gb_per_s",
                            "/timing/stalls/memory"}) {
    EXPECT_TRUE(report.contains(json::json_pointer(field))) << field;
  }
  EXPECT_EQ(report["max_regs"], 64);
  double shares = 0;
  for (const json& share : report["timing"]["stalls"]) shares += share.get<double>();
  EXPECT_NEAR(shares, 1, 1e-4);
}

TEST(Run, EveryModeDumpsTheSameBufferAndCountsTheSameInstructions) {
  const sim::TemporaryFolder folder;
  const auto run = [&](const std::string& mode) {
    const std::filesystem::path file = folder.path() / (mode + ".npy");
    const json timing = as_json("run --arch h100 @corpus/timed/saxpy.yaml --grid 200 --arg out:f32[51200] --mode " +
                                mode + " --dump out=" + file.string())["timing"];
    EXPECT_EQ(timing["mode"], mode);
    std::ifstream bytes(file, std::ios::binary);
    return std::pair(timing["wave_instructions"].get<int>(), std::string(std::istreambuf_iterator<char>(bytes), {}));
  };
  const auto full = run("full");
  EXPECT_GT(full.second.size(), 4 * 51200);
  EXPECT_TRUE(run("functional") == full);
  EXPECT_TRUE(run("sampled") == full);
}

TEST(Run, TheAllocatedProgramTakesTheSameCycles) {
  const sim::TemporaryFolder folder;
  const std::string file = (folder.path() / "out.isa").string();
  const std::string source = "--arch h100 @corpus/small/spmv.yaml --max-regs 24";
  EXPECT_FALSE(as_json("compile " + source + " -o " + file).contains("timing"));
  EXPECT_EQ(as_json("run --arch h100 " + file)["timing"], as_json("run " + source)["timing"]);
}

TEST(Run, TheRealCompilersCountDecidesResidency) {
  const std::string launch = "run --arch h100 @corpus/small/sgemm_4x4.yaml ";
  EXPECT_EQ(as_json(launch + "--real-regs 129")["occupancy"]["blocks_per_sm"], 1);
  EXPECT_EQ(as_json(launch + "--compiler-report @compiler_reports/ptxas.log")["occupancy"]["blocks_per_sm"], 3);
  EXPECT_THAT(refusal("run --arch h100 @corpus/small/lbm.yaml --compiler-report @compiler_reports/ptxas.log"),
              HasSubstr("says nothing of lbm"));
}

TEST(Run, AFaultHasStatusOne) {
  const Outcome outcome = gpusim("run --arch h100 @inputs/one_past_the_end.yaml");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.log, HasSubstr("faults.cu:16"));
}

TEST(Sweep, GivesTheSameBytesOnAnyThreads) {
  const std::string line = "sweep --arch h100 @corpus/small/keccak.yaml --max-regs 24:40:8,255";
  EXPECT_EQ(gpusim(line + " --jobs 1").out, gpusim(line + " --jobs 3").out);
  const json swept = as_json(line);
  ASSERT_EQ(swept["points"].size(), 4);
  EXPECT_EQ(swept["points"][swept["best"].get<int>()]["max_regs"], 255);
  EXPECT_EQ(std::ranges::count(gpusim(line + " --format csv").out, '\n'), 5);
}

TEST(Occupancy, ExplainsTheLimit) {
  EXPECT_THAT(gpusim("occupancy --arch toy --block 256 --vgprs 65").out,
              AllOf(HasSubstr("3 per SIMD"), HasSubstr("up to 80 VGPRs"), HasSubstr("64 VGPRs would allow 16 waves")));
}

TEST(Occupancy, NotFittingIsAnAnswer) {
  const json found = as_json("occupancy --arch h100 --block 512 --vgprs 156")["occupancy"];
  EXPECT_EQ(found["blocks_per_sm"], 0);
  EXPECT_THAT(found["cannot_launch"].get<std::string>(), HasSubstr("128 registers or 384 threads"));
}

TEST(Occupancy, EachStepOfTheStaircaseEndsWhereAWaveIsLost) {
  const auto with = [](int registers) {
    return as_json("occupancy --arch h100 --block 512 --vgprs " + std::to_string(registers));
  };
  const json steps = with(40)["staircase"]["steps"];
  ASSERT_EQ(steps.size(), 5);
  for (std::size_t step = 0; step + 1 < steps.size(); ++step) {
    const int registers = steps[step]["registers"];
    EXPECT_EQ(with(registers)["occupancy"]["waves_per_sm"], steps[step]["waves"]);
    EXPECT_EQ(with(registers + 1)["occupancy"]["waves_per_sm"], steps[step + 1]["waves"]);
  }
  EXPECT_EQ(steps.back()["waves"], 0);
}

TEST(Occupancy, ReadsAReport) {
  EXPECT_EQ(gpusim("occupancy --arch h200 --block 256 @compiler_reports/ptxas.log").log, "");
  EXPECT_THAT(gpusim("occupancy --arch mi250x --block 256 @compiler_reports/ptxas.log").log,
              HasSubstr("compiled for sm_90, not for mi250x"));
  const json kernels = as_json("occupancy --arch h100 --block 256 @compiler_reports/ptxas.log")["kernels"];
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(kernels[1]["kernel"], "sgemm_4x4");
  EXPECT_EQ(kernels[1]["occupancy"]["blocks_per_sm"], 3);
  EXPECT_EQ(kernels[1]["staircase"]["waves"], 24);
  EXPECT_EQ(as_json("occupancy --arch h100 --block 256 @compiler_reports/ptxas.log --kernel SGEMM_4x4")["kernels"],
            json::array({kernels[1]}));
}

TEST(Tables, AlignWideCharacters) {
  report::Table table("lr");
  table.add({"矩阵", "1"});
  table.add({"saxpy", "22"});
  EXPECT_EQ(table.str(""), "矩阵    1\nsaxpy  22\n");
}

TEST(CommandLine, ListsArchitecturesAndOptions) {
  EXPECT_EQ(as_json("archs")["archs"].size(), 12);
  EXPECT_THAT(gpusim("archs --arch toy --set sms=7").out, HasSubstr("sms: 7"));
  for (const Command& command : all_commands()) {
    EXPECT_THAT(gpusim("--help").out, HasSubstr(command.summary));
    EXPECT_THAT(gpusim(std::string(command.name) + " --help").out, HasSubstr("--quiet"));
  }
}

TEST(CommandLine, MistakesSayWhatWouldBeAccepted) {
  const std::string run = "run --arch toy @corpus/small/saxpy.yaml ";
  EXPECT_THAT(refusal("swep"), HasSubstr("did you mean 'sweep'"));
  EXPECT_THAT(refusal(run + "--max-reg=3"), HasSubstr("did you mean '--max-regs'"));
  EXPECT_THAT(refusal(run + "--mode ful"), HasSubstr("did you mean 'full'"));
  EXPECT_THAT(refusal(run + "--max-regs lots"), HasSubstr("whole number from 1"));
  EXPECT_THAT(refusal(run + "--max-regs 32 --maxrregcount 64"), HasSubstr("twice"));
  EXPECT_THAT(refusal(run + "--dump out"), HasSubstr("BUFFER=FILE.npy"));
  EXPECT_THAT(refusal(run + "--dump ouy=x.npy"), HasSubstr("did you mean 'out'"));
  EXPECT_THAT(refusal(run + "--set l2.latncy=5"), HasSubstr("l2.latency"));
  EXPECT_THAT(refusal(run + "--shared-bytes 1MiB"), HasSubstr("LDS"));
  EXPECT_THAT(refusal("sweep --arch toy @corpus/small/saxpy.yaml --max-regs 64:32"), HasSubstr("FIRST:LAST:STEP"));
  EXPECT_THAT(refusal("run @corpus/small/saxpy.yaml"), HasSubstr("mi100"));
}

// The launches that tools/calibrate measured on an H100: one for each part of the machine.
TEST(Probes, ReplayNearTheirMeasuredCycles) {
  const std::string folder = GPUSIM_SOURCE_DIR "/tools/calibrate/";
  const std::set<std::string> chosen{
      "empty",           "ffma_latency",  "dfma_rate",      "shared_latency", "shared_wide_pairs",
      "constant_rate_4", "code_8_passes", "turn_load_32",   "l1_stride_32",   "chase_l2",
      "chase_dram",      "read_4m",       "l2_store_words", "copy_32_warps",  "atomic_one_line"};
  std::size_t replayed = 0;
  const json results = json::parse(std::ifstream(folder + "results/h100.json"));
  for (const json& probe : results["probes"]) {
    if (!chosen.contains(probe["name"])) continue;
    std::vector<std::string> words{"--arch=h100",
                                   "--format=json",
                                   folder + "probes.ptx",
                                   "--kernel=" + probe["kernel"].get<std::string>(),
                                   "--grid=" + probe["grid"].dump(),
                                   "--block=" + probe["block"].dump(),
                                   "--shared-bytes=" + probe["shared_bytes"].dump()};
    for (const json& argument : probe["args"]) words.push_back("--arg=" + argument.get<std::string>());
    const double cycles = json::parse(gpusim(words).out)["timing"]["cycles"];
    EXPECT_NEAR(cycles / probe["cycles"].get<double>(), 1, 0.12) << probe["name"];
    ++replayed;
  }
  EXPECT_EQ(replayed, chosen.size());
}

TEST(Reports, NamesStayTextInSpreadsheets) {
  const report::Record row =
      report::Record().add("kernel", "=f(1,\"a\")").add("in", report::Record().add("x", -0.1234567));
  EXPECT_EQ(report::to_csv({&row, 1}), "kernel,in.x\n\"'=f(1,\"\"a\"\")\",-0.123457\n");
}

TEST(Reports, OptionsNeedNoApostropheInSpreadsheets) {
  const report::Record row = report::Record().add("origin", "--max-regs").add("kernel", "--f(1)");
  EXPECT_EQ(report::to_csv({&row, 1}), "origin,kernel\n--max-regs,'--f(1)\n");
}

TEST(Reports, NumbersKeepThreeDigits) {
  EXPECT_EQ(report::duration(1234.5), "1.23 ms");
  EXPECT_EQ(report::bytes(1536), "1.50 KiB");
  EXPECT_EQ(report::grouped(1'002'003), "1,002,003");
  EXPECT_EQ(report::percent(0.004), "0.4%");
}

TEST(Init, CompilesCudaForTheGpuThatItSuggests) {
  if (!sim::testing::has_cuda_tools()) GTEST_SKIP() << "needs nvcc";
  EXPECT_THAT(gpusim("init @inputs/hopper_only.cu -o -").out, HasSubstr("kernel: hopper_only"));
}

}  // namespace
}  // namespace gpusim::cli
