// Studies with a baseline: normalised rows, geometric means, their charts, and stored results.
#include <gmock/gmock.h>

#include <cmath>
#include <filesystem>

#include "isa/support/files.hpp"
#include "sim/toolchain/process.hpp"
#include "tests/support/program.hpp"

namespace gpusim::cli {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kSpeedup = "timing.time_us_speedup";
const std::string kTwoWorkloads = "workload: [saxpy.isa, collatz.isa]\narch: toy\ndefine: {N: 256}\n";
// Eight points: the workload changes slowest, and the latency fastest.
const std::string kGrid = kTwoWorkloads + "block: [64, 128]\nset: {dram.latency: [400, 0x320]}\n";

class Baselines : public ::testing::Test {
 protected:
  Baselines() {
    for (const std::string name : {"saxpy.isa", "collatz.isa"})
      fs::copy(GPUSIM_SOURCE_DIR "/workloads/" + name, path(name));
  }

  std::string path(const std::string& name) const { return (folder_.path() / name).string(); }
  std::string file(const std::string& name) const { return read_text_file(path("out/" + name)); }
  std::string all_files() const {
    return file("results.csv") + file("results.jsonl") + file("means.csv") + file("means.jsonl") + file("chart.svg");
  }

  Outcome study(const std::string& text, std::vector<std::string> words = {}) const {
    write_file(path("s.yaml"), text);
    words.insert(words.begin(), {"study", path("s.yaml"), "-o", path("out")});
    return gpusim(words);
  }

  std::vector<json> table(const std::string& name) const {
    std::istringstream lines(file(name + ".jsonl"));
    std::vector<json> rows;
    for (std::string line; std::getline(lines, line);) rows.push_back(json::parse(line));
    return rows;
  }

  std::vector<json> column(const std::string& name, const std::string& key) const {
    std::vector<json> values;
    for (const json& row : table(name)) values.push_back(row.at(key));
    return values;
  }

  std::string refusal(const std::string& text, const std::vector<std::string>& words = {}) const {
    const Outcome outcome = study(text, words);
    EXPECT_EQ(outcome.status, 2) << text;
    EXPECT_FALSE(fs::exists(path("out"))) << text;
    return outcome.log;
  }

  std::size_t count_in_chart(const std::string& text) const {
    const std::string chart = file("chart.svg");
    std::size_t count = 0;
    for (std::size_t at = chart.find(text); at != std::string::npos; at = chart.find(text, at + 1)) ++count;
    return count;
  }

