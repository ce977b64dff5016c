// A launch that is executed in place: threads must not change its values, and what it found must be recoverable.
#include "sim/run/execute.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numeric>

#include "sim/config/load.hpp"
#include "sim/run/simulate.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/timed_run.hpp"

namespace gpusim::sim::testing {
namespace {

using ::testing::HasSubstr;

constexpr std::uint32_t kBlocks = 4096, kThreads = 33;  // so that blocks share lines, and not words

class InPlace {
 public:
  explicit InPlace(const std::string& body) {
    const Input input = from_isa(fmt::format(R"(launch k {{
        grid {0}
        block {1}
        data: u32[{0} * {1} + 1], init = iota
        other: u32[{0} * {1}]
        idle: u32[4]
      }}
      kernel k(data: ptr, other: ptr, idle: ptr) {{
        i = mad.u32 %block.x, {1}, %thread.x
        {2}
      }})",
                                             kBlocks, kThreads, body));
    build_ = build_kernel(arch_, input);
    const LaunchPlan plan = resolve_launch(input.program, input.launch);
    staged_ = stage_buffers(plan);
    staged_.launch.module = stage_module(plan, build_.compiled.program, staged_.context);
  }

  const ExecutedLaunch& run(unsigned threads) {
    return executed_.emplace(build_.compiled.program, staged_.context, staged_.launch, silent_options(arch_, {}),
                             HostThreads{threads}, nullptr);
  }
  const Context& context() const { return staged_.context; }

 private:
  Arch arch_ = load_arch("h100");
  Build build_;
  StagedBuffers staged_;
  std::optional<ExecutedLaunch> executed_;
};

std::vector<std::uint32_t> words_in(const Context& context, const std::string& name) {
  const Buffer& buffer = buffer_named(context, name);
  std::vector<std::uint32_t> words(buffer.info().count);
  std::memcpy(words.data(), context.bytes_to_read(buffer.address(), buffer.bytes()).data(), buffer.bytes());
  return words;
}

constexpr const char* kUpdatesItsOwn = R"(x = load.global.u32 [data + i*4]
    x = mad.u32 x, 3, 1
    store.global.u32 [data + i*4], x
    store.global.u32 [other + i*4], i)";

TEST(ExecutedLaunch, BlocksThatShareOnlyLinesKeepTheirThreads) {
  InPlace alone(kUpdatesItsOwn), shared(kUpdatesItsOwn);
  const ExecutedLaunch &one = alone.run(1), &four = shared.run(4);
  EXPECT_FALSE(four.needed_one_thread());
  EXPECT_EQ(words_in(shared.context(), "data")[1000], 3001);
  EXPECT_EQ(words_in(shared.context(), "data"), words_in(alone.context(), "data"));
  EXPECT_EQ(four.work().instructions, one.work().instructions);
  EXPECT_EQ(four.work().requests, one.work().requests);
  EXPECT_EQ(four.pages().size(), one.pages().size());
}

TEST(ExecutedLaunch, BlocksThatRaceGiveTheValuesOfOneThread) {
  for (const char* body :
       {"x = load.global.u32 [data + i*4]\n x = mad.u32 x, 3, 1\n store.global.u32 [data + i*4 + 4], x",
        "store.global.u32 [other], i", "x = atomic.global.add.u32 [data], 1\n store.global.u32 [other + i*4], x",
        // The first block does not show that `data` is written.
        R"(x = load.global.u32 [data + 8]
              store.global.u32 [other + i*4], x
              late = cmp.eq.u32 i, 70000
              @late store.global.u32 [data + 8], i)"}) {
    InPlace alone(body), shared(body);
    alone.run(1);
    shared.run(4);
    for (const char* name : {"data", "other"})
      EXPECT_TRUE(words_in(shared.context(), name) == words_in(alone.context(), name)) << name << " of " << body;
  }
}

TEST(ExecutedLaunch, TheFirstFaultIsTheOneThatIsReported) {
  InPlace launch("far = cmp.ge.u32 %block.x, 700\n @far store.global.u32 [idle + 16], i");
  EXPECT_THAT(message_of<KernelFault>([&] { launch.run(4); }), HasSubstr("of block (700, 0, 0)"));
}

TEST(ExecutedLaunch, GivesBackTheMemoryThatItFound) {
  for (const unsigned threads : {1, 4}) {
    InPlace launch(kUpdatesItsOwn);
    const ExecutedLaunch& executed = launch.run(threads);
    const Context before = executed.memory_before();
    std::vector<std::uint32_t> numbers(kBlocks * kThreads + 1);
    std::iota(numbers.begin(), numbers.end(), 0);
    EXPECT_TRUE(words_in(before, "data") == numbers);
    EXPECT_THAT(words_in(before, "other"), ::testing::Each(0));
    EXPECT_EQ(words_in(launch.context(), "other").back(), kBlocks * kThreads - 1);
    EXPECT_TRUE(executed.touches(buffer_named(before, "other")));
    EXPECT_FALSE(executed.touches(buffer_named(before, "idle")));
  }
}

}  // namespace
}  // namespace gpusim::sim::testing
