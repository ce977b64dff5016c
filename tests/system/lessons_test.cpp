// Runs the command of each lesson as the course prints it, and checks the effect that the lesson claims.
#include <gmock/gmock.h>

#include <sstream>

#include "isa/support/files.hpp"
#include "tests/support/program.hpp"

namespace gpusim::cli {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Lesson {
 public:
  explicit Lesson(int number) {
    const std::string course = read_text_file(GPUSIM_SOURCE_DIR "/docs/guide/lessons.md");
    const std::size_t start = course.find("\ngpusim ", course.find("\n## " + std::to_string(number) + ". ")) + 8;
    const json report = as_json(course.substr(start, course.find('\n', start) - start));
    points_ = report.contains("points") ? report["points"] : report["modes"];
  }

  double time(std::size_t point) const { return points_.at(point)["timing"]["cycles"]; }
  double slowdown(std::size_t point, std::size_t over) const { return time(point) / time(over); }
  int allocation(std::size_t point, const std::string& key) const { return points_.at(point)["allocation"][key]; }
  int waves(std::size_t point) const { return points_.at(point)["occupancy"]["waves_per_simd"]; }
  std::vector<std::string> limiters(std::size_t point) const { return points_.at(point)["occupancy"]["limiters"]; }

  // The point with these values of its constants.
  std::size_t at(const std::map<std::string, int>& constants) const {
    return std::ranges::find_if(points_,
                                [&](const json& point) {
                                  return std::ranges::all_of(constants, [&](const auto& constant) {
                                    return text_of(point["define"][constant.first]) == std::to_string(constant.second);
                                  });
                                }) -
           points_.begin();
  }

 private:
  static std::string text_of(const json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); }

  json points_;
};

TEST(Lessons, Cliff) {
  const Lesson lesson(1);
  EXPECT_THAT(
      (std::vector{lesson.allocation(2, "vgprs"), lesson.allocation(3, "vgprs"), lesson.waves(2), lesson.waves(3)}),
      ElementsAre(64, 65, 4, 3));
  EXPECT_GT(lesson.slowdown(3, 2), 1.2);
  EXPECT_NEAR(lesson.slowdown(2, 0), 1, 0.05);
  EXPECT_NEAR(lesson.slowdown(5, 3), 1, 0.05);
}

TEST(Lessons, LatencyIsHiddenByWavesOrByIlp) {
  const Lesson waves(2);
  EXPECT_GT(waves.slowdown(0, 1), 1.7);
  EXPECT_LT(waves.slowdown(4, 5), 1.25);
  const Lesson ilp(3);
  EXPECT_NEAR(ilp.time(4) / waves.time(5), 1, 0.15);
  EXPECT_GT(ilp.allocation(4, "vgprs"), ilp.allocation(0, "vgprs") + 24);
}

TEST(Lessons, BestInTheMiddle) {
  const Lesson lesson(4);
  for (const std::size_t other : {0, 1, 2, 4}) EXPECT_GT(lesson.slowdown(other, 3), 1.05) << other;
}

TEST(Lessons, SpillsAreFlatAndThenSteep) {
  const Lesson lesson(5);
  EXPECT_NEAR(lesson.slowdown(1, 0), 1, 0.15);
  EXPECT_GT(lesson.slowdown(2, 1), 2);
  EXPECT_GT(lesson.slowdown(3, 2), 1.5);
}

TEST(Lessons, EarlyLoadsTradeRegistersForTime) {
  const Lesson lesson(6);
  EXPECT_GT(lesson.slowdown(0, 5), 4);
  EXPECT_EQ(lesson.allocation(5, "vgprs") - lesson.allocation(0, "vgprs"), 31);
}

TEST(Lessons, ScalarsSaveWavesAndTheirSpillsCostOne) {
  const Lesson uniform(7);
  EXPECT_THAT((std::vector{uniform.waves(0), uniform.waves(1)}), ElementsAre(4, 10));
  EXPECT_GT(uniform.slowdown(0, 1), 1.5);
  const Lesson spill(8);
  EXPECT_THAT((std::vector{spill.allocation(0, "vgprs"), spill.allocation(1, "vgprs"), spill.waves(0), spill.waves(1)}),
              ElementsAre(64, 65, 4, 3));
  EXPECT_GT(spill.slowdown(1, 0), 1.1);
}

TEST(Lessons, SpillSpace) {
  const Lesson lesson(9);
  const std::size_t agprs = lesson.at({{"NEED", 52}, {"SHARED", 0}});
  EXPECT_EQ(lesson.allocation(agprs, "scratch_bytes"), 0);
  EXPECT_GT(lesson.allocation(agprs, "agprs"), 16);
  const std::size_t scratch = lesson.at({{"NEED", 76}, {"SHARED", 0}});
  const std::size_t shared = lesson.at({{"NEED", 76}, {"SHARED", 1}});
  EXPECT_GT(lesson.allocation(shared, "shared_spill_bytes"), 0);
  EXPECT_GT(lesson.slowdown(scratch, shared), 1.1);
  EXPECT_GT(lesson.slowdown(scratch, agprs), 1.3);
}

TEST(Lessons, SharedMemoryLimits) {
  const Lesson lesson(10);
  EXPECT_THAT(lesson.limiters(3), ElementsAre("shared"));
  EXPECT_GT(lesson.slowdown(4, 0), 3);
}

TEST(Lessons, Divergence) { EXPECT_GT(Lesson(11).slowdown(3, 0), 4); }

TEST(Lessons, Strides) {
  const Lesson lesson(12);
  const auto slowdown = [&](int shared, int stride) {
    return lesson.slowdown(lesson.at({{"SHARED", shared}, {"STRIDE", stride}}),
                           lesson.at({{"SHARED", shared}, {"STRIDE", 1}}));
  };
  EXPECT_GT(slowdown(0, 8), 3);
  EXPECT_GT(slowdown(0, 33), 3);
  EXPECT_GT(slowdown(1, 32), 16);
  EXPECT_NEAR(slowdown(1, 33), 1, 0.05);
}

TEST(Lessons, ConstantsAndTextures) {
  const Lesson lesson(13);
  const auto time = [&](int texture, int distinct) {
    return lesson.time(lesson.at({{"TEXTURE", texture}, {"DISTINCT", distinct}}));
  };
  EXPECT_LT(3 * time(0, 1), time(1, 1));
  EXPECT_GT(time(0, 32), 3 * time(1, 32));
  EXPECT_NEAR(time(1, 32) / time(1, 1), 1, 0.1);
}

TEST(Lessons, LocalArray) {
  const Lesson lesson(14);
  EXPECT_THAT((std::vector{lesson.allocation(0, "scratch_bytes"), lesson.allocation(1, "scratch_bytes"),
                           lesson.allocation(1, "spill_store_bytes")}),
              ElementsAre(0, 32, 0));
  EXPECT_GT(lesson.slowdown(1, 0), 3);
}

TEST(Lessons, Lto) {
  const Lesson lesson(15);
  EXPECT_GT(lesson.slowdown(0, 1), 2);
  EXPECT_EQ(lesson.allocation(1, "scratch_bytes"), 0);
}

TEST(Lessons, DmaWarps) { EXPECT_GT(Lesson(16).slowdown(0, 1), 1.2); }

TEST(Lessons, CopyEngine) {
  const Lesson lesson(17);
  EXPECT_GT(lesson.slowdown(1, 0), 1.1);
  EXPECT_GT(lesson.slowdown(0, 3), 1.4);
  EXPECT_LT(lesson.slowdown(3, 4), 1.25);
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
