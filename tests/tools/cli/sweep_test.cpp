// Sweeps, their pictures, and comparing results.
#include <gmock/gmock.h>

#include "isa/support/files.hpp"
#include "sim/analyse/profile.hpp"
#include "sim/toolchain/process.hpp"
#include "tests/support/program.hpp"
#include "tools/gpusim/report/trace.hpp"

namespace gpusim::cli {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kGather = " workloads/gather.isa -D THREADS=4096 -D STEPS=8 ";

std::string swept(const std::string& options) { return gpusim("sweep" + (kGather + options)).out; }

TEST(Advice, SaysWhyAndWhatToPaste) {
  EXPECT_THAT(swept("-a h100 --max-regs 32,128"),
              AllOf(HasSubstr("Use a budget of 128 registers"), HasSubstr("inside a loop"),
                    HasSubstr("__launch_bounds__(128, 4)"), HasSubstr("-maxrregcount=128"), HasSubstr("maxnreg=128")));
  EXPECT_THAT(swept("-a h100 --max-regs 125"), HasSubstr("__maxnreg__(125)"));
  EXPECT_THAT(swept("-a mi100 --max-regs 128"), HasSubstr("amdgpu_waves_per_eu(2)"));
  EXPECT_THAT(swept("-a mi100 --max-regs 125"), HasSubstr("amdgpu_num_vgpr(125)"));
}

TEST(Advice, StartsFromTodaysBuild) {
  const std::string line = "sweep -a h100 workloads/saxpy.isa -D N=256";
  const json sweep = as_json(line);
  EXPECT_EQ(sweep["points"][sweep["baseline"].get<int>()]["budget_origin"], "the compiler's choice");
  EXPECT_THAT(sweep["advice"].get<std::string>(), HasSubstr("No change is needed"));
  EXPECT_TRUE(sweep["paste"].empty());
  EXPECT_THAT(gpusim(line).log, HasSubstr("cannot fill"));
}

TEST(Advice, CallsTodaysBuildByOneName) {
  for (const char* budgets : {"auto", "auto,32"})
    EXPECT_THAT(swept(std::string("-a h100 --max-regs ") + budgets),
                AllOf(HasSubstr("\ntoday's build  "), Not(HasSubstr(" auto "))));
}

TEST(Advice, CountsTheWavesThatRanNotThoseThatFit) {
  const std::string text = gpusim("sweep -a h100 workloads/lessons/latency.isa -D WARPS=2,4").out;
  EXPECT_THAT(text, AllOf(HasSubstr("2.0 of 64  the grid"), HasSubstr("per SM against 2.0) hide DRAM latency")));
}

TEST(Advice, AnUncertainGainNamesTwoBuildsToTime) {
  const std::string line = "sweep -a h100 workloads/gather.isa --mode sampled --max-regs ";
  const json sweep = as_json(line + "auto,56");
  const json& challenger = sweep["points"][sweep["challenger"].get<int>()];
  EXPECT_THAT(sweep["advice"].get<std::string>(), HasSubstr("Too close to call"));
  EXPECT_EQ(sweep["recommended"], sweep["baseline"]);
  EXPECT_EQ(challenger["role"], "challenger");
  EXPECT_LE(challenger["speedup_low"], 1);
  EXPECT_TRUE(sweep["paste"].empty());
  EXPECT_THAT(sweep["trial"].dump(), HasSubstr("-maxrregcount=56"));
  EXPECT_THAT(gpusim(line + "auto,56").out, AllOf(HasSubstr("# advised"), HasSubstr("# unsure")));
  EXPECT_THAT(gpusim(line + "128,56").out, AllOf(HasSubstr("Use a budget of 56"), HasSubstr("too close to call")));
}

TEST(Advice, NamesOnlyCapsThatHold) {
  EXPECT_THAT(gpusim("sweep -a h100 workloads/saxpy.isa -D N=256 --max-regs 128,300").out,
              AllOf(Not(HasSubstr("A cap of")), Not(HasSubstr("300 registers"))));
  EXPECT_THAT(swept("-a h100 --max-regs 128,200,252"), AllOf(HasSubstr("A cap of 128"), Not(HasSubstr("=252"))));
}

TEST(Advice, EqualTimesTie) {
  const json sweep = as_json("sweep -a toy workloads/saxpy.isa -D N=4096 --max-regs 64,128");
  EXPECT_EQ(sweep["best"], 1);
  EXPECT_EQ(sweep["ties"], json::array({0}));
}

TEST(Sweep, VariesConstantsAndScalarBudgets) {
  const json points = as_json("sweep -a mi100 workloads/saxpy.isa -D N=256:1024:x2,0 --max-sgprs 40,80")["points"];
  ASSERT_EQ(points.size(), 7);
  EXPECT_EQ(points[3]["define"]["N"], 512);
  EXPECT_EQ(points[3]["max_sgprs"], 80);
  EXPECT_EQ(points[3]["timing"]["blocks"], 2);
  EXPECT_EQ(points[6]["verdict"], "failed");
}

class Files : public ::testing::Test {
 protected:
  std::string path(const std::string& name) const { return (folder_.path() / name).string(); }

