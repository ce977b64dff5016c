// Host threads change neither values nor times, and kernels with atomics keep their threads.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "sim/config/load.hpp"
#include "sim/run/block_threads.hpp"
#include "sim/run/simulate.hpp"
#include "sim/timing/run_gpu.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/timed_run.hpp"

namespace gpusim::sim::testing {
namespace {

using ::testing::HasSubstr;

// `body` sees i, the thread's number in the grid, and buffers a, b and c of a word for each thread and some more.
class ThreadedLaunch {
 public:
  explicit ThreadedLaunch(const std::string& body, const std::string& arch = "h100", int blocks = 600)
      : arch_(load_arch(arch, std::vector<std::string>{"sms=32"})),
        input_(from_isa(fmt::format(R"(launch k {{
            grid {0}
            block 128
            a: u32[{0} * 128 + 4096], init = iota
            b: u32[{0} * 128 + 4096]
            c: u32[{0} * 128 + 4096]
          }}
          kernel k(a: ptr, b: ptr, c: ptr) {{
            i = mad.u32 %block.x, 128, %thread.x
            {1}
          }})",
                                    blocks, body))),
        build_(build_kernel(arch_, input_)),
        plan_(resolve_launch(input_.program, input_.launch)) {}

  // The time and where it went, what was printed, and the buffers.
  std::tuple<std::uint64_t, std::uint64_t, std::string, std::vector<std::uint8_t>> outcome(RunMode mode,
                                                                                           unsigned threads) const {
    StagedBuffers staged = stage();
    std::string printed;
    SimulateOptions options{.mode = mode, .needs_memory = true, .threads = threads};
    options.execution.max_instructions = 8'000'000;
    options.execution.print = [&](std::string_view text) { printed += text; };
    const Timing timing = simulate(arch_, build_, staged.context, staged.launch, options);
    std::vector<std::uint8_t> bytes;
    for (const Buffer* buffer : staged.context.memory().named_buffers()) {
      const std::span<const std::uint8_t> own = staged.context.bytes_to_read(buffer->address(), buffer->bytes());
      bytes.insert(bytes.end(), own.begin(), own.end());
    }
    return {timing.cycles.count(), timing.counters.all_wave_cycles().count() + timing.wave_instructions, printed,
            bytes};
  }

  void expect_no_change(std::initializer_list<RunMode> modes = {RunMode::Full, RunMode::Functional}) const {
    for (const RunMode mode : modes) {
      const auto alone = outcome(mode, 1);
      for (const unsigned threads : {2, 4})
        EXPECT_TRUE(outcome(mode, threads) == alone) << kRunModeNames[static_cast<int>(mode)] << " on " << threads;
    }
  }

  bool is_timed_on_threads() const {
    StagedBuffers staged = stage();
    Execution execution(build_.compiled.program, staged.context, staged.launch, silent_options(arch_, {}));
    try {
      run_gpu(arch_, execution,
              {.sms = 32, .blocks_per_sm = build_.occupancy.blocks_per_sm, .l1_bytes = 1 << 14, .threads = 4});
    } catch (const NeedsOneThread&) {
      return false;
    }
    return true;
  }

  bool is_executed_on_threads() const {
    StagedBuffers staged = stage();
    Execution execution(build_.compiled.program, staged.context, staged.launch, silent_options(arch_, {}));
    Context before;
    return !run_untimed(execution, {.threads = {4},
                                    .save = [&] { before = staged.context.snapshot(); },
                                    .restore = [&] { staged.context = std::move(before); }})
                .needed_one_thread;
  }

 private:
  StagedBuffers stage() const {
    StagedBuffers staged = stage_buffers(plan_);
    staged.launch.module = stage_module(plan_, build_.compiled.program, staged.context);
    return staged;
  }

  Arch arch_;
  Input input_;
  Build build_;
  LaunchPlan plan_;
};

// The order of these sums shows in their last bits.
constexpr const char* kSumsFloats = R"(x = load.global.u32 [a + i*4]
    y = cvt.f32.u32 x
    y = sqrt.f32 y
    bin = and.b32 x, 7
    atomic.add.global.f32 [b + bin*4], y)";