  sim::TemporaryFolder folder_;
};

TEST_F(Baselines, EachRowHasItsOwnBaselineWithTheOtherAxesHeld) {
  ASSERT_EQ(study(kGrid + "baseline: {dram.latency: 800}\nspeedup: time_us\nratio: [cycles]").status, 0);
  EXPECT_EQ(column("results", "baseline_point"), (std::vector<json>{1, 1, 3, 3, 5, 5, 7, 7}));
  const std::vector<json> rows = table("results");
  for (const json& row : rows) {
    const json& base = rows[row["baseline_point"]];
    EXPECT_NEAR(row[kSpeedup], base["timing.time_us"].get<double>() / row["timing.time_us"].get<double>(), 1e-5);
    EXPECT_NEAR(row["timing.cycles_ratio"], row["timing.cycles"].get<double>() / base["timing.cycles"].get<double>(),
                1e-5);
  }
  EXPECT_GT(rows[0][kSpeedup], 1.1);
}

TEST_F(Baselines, MeansAreGeometricAndOverWorkloads) {
  const Outcome outcome = study(kGrid + "baseline: {block: 64, set: {dram.latency: 800}}");
  const std::vector<json> rows = table("results"), means = table("means");
  ASSERT_EQ(means.size(), 4);
  for (std::size_t i = 0; i < means.size(); ++i) {
    EXPECT_EQ(means[i]["block"], rows[i]["block"]);
    EXPECT_EQ(means[i]["set.dram.latency"], rows[i]["set.dram.latency"]);
    EXPECT_NEAR(means[i][kSpeedup], std::sqrt(rows[i][kSpeedup].get<double>() * rows[i + 4][kSpeedup].get<double>()),
                1e-4);
  }
  EXPECT_THAT(file("means.csv"), HasSubstr("\n1,64,800,2,1,\n"));
  EXPECT_THAT(outcome.out, HasSubstr("Geometric means over 2 workloads, against block=64, dram.latency=800"));
}

TEST_F(Baselines, ACaseIsABaselineWhateverTheOtherCasesSet) {
  study(kTwoWorkloads + "cases: {slow: {set: {dram.latency: [600, 800]}}, stock: {block: 64}}\nbaseline: stock");
  EXPECT_EQ(column("results", "baseline_point"), (std::vector<json>{4, 4, 5, 5, 4, 5}));
  EXPECT_EQ(column("means", "case"), (std::vector<json>{"slow", "slow", "stock"}));
}

TEST_F(Baselines, CasesWithWorkloadsOfTheirOwnAreAveraged) {
  study(
      "arch: toy\ncases:\n  a: {workload: saxpy.isa, define: {N: 256}}\n  b: {workload: collatz.isa, define: {N: "
      "128}}\n"
      "block: [64, 128]\nbaseline: {block: 128}");
  EXPECT_EQ(column("results", "baseline_point"), (std::vector<json>{1, 1, 3, 3}));
  EXPECT_EQ(column("means", "workloads"), (std::vector<json>{2, 2}));
}

TEST_F(Baselines, AWorkloadIsNeverComparedWithAnother) {
  study("arch: toy\ndefine: {N: 256}\ncases: {a: {workload: saxpy.isa}, b: {workload: collatz.isa}}\nbaseline: a");
  EXPECT_EQ(column("results", "baseline_error"), (std::vector<json>{nullptr, "its baseline is not in the study"}));
  EXPECT_EQ(column("means", kSpeedup), (std::vector<json>{nullptr, nullptr}));
  EXPECT_EQ(table("means")[0]["error"], "collatz.isa: the study has no such point");
}

TEST_F(Baselines, MeansMayGoOverOtherKeys) {
  study(kGrid + "baseline: {dram.latency: 400}", {"--mean-over", "workload,block"});
  EXPECT_EQ(column("means", "workloads"), (std::vector<json>{4, 4}));
}

TEST_F(Baselines, AFailureLeavesNoMeanRatherThanASkewedOne) {
  const std::string text =
      "arch: toy\ndefine: {N: 256}\ncases:\n  a: {workload: saxpy.isa, arg: {n: 512}}\n"
      "  b: {workload: collatz.isa, define: {N: 512}}\n"
      "block: 128\ngrid: [1, 4, 2]\nchart: {x: grid}\n";
  const Outcome outcome = study(text + "baseline: {grid: 1}");
  EXPECT_EQ(outcome.status, 0);
  const std::vector<json> means = table("means");
  EXPECT_EQ(means[0][kSpeedup], 1);
  EXPECT_EQ(means[1][kSpeedup], nullptr);
  EXPECT_EQ(means[1]["error"], "a: the point failed");
  EXPECT_THAT(outcome.log, HasSubstr("1 configuration went without a mean"));
  // One for the workload, one for the mean and one in the legend, each of two strokes.
  EXPECT_EQ(count_in_chart("class=\"gap\""), 6);

  study(text + "baseline: {grid: 4}");
  EXPECT_EQ(table("results")[0]["baseline_error"], "its baseline failed");
  EXPECT_EQ(column("means", kSpeedup), std::vector<json>(3));
}

TEST_F(Baselines, AZeroSpoilsOnlyItsOwnMetric) {
  fs::copy(GPUSIM_SOURCE_DIR "/workloads/gather.isa", path("a.isa"));
  fs::copy(path("a.isa"), path("b.isa"));
  const std::string text =
      "workload: [a.isa, b.isa]\narch: toy\ndefine: {THREADS: 256, STEPS: 1, TABLE: 64}\nmax_regs: [64, default]\n"
      "ratio: scratch_bytes\nspeedup: time_us\n";
  constexpr const char* kRatio = "allocation.scratch_bytes_ratio";
  study(text + "baseline: {max_regs: default}");
  EXPECT_EQ(table("results")[0]["baseline_error"], "the baseline's scratch_bytes is 0");
  EXPECT_EQ(column("means", kRatio), std::vector<json>(2));
  EXPECT_TRUE(table("means")[0][kSpeedup].is_number());

  study(text + "baseline: {max_regs: 64}");
  EXPECT_EQ(table("results")[1][kRatio], 0);
  EXPECT_EQ(column("means", kRatio), (std::vector<json>{1, nullptr}));
  EXPECT_THAT(table("means")[1]["error"].get<std::string>(), HasSubstr("a.isa: scratch_bytes_ratio is 0"));
}

TEST_F(Baselines, AStepIsABaselineOnceItHasRun) {
  const std::string text = kTwoWorkloads + "max_regs: [steps, 256]\n";
  ASSERT_EQ(study(text + "baseline: {max_regs: 256}").status, 0);
  const std::size_t rows = table("results").size();
  // The listed budget repeats a step, for both workloads.
  EXPECT_EQ(column("means", "error"), std::vector<json>(rows / 2 - 1));
  const Outcome outcome = study(text + "baseline: {max_regs: 77}");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.log, HasSubstr("no row has max_regs=77"));
  EXPECT_EQ(table("results").size(), rows);
  EXPECT_FALSE(fs::exists(path("out/means.csv")));
}

