// Studies: their rows, resuming, shards and mistakes.
#include <gmock/gmock.h>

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

constexpr const char* kStart = "workload: saxpy.isa\narch: toy\n";
constexpr const char* kTwelvePoints = "define: {N: 256:1024:256}\nset: {dram.latency: [400, 500, 0x258]}\n";

class Studies : public ::testing::Test {
 protected:
  Studies() {
    fs::create_directory(path(""));
    fs::copy(GPUSIM_SOURCE_DIR "/workloads/saxpy.isa", path("saxpy.isa"));
    describe(kTwelvePoints);
  }

  // The folder's name would trouble a shell.
  std::string path(const std::string& name) const { return (folder_.path() / "it's $(a) b" / name).string(); }
  void describe(const std::string& rest) const { write_file(path("s.yaml"), kStart + rest); }

  Outcome study(std::vector<std::string> words = {}, const std::string& output = "out") const {
    words.insert(words.begin(), {"study", path("s.yaml"), "-o", path(output)});
    return gpusim(words);
  }

  // Through a shell that first runs `prefix`.
  bool study_after(const std::string& prefix, const std::string& options) const {
    return sim::run_program(
        {"/bin/sh", "-c", prefix + R"(; "$0" study "$1/s.yaml" -o "$1/out" )" + options, GPUSIM_PROGRAM, path("")},
        path("log"));
  }

  std::string files(const std::string& output = "out") const {
    return read_text_file(path(output + "/results.csv")) + read_text_file(path(output + "/results.jsonl"));
  }

  std::vector<json> rows() const {
    std::istringstream lines(study({"--format", "json"}).out);
    std::vector<json> all;
    for (std::string line; std::getline(lines, line);) all.push_back(json::parse(line));
    return all;
  }

  std::string mistake(const std::string& rest) const {
    describe(rest);
    const Outcome outcome = study();
    EXPECT_EQ(outcome.status, 2) << rest;
    EXPECT_FALSE(fs::exists(path("out")));
    return outcome.log;
  }

  sim::TemporaryFolder folder_;
};

TEST_F(Studies, ARowIsARun) {
  const std::vector<json> all = rows();
  ASSERT_EQ(all.size(), 12);
  EXPECT_EQ(all[5]["define.N"], 512);
  EXPECT_EQ(all[5]["set.dram.latency"], 600);
  const json run = as_json("run -a toy workloads/saxpy.isa -D N=512 --set dram.latency=600");
  EXPECT_EQ(all[5]["timing.cycles"], run["timing"]["cycles"]);
  EXPECT_EQ(all[5]["version"], run["version"]);
}

TEST_F(Studies, CasesOverrideAndFailuresAreRows) {
  describe(
      "define: {N: 256}\ncases:\n  plain: {}\n  wide: {block: 2048}\n  past: {grid: 2, arg: {n: 512}}\n  steps: "
      "{max_regs: steps}\nchart: {x: case}");
  const std::vector<json> all = rows();
  ASSERT_GE(all.size(), 4);
  EXPECT_EQ(all[0]["status"], "ok");
  EXPECT_THAT(all[1]["error"].get<std::string>(), HasSubstr("1024 threads"));
  EXPECT_EQ(all[2]["status"], "fault");
  EXPECT_EQ(all[3]["max_regs"], 256);
  EXPECT_THAT(read_text_file(path("out/chart.svg")), HasSubstr(">plain<"));
}

TEST_F(Studies, ACaseMayHaveDotsInItsName) {
  EXPECT_THAT(mistake("cases: {v1.5: {max_reg: 32}}"), HasSubstr("did you mean 'max_regs'"));
  EXPECT_THAT(mistake("cases: {a: {defines: {block: 64}}}"), HasSubstr("did you mean 'define'"));
  EXPECT_THAT(mistake("cases: {a.blok: 64}"), HasSubstr("did you mean 'block'"));
  EXPECT_THAT(mistake("cases: {a.defines: {block: 64}}"), HasSubstr("did you mean 'define'"));
  EXPECT_THAT(mistake("cases: {v1.5.blok: 64}"), HasSubstr("did you mean 'block'"));
  EXPECT_THAT(mistake("cases: {v1.5: 64}"), HasSubstr("a case holds keys and values"));
  EXPECT_THAT(mistake("cases: {a: {chart: {x: block}}}"), HasSubstr("move it out of the case"));
  describe("cases:\n  v1.5: {define: {N: 256}}\n  v2.0: {}\n  v2.1.define.N: 512");
  const std::vector<json> all = rows();
  ASSERT_EQ(all.size(), 3);
  EXPECT_EQ(all[0]["case"], "v1.5");
  EXPECT_EQ(all[1]["case"], "v2.0");
  EXPECT_EQ(all[2]["case"], "v2.1");
}

