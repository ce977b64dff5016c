// Runs the command of each lesson as the course prints it, and checks the effect that the lesson claims.
#include <gmock/gmock.h>

#include <sstream>

#include "isa/support/files.hpp"
#include "tests/support/program.hpp"

namespace gpusim::cli {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;

std::vector<json> points_of_each_lesson(bool on_one_sm) {
  std::istringstream course(read_text_file(GPUSIM_SOURCE_DIR "/docs/guide/lessons.md"));
  constexpr std::string_view kProgram = "gpusim ";
  std::vector<json> lessons;
  for (std::string line; std::getline(course, line);) {
    if (!line.starts_with(kProgram)) continue;
    if (!on_one_sm) line.erase(line.find(" --sample-sms 1"));
    const json report = as_json(line.substr(kProgram.size()));
    lessons.push_back(report.contains("points") ? report["points"] : report["modes"]);
  }
  return lessons;
}

// tests/data/README.md says what a claim means. The playground's tests check the same ones.
void check_claim(const std::vector<json>& lessons, std::size_t number, const json& claim) {
  SCOPED_TRACE("lesson " + std::to_string(number) + ": " + claim.at("claim").get<std::string>());
  const json::json_pointer field("/" + claim.value("field", "timing/cycles"));
  const auto read = [&](std::size_t lesson, std::size_t point) { return lessons.at(lesson - 1).at(point).at(field); };
  json value = read(number, claim.at("point"));
  if (claim.contains("over"))
    value = value.get<double>() / read(claim.value("over_lesson", number), claim["over"]).get<double>();
  if (claim.contains("is")) {
    EXPECT_EQ(value, claim["is"]);
  } else {
    EXPECT_GE(value, claim.value("least", value));
    EXPECT_LE(value, claim.value("most", value));
  }
}

void check_claims(const std::vector<json>& lessons) {
  const json claims = json::parse(read_text_file(GPUSIM_SOURCE_DIR "/tests/data/lesson_claims.json"));
  ASSERT_EQ(lessons.size(), claims.size());
  for (std::size_t number = 1; number <= lessons.size(); ++number) {
    for (const json& claim : claims.at(std::to_string(number))) check_claim(lessons, number, claim);
  }
}

TEST(Lessons, ClaimsHold) { check_claims(points_of_each_lesson(true)); }

TEST(Lessons, ClaimsAreNoArtefactOfTheSample) { check_claims(points_of_each_lesson(false)); }

TEST(Lessons, OneSmGivesRoughlyTheTimeOfTheWholeGpu) {
  const std::string command = "run --arch h100 workloads/lessons/shared_limit.isa -D KIB=64";
  const json sample = as_json(command + " --sample-sms 1")["timing"], whole = as_json(command)["timing"];
  EXPECT_EQ(sample["mode"], "sampled");
  EXPECT_EQ(sample["timed_blocks"], whole["blocks"].get<int>() / 132);
  EXPECT_NEAR(sample["cycles"].get<double>() / whole["cycles"].get<double>(), 1, 0.1);
  EXPECT_THAT(refusal(command + " --sample-sms 1 --mode full"), HasSubstr("--mode sampled"));
}

TEST(Explanations, ShowTheListingThePeakAndTheSpills) {
  const std::string command =
      "run --arch mi100 workloads/gather.isa -D THREADS=1024 -D STEPS=4 --max-regs 32 --explain all";
  EXPECT_THAT(gpusim(command).out,
              AllOf(HasSubstr("# gather.isa:"), HasSubstr("weight = cvt.f32.u32 next"),
                    HasSubstr("vector registers are live at gather.isa:"), HasSubstr("wave-cycles lost"),
                    HasSubstr("AGPR"), HasSubstr("Uniformity analysis saves"), HasSubstr("lane-spills")));
  const json explanation = as_json(command)["explanation"];
  EXPECT_GT(explanation["peak"]["registers"], 112);
  EXPECT_GT(explanation["spills"][0]["executed"], 0);
  EXPECT_THAT(gpusim("compile --arch toy workloads/saxpy.isa --dump-ir banks").log,
              AllOf(HasSubstr("# after banks"), HasSubstr("@s = ")));
  EXPECT_THAT(refusal("compile --arch toy missing.isa -o ./missing.isa"), HasSubstr("would overwrite"));
  EXPECT_THAT(refusal("compile --arch toy workloads/saxpy.isa --disable remta"), HasSubstr("remat"));
  EXPECT_THAT(refusal("compile --arch toy workloads/saxpy.isa --explain spill"), HasSubstr("spills"));
}

}  // namespace
}  // namespace gpusim::cli