TEST_F(Baselines, MistakesAreRefusedBeforeAnythingRuns) {
  EXPECT_THAT(refusal(kGrid + "baseline: {block: 32}"), AllOf(HasSubstr("s.yaml:6:19"), HasSubstr("one of 64, 128")));
  EXPECT_THAT(refusal(kGrid + "baseline: {blok: 64}"), HasSubstr("did you mean 'block'"));
  EXPECT_THAT(refusal(kGrid + "baseline: {block: [64, 128]}"), HasSubstr("one value for each key"));
  EXPECT_THAT(refusal(kGrid + "baseline: {latency: 400, set.dram.latency: 800}"), HasSubstr("twice"));
  EXPECT_THAT(refusal(kGrid + "baselin: {block: 64}"), HasSubstr("did you mean 'baseline'"));
  EXPECT_THAT(refusal(kGrid + "ratio: vgprs"), HasSubstr("needs a baseline"));
  EXPECT_THAT(refusal(kGrid + "baseline: {block: 64}\nratio: vgpr"), HasSubstr("did you mean 'vgprs'"));
  EXPECT_THAT(refusal(kGrid + "baseline: {block: 64}\nmean_over: block"), HasSubstr("the baseline fixes 'block'"));
  EXPECT_THAT(refusal(kGrid + "cases: {a: {baseline: {block: 64}}}"), HasSubstr("move it out of the case"));
  EXPECT_THAT(refusal(kGrid + "cases: {a: {block: 32}, b: {}}\nbaseline: {case: a, block: 64}"), HasSubstr("together"));
  EXPECT_THAT(refusal(kGrid, {"--baseline", "block=32"}),
              AllOf(HasSubstr("--baseline"), HasSubstr("not in the study")));
  EXPECT_THAT(refusal(kGrid, {"--baseline", "block="}), HasSubstr("takes KEY=VALUE"));
  EXPECT_THAT(refusal(kGrid, {"--stored"}), HasSubstr("results.jsonl"));
}

TEST_F(Baselines, TheNameOfACaseMayStillEndInBaseline) {
  ASSERT_EQ(study(kTwoWorkloads + "cases: {v1.baseline: {}, v1.ratio: {block: 64}}\nbaseline: v1.baseline").status, 0);
  EXPECT_EQ(column("means", "case"), (std::vector<json>{"v1.baseline", "v1.ratio"}));
}

