// Spill policies that a user supplies.
#include <gmock/gmock.h>

#include <algorithm>

#include "tests/sim/api/support.hpp"

namespace gpusim {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

class ByRule final : public SpillPolicy {
 public:
  explicit ByRule(std::function<std::size_t(const SpillChoice&)> rule) : rule_(std::move(rule)) {}
  std::size_t choose(const SpillChoice& choice) const override { return rule_(choice); }

 private:
  std::function<std::size_t(const SpillChoice&)> rule_;
};

std::size_t most_read(const SpillChoice& choice) {
  return std::ranges::max_element(choice.candidates, {}, &SpillCandidate::weighted_reads) - choice.candidates.begin();
}

std::string listing(const Result& result) {
  std::string text;
  for (const Instruction& instruction : result.code) text += instruction.text + "\n";
  return text;
}

// On h100 the first strategy spills whole ranges, the second evicts, and the third spills intervals.
constexpr std::array kStrategies{Strategy::Vendor, Strategy::Best, Strategy::LinearScan};

TEST(SuppliedSpillPolicy, TheBuiltInChoiceGivesTheBuiltInCode) {
  int asked = 0;
  const ByRule same([&](const SpillChoice& choice) { return ++asked, choice.built_in; });
  for (const char* name : {"h100", "mi250x"}) {
    for (const Strategy strategy : kStrategies) {
      RunOptions options{.max_regs = 40, .strategy = strategy, .mode = Mode::Functional};
      const std::string expected = listing(gather().run(Gpu(name), options));
      options.spill_policy = &same;
      EXPECT_EQ(listing(gather().run(Gpu(name), options)), expected);
      EXPECT_GT(std::exchange(asked, 0), 0);
    }
  }
}

TEST(SuppliedSpillPolicy, ABadOneCostsTimeAndChangesNoOutput) {
  const Gpu gpu("h100");
  const Kernel kernel = gather();
  const ByRule worst(most_read);
  const std::string expected = dump_of(kernel, gpu, {.mode = Mode::Functional}, "out");
  for (const Strategy strategy : kStrategies) {
    const RunOptions options{.max_regs = 64, .strategy = strategy, .spill_policy = &worst};
    EXPECT_EQ(dump_of(kernel, gpu, options, "out"), expected);
    EXPECT_GT(kernel.run(gpu, options).numbers.at("timing.memory.spill.loads"),
              kernel.run(gpu, {.max_regs = 64, .strategy = strategy}).numbers.at("timing.memory.spill.loads"));
  }
}

TEST(SuppliedSpillPolicy, SeesHowEachValueIsUsed) {
  for (const Strategy strategy : {Strategy::Vendor, Strategy::Best}) {
    std::map<std::string, SpillCandidate> seen;  // as they are when the loop lacks a register
    const ByRule watching([&](const SpillChoice& choice) {
      EXPECT_EQ(choice.function, "gather");
      EXPECT_EQ(choice.file, "vgprs");
      EXPECT_LE(choice.limit, 40);
      if (choice.loop_depth == 1 || choice.is_for_whole_range) {
        for (const SpillCandidate& one : choice.candidates) seen.try_emplace(std::string(one.name), one);
      }
      EXPECT_TRUE(strategy == Strategy::Vendor || !choice.is_for_whole_range);
      return choice.built_in;
    });
    gather().run(Gpu("h100"),
                 {.max_regs = 40, .strategy = strategy, .mode = Mode::Functional, .spill_policy = &watching});
    ASSERT_THAT(seen, Contains(::testing::Key("hot[30]")));
    // It is set before the loop, updated in it, and read once after it.
    const SpillCandidate& hot = seen.at("hot[30]");
    EXPECT_EQ(hot.reads, 2);
    EXPECT_EQ(hot.writes, 2);
    EXPECT_EQ(hot.weighted_reads, 8 + 1);
    EXPECT_EQ(hot.weighted_writes, 1 + 8);
    EXPECT_EQ(hot.loop_depth, 1);
    EXPECT_EQ(hot.loop_exits, 0);
    EXPECT_EQ(hot.registers, 1);
    EXPECT_LT(hot.next_use, hot.range_left);
    EXPECT_GT(hot.degree, 40.0 * 44);
    EXPECT_FALSE(hot.can_rematerialize);
    EXPECT_GT(hot.reload_cycles, 20);
  }
}

TEST(SuppliedSpillPolicy, AsksForTheBuiltInCompiler) {
  const Kernel kernel = workload("cuda/selective_scan.yaml", {.grid = {1}});
  const ByRule worst(most_read);
  RunOptions options{.max_regs = 32, .compiler = Compiler::Auto};
  EXPECT_EQ(kernel.run(Gpu("h100"), options).compiler, "ptxas");
  options.spill_policy = &worst;
  EXPECT_EQ(kernel.run(Gpu("h100"), options).compiler, "built-in");
  options.compiler = Compiler::Real;
  EXPECT_THAT(message_of(Error::Kind::Input, [&] { kernel.run(Gpu("h100"), options); }),
              HasSubstr("a spill policy is for the built-in allocator"));
}

TEST(SuppliedSpillPolicy, SaysIfTheProgramIsAllocatedAlready) {
  const ByRule worst(most_read);
  const Kernel kernel = from_isa(
      "allocated \"toy\" [wave_size = 64, max_regs = 16]\n launch k {\n grid 1\n block 64\n}\n kernel k() {\n end\n}");
  EXPECT_THAT(kernel.run(Gpu("toy"), {.spill_policy = &worst}).notes, Contains(HasSubstr("spill policy is not asked")));
}

TEST(SuppliedSpillPolicy, BuildsEveryPointOfASweep) {
  const Gpu gpu("toy");
  const ByRule worst(most_read);
  const Sweep sweep = gather().sweep(gpu, {.threads = 2, .spill_policy = &worst});
  const Result& tightest = sweep.results.back();
  EXPECT_EQ(listing(tightest), listing(gather().run(gpu, {.max_regs = tightest.max_regs, .spill_policy = &worst})));
  EXPECT_NE(listing(tightest), listing(gather().run(gpu, {.max_regs = tightest.max_regs})));
}

TEST(SuppliedSpillPolicy, ItsMistakesAndExceptionsEndARunOrASweep) {
  const Gpu gpu("toy");
  const ByRule beyond([](const SpillChoice& choice) { return choice.candidates.size(); });
  for (const std::string& message :
       {message_of(Error::Kind::Input, [&] { gather().run(gpu, {.max_regs = 64, .spill_policy = &beyond}); }),
        message_of(Error::Kind::Input, [&] { gather().sweep(gpu, {.threads = 2, .spill_policy = &beyond}); })})
    EXPECT_THAT(message, HasSubstr("in gather, the supplied spill policy chose index"));
  struct Own {};
  const ByRule throwing([](const SpillChoice&) -> std::size_t { throw Own(); });
  EXPECT_THROW(gather().run(gpu, {.max_regs = 64, .spill_policy = &throwing}), Own);
  EXPECT_THROW(gather().sweep(gpu, {.threads = 2, .spill_policy = &throwing}), Own);
}

}  // namespace
}  // namespace gpusim