TEST_F(Studies, ViewsAreCheckedBeforeAnythingRuns) {
  EXPECT_THAT(mistake(kTwelvePoints + std::string("chart: {y: time_u}")), HasSubstr("did you mean 'time_us'"));
  EXPECT_THAT(mistake(kTwelvePoints + std::string("max_regs: [32, 64]\nchart: {x: max_regs}")), HasSubstr("10 curves"));
}

TEST_F(Studies, AChartThatFailsLeavesTheResultsAndNoOldChart) {
  describe("define: {N: [256, 512]}\nchart: {y: time_us}");
  study();
  ASSERT_TRUE(fs::exists(path("out/chart.svg")));
  describe("define: {N: [256, 512]}\nchart: {y: kernel}");
  const Outcome outcome = study();
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.out, HasSubstr("Wrote 2 rows"));
  EXPECT_FALSE(fs::exists(path("out/chart.svg")));
}

TEST_F(Studies, ResumesFromAJournalCutAnywhere) {
  study({"--jobs", "1"});
  const std::string whole = files();
  const std::string journal = read_text_file(path("out/journal/local.log"));
  const std::size_t second_end = journal.find('\n', journal.find('\n', 1) + 1);
  for (const auto& [bytes, kept] :
       {std::pair(std::size_t{9}, 0), {second_end - 1, 1}, {second_end, 2}, {second_end + 60, 2}}) {
    write_file(path("out/journal/local.log"), journal.substr(0, bytes));
    EXPECT_THAT(study({"--jobs", "3"}).out, HasSubstr(std::to_string(12 - kept) + " points ran"));
    EXPECT_EQ(files(), whole);
    EXPECT_THAT(study().out, HasSubstr("0 points ran, 12 done"));
  }
}

TEST_F(Studies, ResumesWhenThereIsRoomAgain) {
  EXPECT_FALSE(study_after("ulimit -f 16", "--jobs 1"));
  EXPECT_THAT(read_text_file(path("log")), HasSubstr("finished points are kept"));
  EXPECT_FALSE(fs::exists(path("out/results.csv")));
  EXPECT_TRUE(study_after("true", ""));
  EXPECT_THAT(read_text_file(path("log")), ::testing::ContainsRegex("ran, [1-9] done before"));
  study({}, "fresh");
  EXPECT_EQ(files(), files("fresh"));
}

TEST_F(Studies, RunsOnlyWhatIsNewOrChanged) {
  write_file(path("base.yaml"), "extends: toy");
  write_file(path("gpu.yaml"), "extends: base.yaml");
  write_file(path("s.yaml"), "workload: saxpy.isa\narch: [toy, gpu.yaml]\ndefine: {N: 256}");
  study();
  write_file(path("s.yaml"), "workload: saxpy.isa\narch: [toy, gpu.yaml]\ndefine: {N: [256, 512]}");
  EXPECT_THAT(study().out, HasSubstr("2 points ran, 2 done"));
  write_file(path("base.yaml"), "extends: toy\nsms: 2");
  EXPECT_THAT(study().log, HasSubstr("changed for 2 points"));
  std::string source = read_text_file(path("saxpy.isa"));
  write_file(path("saxpy.isa"), source.replace(source.find("seed = 2"), 8, "seed = 3"));
  EXPECT_THAT(study({"--merge"}).log, HasSubstr("today's inputs"));
  EXPECT_THAT(study().log, HasSubstr("changed for 4 points"));
}

TEST_F(Studies, ShardsMergeToTheSameBytes) {
  study({}, "local");
  for (const char* shard : {"2/5", "0/5", "1/5", "4/5"}) study({"--shard", shard});
  EXPECT_THAT(study({"--merge"}).log, HasSubstr("3 of 12 points have no result"));
  study({"--shard", "3/5"});
  EXPECT_EQ(study({"--merge"}).status, 0);
  EXPECT_EQ(files(), files("local"));
}