constexpr const char* kDrawsTickets = R"(ticket = atomic.add.global.u32 [b], 1
    store.global.u32 [c + i*4], ticket
    left = shr.u32 ticket, 13
  again:
    more = cmp.gt.u32 left, 0
    left = sub.u32 left, 1
    branch more, again)";

// The block that is last to count reads what the others wrote.
constexpr const char* kLastBlockSums = R"(store.global.u32 [c + i*4], i
    fence
    barrier
    if cmp.eq.u32 %thread.x, 0 {
      done = atomic.add.global.u32 [b], 1
      if cmp.eq.u32 done, 599 {
        x = load.global.u32 [c + 4000]
        y = load.global.u32 [c + 300000]
        x = add.u32 x, y
        store.global.u32 [a], x
      }
    })";

TEST(Threads, AreKeptByKernelsWithAtomics) {
  for (const char* arch : {"h100", "mi100"}) {
    for (const char* body : {kSumsFloats, kDrawsTickets, kLastBlockSums}) {
      SCOPED_TRACE(body);
      const ThreadedLaunch launch(body, arch);
      launch.expect_no_change();
      EXPECT_TRUE(launch.is_timed_on_threads());
      EXPECT_TRUE(launch.is_executed_on_threads());
    }
  }
}

TEST(Threads, AreKeptByBlocksThatWaitForEachOther) {
  const ThreadedLaunch launch(R"(if cmp.eq.u32 %thread.x, 0 {
      again:
        flag = load.global.volatile.u32 [b + %block.x*4]
        waits = cmp.ne.u32 flag, %block.x
        branch waits, again
        x = load.global.u32 [c + %block.x*4]
        x = mad.u32 x, 3, 1
        store.global.u32 [c + %block.x*4 + 4], x
        fence
        next = add.u32 flag, 1
        store.global.volatile.u32 [b + next*4], next
      })",
                              "h100", 40);
  launch.expect_no_change();
  EXPECT_TRUE(launch.is_timed_on_threads());
}

// The loads of one window were noted before the buffer's first write gave it pages of its own.
TEST(Threads, SeeAFlagThatEndsASearch) {
  ThreadedLaunch(R"(tries = mov.u32 0
      while cmp.lt.u32 tries, 20 {
        flag = load.global.volatile.u32 [b]
        if cmp.ne.u32 flag, 0 { break }
        tries = add.u32 tries, 1
        key = mad.u32 tries, 100000, i
        if cmp.eq.u32 key, 300100 { store.global.volatile.u32 [b], i }
      }
      store.global.u32 [c + i*4], tries)")
      .expect_no_change();
}

TEST(Threads, LetABlockWaitForALaterOneWithPlainLoads) {
  const ThreadedLaunch launch(R"(if cmp.eq.u32 i, 128 { store.global.u32 [b], 1 }
      turns = mov.u32 0
      waits = cmp.eq.u32 i, 0
      while waits {
        fence
        flag = load.global.u32 [b]
        turns = add.u32 turns, 1
        waits = cmp.eq.u32 flag, 0
      }
      store.global.u32 [c + i*4], turns)",
                              "h100", 8);
  launch.expect_no_change({RunMode::Functional});
}

// A load that is executed long before it issues would give all the later blocks the first value.
TEST(RunAhead, BesideAtomicsAPlainLoadWaitsForItsBlockToStart) {
  const ThreadedLaunch launch(R"(seen = load.global.u32 [b]
      store.global.u32 [c + i*4], seen
      old = atomic.exchange.global.u32 [b], 1
      store.global.u32 [a + i*4], old)",
                              "h100", 500);
  const std::vector<std::uint8_t> bytes = std::get<3>(launch.outcome(RunMode::Full, 1));
  EXPECT_EQ(bytes[bytes.size() - sizeof(std::uint32_t) * (4096 + 1)], 1);
}

