// A kernel that would never end is stopped with a message, however it is run.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/analyse/profile.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/timed_run.hpp"

namespace gpusim::sim::testing {
namespace {

using ::testing::AllOf;
using ::testing::AnyOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

// The body is on line 3.
Input kernel_of(const std::string& body, std::uint32_t blocks) {
  return from_isa(fmt::format(R"(function again(n: u32) -> u32 {{ m = call again, n; m = xor.b32 m, n; return m }}
      kernel k(data: ptr) {{ n = mov.u32 %thread.x
        {}
      }}
      launch k {{
        grid {}
        block 64
        data: u32[64]
      }})",
                              body, blocks));
}

std::string fault_of(const Input& input, const SimulateOptions& options) {
  return message_of<KernelFault>([&] { run_timed(input, {.arch = "h100", .simulate = options}); });
}

constexpr const char* kCounts = "loop { n = add.u32 n, 1; store.global.u32 [data + %block.x*4], n }";

struct Endless {
  std::string name;
  std::string body;
  ::testing::Matcher<std::string> message;
};

void PrintTo(const Endless& endless, std::ostream* out) { *out << endless.name; }

class EndlessKernel : public ::testing::TestWithParam<Endless> {};

TEST_P(EndlessKernel, IsStoppedInEveryMode) {
  Profile profile;
  const std::map<std::string, SimulateOptions> ways{{"functional", {.mode = RunMode::Functional}},
                                                    {"full", {.mode = RunMode::Full}},
                                                    {"sampled", {.mode = RunMode::Sampled}},
                                                    {"threaded", {.mode = RunMode::Full, .threads = 2}},
                                                    {"observed", {.mode = RunMode::Full, .observer = &profile}}};
  for (auto [way, options] : ways) {
    options.execution.max_instructions = 100'000;
    EXPECT_THAT(fault_of(kernel_of(GetParam().body, 16), options), GetParam().message) << way;
  }
}

const auto kLoops = AllOf(StartsWith("test.isa:3"), AnyOf(HasSubstr("--max-instructions"), HasSubstr("deadlock")));

INSTANTIATE_TEST_SUITE_P(
    , EndlessKernel,
    ::testing::Values(
        Endless{"Bare", "loop { }", AllOf(StartsWith("test.isa:3"), HasSubstr("--max-instructions"))},
        Endless{"Counting", kCounts, kLoops},
        Endless{"Polling", "loop { n = load.global.volatile.u32 [data]; break if cmp.ne.u32 n, 0 }", kLoops},
        Endless{"Barrier", "barrier 1, 128", AllOf(StartsWith("test.isa:3"), HasSubstr("can never fill"))},
        Endless{"Recursion", "n = call again, n; store.global.u32 [data + %block.x*4], n",
                AllOf(StartsWith("test.isa:1"), HasSubstr("nests calls"))}),
    ::testing::PrintToStringParamName());

TEST(Deadlocks, OneBlockShowsThatALoopWhichReadsNothingNeverEnds) {
  SimulateOptions options;
  // Too few for the waves of a whole GPU to be seen idle.
  options.execution.max_instructions = 10'000'000;
  EXPECT_THAT(fault_of(kernel_of("loop { }", 2000), options), HasSubstr("deadlock"));
}

TEST(CycleLimit, StopsEveryTimedMode) {
  for (const RunMode mode : {RunMode::Auto, RunMode::Sampled, RunMode::Full}) {
    SimulateOptions options{.mode = mode, .threads = 2};
    options.execution.max_cycles = 5000;
    EXPECT_THAT(fault_of(kernel_of(kCounts, 16), options),
                AllOf(StartsWith("test.isa:3"), HasSubstr("5000 cycles"), HasSubstr("--max-cycles")));
  }
}

TEST(CycleLimit, AdmitsARunOfExactlyThatLength) {
  const Input input = kernel_of("store.global.u32 [data + %block.x*4], n", 3);
  TimedOptions options{.settings = {"dispatch.launch_overhead=0"}};
  const Cycles cycles = run_timed(input, options).timing.cycles;
  options.simulate.execution.max_cycles = cycles.count();
  EXPECT_EQ(run_timed(input, options).timing.cycles, cycles);
  options.simulate.execution.max_cycles = cycles.count() - 1;
  EXPECT_THAT(message_of<KernelFault>([&] { run_timed(input, options); }), HasSubstr("--max-cycles"));
}

}  // namespace
}  // namespace gpusim::sim::testing