  std::string saved(const std::string& name, const std::string& line) const {
    write_file(path(name), as_json(line).dump());
    return path(name);
  }

  json page_data(const std::string& name) const {
    const std::string page = read_text_file(path(name));
    const std::size_t start = page.find('{', page.find("application/json"));
    return json::parse(page.substr(start, page.find("</script>", start) - start));
  }

  sim::TemporaryFolder folder_;
};

TEST_F(Files, LimitsSetTheExitStatus) {
  const std::string compile = "compile -a toy" + std::string(kGather);
  EXPECT_EQ(gpusim(compile + "--max-regs 64 --require waves>=4").status, 0);
  const Outcome broken = gpusim(compile + "--max-regs 64 --require waves>4,no-spills");
  EXPECT_EQ(broken.status, 3);
  EXPECT_THAT(broken.log, AllOf(HasSubstr("waves_per_simd is 4"), HasSubstr("no-spills is not met")));
  EXPECT_THAT(gpusim(compile + "--require vgpr<4").log, HasSubstr("did you mean 'vgprs'"));
  EXPECT_THAT(refusal(compile + "--require waves"), HasSubstr("in quotes"));
}

TEST_F(Files, DiffShowsWhatMoved) {
  const std::string roomy = saved("a.json", "sweep -a toy --max-regs 32,128" + std::string(kGather));
  const std::string tight = saved("b.json", "run -a toy --max-regs 32" + std::string(kGather));
  const Outcome worse = gpusim("diff " + roomy + " " + tight + " --require time_us<=+5%");
  EXPECT_EQ(worse.status, 3);
  EXPECT_THAT(worse.out,
              AllOf(HasSubstr("slower"), HasSubstr("allocation.spill_store_bytes"), Not(HasSubstr("speedup"))));
  EXPECT_EQ(gpusim("diff " + tight + " " + roomy + " --require time_us<=+5%").status, 0);
  EXPECT_THAT(gpusim("diff " + tight + " " + tight).out, HasSubstr("Nothing moved"));
  write_file(path("c.json"), "{\"schema\": 1,\n oops");
  EXPECT_THAT(refusal("diff " + tight + " " + path("c.json")), AllOf(HasSubstr("c.json:2:2"), HasSubstr("oops")));
}

TEST_F(Files, PicturesChangeNoResultAndAccountForEveryCycle) {
  const std::string run = "run -a toy --max-regs 64 --mode full" + std::string(kGather);
  const json result = as_json(run);
  EXPECT_EQ(result, as_json(run + "--timeline --html " + path("a.html") + " --trace " + path("a.json")));
  const json point = page_data("a.html")["points"][0];
  EXPECT_EQ(point["whole_run"]["rows"].size(), result["occupancy"]["waves_per_simd"]);
  double all = 0;
  double spills = 0;
  for (const json& row : point["listing"]) {
    for (const json& cycles : row["cycles"]) all += cycles.get<double>();
    spills += row["cycles"][static_cast<int>(sim::Phase::Spill)].get<double>();
  }
  EXPECT_NEAR(spills / all, result["timing"]["stalls"]["spill"].get<double>(), 1e-5);
  EXPECT_THAT(gpusim(run + "--timeline").out, AllOf(HasSubstr("wave 3"), Not(HasSubstr("wave 4"))));
}

TEST_F(Files, StoppedBudgetsSaySoAndChangeNoAdvice) {
  const std::string line = "sweep -a h100 workloads/gather.isa -D STEPS=16 -D THREADS=98304 ";
  const json whole = as_json(line + "--time-all");
  const json sweep = as_json(line + "-j 3 --html " + path("a.html") + " --svg " + path("a.svg"));
  for (const char* field : {"advice", "why", "paste", "best", "ties"}) EXPECT_EQ(sweep[field], whole[field]);
  for (std::size_t index = 0; index < whole["points"].size(); ++index) {
    const json &point = sweep["points"][index], &exact = whole["points"][index];
    EXPECT_EQ(exact["stopped"], false);
    EXPECT_EQ(page_data("a.html")["points"][index]["stopped"], point["stopped"]);
    if (point["stopped"] == false) {
      EXPECT_EQ(point, exact);
      continue;
    }
    EXPECT_LT(exact["speedup"], point["speedup_at_most"]);
    EXPECT_LT(point["speedup"], point["speedup_at_most"]);
    EXPECT_EQ(point["occupancy"], exact["occupancy"]);
    EXPECT_EQ(point["timing"].flatten().size(), exact["timing"].flatten().size());
  }
  EXPECT_EQ(sweep["points"].back()["stopped"], true);
  EXPECT_EQ(as_json(line + "-j 1"), sweep);
  EXPECT_THAT(read_text_file(path("a.svg")), AllOf(HasSubstr(">stopped<"), HasSubstr(">~0.")));
  EXPECT_THAT(gpusim(line).out, AllOf(HasSubstr("under 0.90x"), HasSubstr("# stopped"), HasSubstr("--time-all")));
  EXPECT_THAT(gpusim(line + "--max-regs auto,48,40,32").out, Not(HasSubstr("stopped")));
}

TEST_F(Files, SlicesOfOneTrackNeverOverlap) {
  as_json("sweep -a toy workloads/saxpy.isa -D N=32768 --trace " + path("a.json"));
  const json trace = json::parse(read_text_file(path("a.json")));
  std::map<int, double> ends;
  for (const json& event : trace["traceEvents"]) {
    if (event["ph"] != "X") continue;
    double& end = ends[event["tid"].get<int>()];
    ASSERT_GE(event["ts"].get<double>(), end - 1e-6);
    end = event["ts"].get<double>() + event["dur"].get<double>();
  }
  EXPECT_GT(ends.size(), 40);
}

TEST(Pictures, StayBoundedInALongRun) {
  report::Trace trace;
  sim::Profile profile;
  for (std::uint64_t span = 0; span < 200'000; ++span) {
    const sim::WaveSpan heard{{},
                              span % 2 == 0 ? sim::Activity::Issue : sim::Activity::Memory,
                              0,
                              sim::Instant{100 * span},
                              sim::Instant{100 * span + 100}};
    trace.on_wave(heard);
    profile.on_wave(heard);
  }
  EXPECT_TRUE(trace.is_cut());
  EXPECT_LE(profile.whole_run().bins(), 512);
  EXPECT_EQ(profile.whole_run().coarser(512).rows[0][0][0].count(), 10'000'000);
  EXPECT_EQ(profile.close_up().from, sim::Instant{1 << 23});
}

TEST_F(Files, NamesStayTextInPagesAndCharts) {
  write_file(path("gpu.yaml"), "extends: toy\nname: '</script><img src=x>&'\n");
  as_json("sweep --max-regs 64,128 -a " + path("gpu.yaml") + kGather + "--html " + path("a.html") + " --svg " +
          path("a.svg"));
  EXPECT_EQ(page_data("a.html")["title"], "gather on </script><img src=x>&");
  EXPECT_THAT(read_text_file(path("a.html")), Not(HasSubstr("<img")));
  EXPECT_THAT(read_text_file(path("a.svg")), HasSubstr("&#60;img src=x&#62;&#38;"));
}

}  // namespace
}  // namespace gpusim::cli