TEST(Threads, AreLeftWhereAPlainAccessMeetsAnAtomic) {
  for (const char* body :
       {"atomic.add.global.u32 [b + i*4], 5\n x = load.global.u32 [b + i*4]\n store.global.u32 [c + i*4], x",
        "atomic.add.global.u32 [b + i*4], 5\n store.global.u32 [b + i*4], i"}) {
    SCOPED_TRACE(body);
    const ThreadedLaunch launch(body);
    launch.expect_no_change();
    EXPECT_FALSE(launch.is_timed_on_threads());
    EXPECT_FALSE(launch.is_executed_on_threads());
  }
}

TEST(Threads, AreKeptWhereALaterBlockIsTheFirstToUpdateABuffer) {
  const ThreadedLaunch launch(R"(x = load.global.u32 [a + i*4]
      x = mad.u32 x, 3, 1
      late = cmp.ge.u32 %block.x, 300
      @late store.global.u32 [a + i*4], x
      store.global.u32 [b + i*4], x)");
  launch.expect_no_change();
  EXPECT_TRUE(launch.is_executed_on_threads());
}

TEST(Threads, AreLeftWhereALoadTurnsToABufferThatOthersWrite) {
  const ThreadedLaunch launch(R"(late = cmp.ge.u32 %block.x, 300
      from = select.u64 late, b, a
      j = sub.u32 76800, i
      x = load.global.u32 [from + j*4]
      store.global.u32 [b + i*4], x)");
  launch.expect_no_change({RunMode::Functional});
  EXPECT_FALSE(launch.is_executed_on_threads());
}

TEST(Threads, ChangeNothingInTheCensusOfAKernelWithAtomics) {
  ThreadedLaunch(kSumsFloats, "h100", 10'000).expect_no_change({RunMode::Auto});
}

TEST(Threads, ShowNothingOfAnotherBlocksRegisters) {
  ThreadedLaunch(R"(if cmp.eq.u32 %block.x, 77 { x = load.global.u32 [a + i*4] }
      y = add.u32 x, 1
      store.global.u32 [b + i*4], y)")
      .expect_no_change();
}

TEST(Threads, FindTheSameFaultWithoutTiming) {
  const ThreadedLaunch launch("far = shl.b32 i, 2\n atomic.add.global.u32 [b + far*4], 1");
  const std::string alone = message_of<KernelFault>([&] { launch.outcome(RunMode::Functional, 1); });
  EXPECT_THAT(alone, HasSubstr("block (158, 0, 0)"));
  EXPECT_EQ(message_of<KernelFault>([&] { launch.outcome(RunMode::Functional, 4); }), alone);
}

// Accesses of every kind, to a thread's own word, to its neighbour's in another block, and to a few that all share.
std::string random_accesses(std::mt19937& random) {
  const auto one_of = [&](std::initializer_list<const char*> choices) {
    return choices.begin()[random() % choices.size()];
  };
  std::string body = "x = mov.u32 i\n few = and.b32 i, 3\n";
  for (int left = 2 + static_cast<int>(random() % 4); left > 0; --left) {
    const std::string address =
        fmt::format("[{} + {}]", one_of({"a", "b", "c"}), one_of({"i*4", "i*4", "i*4", "i*4 + 2048", "few*4"}));
    body += fmt::format(
        fmt::runtime(one_of({"y = load.global.u32 {}\n x = mad.u32 x, 3, y", "store.global.u32 {}, x",
                             "atomic.add.global.u32 {}, x", "atomic.exchange.global.u32 {}, x",
                             "y = atomic.add.global.u32 {}, 7\n x = xor.b32 x, y",
                             "y = load.global.volatile.u32 {}\n x = add.u32 x, y", "store.global.volatile.u32 {}, x"})),
        address);
    body += one_of({"\n", "\n", "\n barrier\n", "\n fence\n"});
  }
  return body + "store.global.u32 [c + i*4 + 8192], x";
}

TEST(Threads, ChangeNothingInRandomKernels) {
  const char* const count = std::getenv("GPUSIM_RANDOM_THREADS");
  for (int seed = 0; seed < (count != nullptr ? std::stoi(count) : 25); ++seed) {
    std::mt19937 random(seed);
    const std::string body = random_accesses(random);
    SCOPED_TRACE(body);
    ThreadedLaunch(body, seed % 3 == 0 ? "mi100" : "h100").expect_no_change();
  }
}

}  // namespace
}  // namespace gpusim::sim::testing