TEST_F(Baselines, ShardsThatRanWithoutOneAreNormalisedWithoutRunning) {
  const std::string text = kGrid + "chart: {x: workload}\n";
  study(text + "baseline: {block: 64, latency: 400}");
  const std::string local = all_files();
  fs::remove_all(path("out"));
  for (const char* shard : {"1/2", "2/2"}) study(text, {"--shard", shard});
  // The option replaces the file's baseline.
  EXPECT_EQ(study(text + "baseline: {block: 128}", {"--merge", "--baseline", "block=64,dram.latency=400"}).status, 0);
  EXPECT_EQ(all_files(), local);
  EXPECT_THAT(study(text).out, AllOf(HasSubstr("0 points ran"), Not(HasSubstr("means"))));
  EXPECT_FALSE(fs::exists(path("out/means.csv")));
}

TEST_F(Baselines, SlurmsMergeGetsTheOptions) {
  study(kGrid, {"--slurm", "2", "--dry-run", "--baseline", "block=64", "--ratio", "vgprs"});
  EXPECT_THAT(file("slurm/merge.sh"), HasSubstr("--merge '--baseline=block=64' '--ratio=vgprs'"));
}

TEST_F(Baselines, StoredResultsNeedNoJournalAndNoWorkloads) {
  const std::string text = kGrid + "strategy: default\nchart: {x: block}\n";
  study(text + "baseline: {block: 64}");
  const std::string wanted = all_files();
  study(text + "baseline: {block: 128}\nratio: vgprs");
  for (const char* name : {"out/journal", "saxpy.isa"}) fs::remove_all(path(name));
  EXPECT_EQ(study(text + "baseline: {block: 64}", {"--stored"}).status, 0);
  EXPECT_EQ(all_files(), wanted);

  const std::string other_axes = kTwoWorkloads + "block: [64, 256]\nset: {dram.latency: [400, 800]}\nstrategy: default";
  EXPECT_THAT(study(other_axes, {"--stored"}).log, HasSubstr("on line 3, its block is 128, not 256"));
  EXPECT_THAT(study(kGrid, {"--stored"}).log, HasSubstr("no key 'strategy'"));
  EXPECT_EQ(all_files(), wanted);
  write_file(path("out/results.jsonl"), std::string(line_of(file("results.jsonl"), 1)));
  EXPECT_THAT(study(text, {"--stored"}).log, HasSubstr("it has 1 of 8"));
}

TEST_F(Baselines, ChartsShowMeans) {
  study(kGrid + "baseline: {block: 64, latency: 400}\nchart: {x: workload}");
  // A bar for each of four configurations, of two workloads and their mean.
  EXPECT_EQ(count_in_chart("<rect class=\"curve\""), 12);
  EXPECT_THAT(file("chart.svg"), AllOf(HasSubstr(">saxpy<"), HasSubstr(">geomean<")));

  study(kGrid + "baseline: {latency: 400}\nchart: {x: latency}");
  EXPECT_EQ(count_in_chart("<polyline class=\"curve\""), 2);
  EXPECT_THAT(file("chart.svg"), HasSubstr("geomean of 2 workloads: speed-up in time_us over dram.latency=400"));

  study(kGrid + "baseline: {latency: 400}\nchart: {x: latency, y: time_us}");
  EXPECT_EQ(count_in_chart("<polyline class=\"curve\""), 4);
}

TEST_F(Baselines, NamesStayText) {
  study(kTwoWorkloads + "cases: {'=<b>{}': {}, other: {block: 64}}\nbaseline: other\nchart: {x: case}");
  EXPECT_THAT(file("means.csv"), HasSubstr(",'=<b>{},"));
  EXPECT_THAT(file("chart.svg"), AllOf(HasSubstr("=&#60;b&#62;{}"), Not(HasSubstr("<b>"))));
}

}  // namespace
}  // namespace gpusim::cli