TEST_F(Studies, SlurmGetsTheShardsThatAreLeft) {
  // A stand-in for sbatch that notes its options, and runs tasks 1, 3 and 4.
  write_file(path("sbatch"),
             "#!/bin/sh\necho \"$@\" >>\"$0.calls\"\nfor script; do :; done\nfor task in 1 3 4; do "
             "SLURM_ARRAY_TASK_ID=$task sh \"$script\"; done\necho '77;cluster'\n");
  fs::permissions(path("sbatch"), fs::perms::owner_all);
  ASSERT_TRUE(study_after("true", "--shard 2/4"));
  ASSERT_TRUE(study_after("PATH=\"$1:$PATH\"", "--slurm 4 --sbatch=--time=5")) << read_text_file(path("log"));
  EXPECT_THAT(read_text_file(path("sbatch.calls")),
              AllOf(HasSubstr("--time=5 --array=1,3-4 "), HasSubstr("afterany:77 ")));
  study({}, "local");
  EXPECT_EQ(files(), files("local"));
}

TEST_F(Studies, SlurmKeepsAThrottleAndHeedsTheLargestArray) {
  // Stand-ins for a cluster whose arrays end at index 2. This sbatch runs the tasks that it is given.
  write_file(path("scontrol"), "#!/bin/sh\necho 'MaxArraySize            = 3'\n");
  write_file(path("sbatch"), R"(#!/bin/sh
echo "$@" >>"$0.calls"
tasks=0
while [ "${1#-}" != "$1" ]; do
  case $1 in --array=*) range=${1#*=} range=${range%\%*} tasks=$(seq "${range%-*}" "${range#*-}") ;; esac
  shift
done
for task in $tasks; do SLURM_ARRAY_TASK_ID=$task sh "$@" >&2; done 2>/dev/null
wc -l <"$0.calls"
)");
  for (const char* name : {"scontrol", "sbatch"}) fs::permissions(path(name), fs::perms::owner_all);
  ASSERT_TRUE(study_after(R"(PATH="$1:$PATH")", "--slurm 5 --sbatch=--array=1-5%20")) << read_text_file(path("log"));
  const std::string calls = read_text_file(path("sbatch.calls"));
  EXPECT_THAT(std::string(line_of(calls, 1)), HasSubstr("--array=1-2%20 "));
  EXPECT_THAT(std::string(line_of(calls, 2)),
              AllOf(HasSubstr("--array=0-2%20 "), HasSubstr("afterany:1 "), ::testing::EndsWith(" 3")));
  EXPECT_THAT(std::string(line_of(calls, 3)), AllOf(HasSubstr("afterany:1:2 "), ::testing::Not(HasSubstr("--array"))));
  study({}, "local");
  EXPECT_EQ(files(), files("local"));
}

TEST_F(Studies, MistakesAreRefusedAtTheirPlace) {
  EXPECT_THAT(mistake("set: {l3.latency: [400, 500]}"),
              AllOf(HasSubstr("s.yaml:3"), HasSubstr("would change nothing")));
  EXPECT_THAT(mistake("max_reg: 32"), AllOf(HasSubstr("s.yaml:3:1"), HasSubstr("did you mean 'max_regs'")));
  EXPECT_THAT(mistake("max_regs: 32\nMax-Regs: 64"), HasSubstr("twice"));
  EXPECT_THAT(mistake("max_regs: [32, 24:40:8]"), HasSubstr("lists 32 twice"));
  EXPECT_THAT(mistake("strategy: [best, vender]"), AllOf(HasSubstr("s.yaml:3:18"), HasSubstr("did you mean 'vendor'")));
  EXPECT_THAT(mistake("set: {l2.latncy: 5}"), AllOf(HasSubstr("s.yaml:3"), HasSubstr("l2.latency")));
  EXPECT_THAT(mistake("set: {vgprs.granule: [8, 0]}"), HasSubstr("granule"));
  EXPECT_THAT(mistake("define: {M: 1}"), HasSubstr("no such constant"));
  EXPECT_THAT(mistake("cases: {a: {workload: b.isa}}"), HasSubstr("there is no file"));
  EXPECT_THAT(mistake("define: {N: 1:9999}\nset: {sms: 1:999}"), HasSubstr("may have 1000000"));
  EXPECT_THAT(mistake("version: 2"), HasSubstr("version 1"));
}

}  // namespace
}  // namespace gpusim::cli
