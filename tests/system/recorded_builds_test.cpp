// ptxas's builds where no toolkit is installed, or a faulty one: recordings, the choice of compiler, and the reports.
#include <gmock/gmock.h>

#include <filesystem>
#include <sstream>

#include "isa/support/files.hpp"
#include "sim/analyse/instruction_stalls.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/program.hpp"
#include "tests/support/sass.hpp"
#include "tests/support/variable.hpp"

namespace gpusim::cli {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string kScan = " workloads/cuda/selective_scan.yaml --grid 2 ";

class WithoutToolkit : public ::testing::Test {
 protected:
  std::string path(const std::string& name) const { return (files_.folder() / name).string(); }

  void add_tool(const std::string& name, const std::string& script) const {
    fs::create_directories(path("bin"));
    fs::permissions(files_.write("bin/" + name, "#!/bin/sh\n" + script + "\n"), fs::perms::owner_all);
  }

  sim::testing::Files files_;
  ScopedVariable compiler_{"GPUSIM_COMPILER", ""};
  ScopedVariable toolkit_{"GPUSIM_CUDA_HOME", files_.folder()};
  ScopedVariable cache_{"GPUSIM_CACHE", path("cache")};
};

TEST_F(WithoutToolkit, TheExampleRunsFromItsRecordings) {
  const json free = as_json("run -a h100" + kScan), capped = as_json("run -a h100 --max-regs 32" + kScan);
  EXPECT_EQ(free["compiler"]["name"], "ptxas");
  EXPECT_EQ(free["compiler"]["version"], "13.0.88");
  EXPECT_EQ(free["compiler"]["flags"], json::array({"-arch=sm_90"}));
  EXPECT_EQ(free["allocation"]["vgprs"], 56);
  EXPECT_EQ(capped["compiler"]["flags"],
            json::array({"-arch=sm_90", "--maxrregcount=32", "--override-directive-values"}));
  EXPECT_GT(capped["allocation"]["spill_store_bytes"], 0);
  EXPECT_EQ(as_json("run -a h100 --max-regs auto" + kScan), free);
}

TEST_F(WithoutToolkit, ARecordingOfOtherTextIsNotUsed) {
  fs::copy(GPUSIM_SOURCE_DIR "/workloads/cuda", path("cuda"), fs::copy_options::recursive);
  const std::string ptx = path("cuda/selective_scan.ptx");
  EXPECT_EQ(as_json("compile -a h100 " + ptx)["compiler"]["name"], "ptxas");
  write_file(ptx, read_text_file(ptx) + "// edited\n");
  EXPECT_EQ(as_json("compile -a h100 " + ptx)["compiler"]["name"], "built-in");
}

TEST_F(WithoutToolkit, AutoSaysWhyItUsesTheBuiltInAllocator) {
  const auto why = [](const std::string& line) { return as_json(line)["compiler"]["why"].get<std::string>(); };
  EXPECT_THAT(why("compile -a a100" + kScan), HasSubstr("ptxas is not in"));
  EXPECT_THAT(why("compile -a mi100" + kScan), HasSubstr("takes HIP"));
  EXPECT_THAT(why("compile -a h100 --strategy best" + kScan), HasSubstr("--strategy"));
  EXPECT_THAT(why("compile -a h100 workloads/saxpy.isa"), HasSubstr("not PTX or CUDA"));
  EXPECT_THAT(refusal("compile -a a100 --compiler real" + kScan), HasSubstr("ptxas is not in"));
  EXPECT_THAT(refusal("compile -a h100 --compiler real --unroll 2" + kScan), HasSubstr("--unroll"));
}

TEST_F(WithoutToolkit, AnOldOrFailingToolGivesItsMessageAndACure) {
  const auto after = [&](const std::string& ptxas) {
    add_tool("ptxas", ptxas);
    return refusal("compile -a h100 --compiler real" + kScan);
  };
  add_tool("nvdisasm", "exit 1");
  EXPECT_THAT(after("echo 'ptxas fatal : Unsupported .version 8.0; current version is 7.0'; exit 255"),
              AllOf(HasSubstr("Unsupported .version 8.0"), HasSubstr("newer toolkit")));
  EXPECT_THAT(after("kill -9 $$"), AllOf(HasSubstr("without a message"), HasSubstr("tools/install-cuda")));
  EXPECT_THAT(gpusim("compile -a h100" + kScan).log, HasSubstr("using the built-in allocator"));
}

TEST_F(WithoutToolkit, AnUnknownFormFallsBackAndSaysSo) {
  const fs::path code = files_.write("k.sass", sim::testing::sass_kernel({{"FROB R4, R0"}, {"EXIT"}}));
  const fs::path ptx = files_.write(
      "k.ptx", ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry k(.param .u64 out) { ret; }\n");
  add_tool("ptxas", "exit 0");
  add_tool("nvdisasm", "cat " + code.string());
  const Outcome outcome = gpusim("compile -a h100 " + ptx.string());
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.log, AllOf(HasSubstr("using the built-in allocator"), HasSubstr("FROB")));
  EXPECT_THAT(refusal("compile -a h100 --compiler real " + ptx.string()), HasSubstr("FROB"));
}

TEST_F(WithoutToolkit, ASweepHasTodaysBuildAndRowsAboveIt) {
  const json sweep = as_json("sweep -a h100 workloads/cuda/selective_scan.yaml");
  const json &today = sweep["points"][sweep["baseline"].get<int>()], &best = sweep["points"][sweep["best"].get<int>()];
  EXPECT_EQ(today["compiler"]["flags"], json::array({"-arch=sm_90"}));
  EXPECT_GT(best["allocation"]["vgprs"], today["allocation"]["vgprs"]);
  std::multiset<int> registers;
  for (const json& point : sweep["points"]) registers.insert(point["allocation"]["vgprs"].get<int>());
  EXPECT_EQ(registers.count(56), 1) << "a cap of 56 gives today's code";
}

TEST_F(WithoutToolkit, NoTableMixesCompilers) {
  for (const char* options : {"--max-regs 50,64", "--max-regs 32,64 --real-regs 56"}) {
    const json sweep = as_json("sweep -a h100" + kScan + options);
    for (const json& point : sweep["points"]) EXPECT_EQ(point["compiler"]["name"], "built-in") << options;
  }
  const json same = as_json("sweep -a h100 --max-regs 64,128 --real-regs 56" + kScan);
  EXPECT_EQ(same["points"].size(), 1);
}

TEST_F(WithoutToolkit, ReportsExplainTheMachineCode) {
  const std::string run = "run -a h100 --max-regs 40" + kScan;
  EXPECT_THAT(gpusim(run + "--explain listing,peak,spills").out,
              AllOf(HasSubstr("Compiler    ptxas 13.0.88"), HasSubstr("S2R R"), HasSubstr("live at selective_scan.cu:"),
                    HasSubstr("[R1+0x"), HasSubstr("wave-cycles lost")));
  ASSERT_EQ(gpusim(run + "--html " + path("r.html") + " --trace " + path("t.json")).status, 0);
  EXPECT_THAT(read_text_file(path("r.html")), AllOf(HasSubstr("ptxas 13.0.88"), HasSubstr("selective_scan.cu")));
  EXPECT_FALSE(json::parse(read_text_file(path("t.json")))["traceEvents"].empty());
  EXPECT_EQ(gpusim(run + "--require no-spills").status, 3);
  files_.write("a.json", as_json(run).dump());
  files_.write("b.json", as_json(run + "--compiler built-in").dump());
  EXPECT_THAT(gpusim("diff " + path("a.json") + " " + path("b.json")).out, HasSubstr("spill_store_bytes"));
}

TEST_F(WithoutToolkit, StallsAreWrittenForEachInstructionThatRan) {
  const std::string run = "run -a h100 --stalls " + path("stalls.csv") + kScan;
  const json timing = as_json(run)["timing"];
  std::istringstream lines(read_text_file(path("stalls.csv")));
  std::string line;
  std::getline(lines, line);
  EXPECT_THAT(line, ::testing::StartsWith("function,offset,instruction,waves,stall_selected,stall_not_selected,"));
  std::int64_t waves = 0;
  while (std::getline(lines, line)) {
    std::size_t cell = line.size();
    for (std::size_t column = 0; column <= sim::kStallNames.size(); ++column) cell = line.rfind(',', cell - 1);
    waves += std::stoll(line.substr(cell + 1));
  }
  EXPECT_EQ(waves, timing["wave_instructions"]);
  EXPECT_THAT(refusal(run + "--mode functional"), HasSubstr("--stalls"));
}

TEST_F(WithoutToolkit, CompareSetsTheTwoBuildsSideBySide) {
  EXPECT_THAT(gpusim("compare -a h100 --max-regs 40" + kScan).out,
              AllOf(HasSubstr("at a budget of 40"), HasSubstr("\nptxas "), HasSubstr("\nbuilt-in best ")));
  EXPECT_THAT(refusal("compare -a a100" + kScan), HasSubstr("ptxas"));
}

TEST_F(WithoutToolkit, ABuildThatWasSavedIsAnInput) {
  ASSERT_EQ(gpusim("compile -a h100 --max-regs 40 -o " + path("k.sass") + kScan).status, 0);
  EXPECT_EQ(as_json("compile -a h100 " + path("k.sass"))["allocation"],
            as_json("compile -a h100 --max-regs 40" + kScan)["allocation"]);
  EXPECT_THAT(refusal("compile -a h100 --max-regs 32 " + path("k.sass")), HasSubstr("one budget"));
  EXPECT_THAT(refusal("compile -a a100 " + path("k.sass")), HasSubstr("does not run on a100"));
}

TEST_F(WithoutToolkit, AStudyVariesTheCompiler) {
  files_.write("s.yaml", "workload: " GPUSIM_SOURCE_DIR
                         "/workloads/cuda/selective_scan.yaml\n"
                         "arch: h100\ngrid: 2\nmax_regs: [auto, 32]\ncompiler: [real, built-in]\n");
  const Outcome outcome = gpusim("study " + path("s.yaml") + " --format json -o " + path("out"));
  EXPECT_EQ(std::ranges::count(outcome.out, '\n'), 4) << outcome.log;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("\"ptxas\""), HasSubstr("--strategy=vendor"), Not(HasSubstr("not in"))));
}

}  // namespace
}  // namespace gpusim::cli
